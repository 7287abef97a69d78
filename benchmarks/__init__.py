"""python -m benchmarks: every path beside its yardstick, in one run."""
