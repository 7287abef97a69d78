"""Data sets, the training loop, evaluation and sweeps."""
