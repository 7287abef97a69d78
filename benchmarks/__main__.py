import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import commands, interface, library
from benchmarks.inputs import complexes
from gcnviz.training.benchmark import Benchmark

GROUPS = {
    group.__name__: group
    for group in (
        library.scores, library.graphs, library.layers, library.reuse, library.gpu,
        commands.processes, commands.batch,
        interface.clicks, interface.recolouring, interface.first_picture,
    )
}  # fmt: skip

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("--data", default="download", help="Docking Benchmark 5")
parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
given = parser.parse_args()
benchmark = Benchmark([given.data])
with tempfile.TemporaryDirectory() as scratch:
    os.environ["GCNVIZ_CACHE"] = scratch
    inputs = complexes(benchmark, Path(scratch))
    print("| Path | Input, residues | ms | Beside | ms | Times faster | Target |")
    print("|---|---|--:|---|--:|--:|---|")
    for name in given.only:
        for result in GROUPS[name](inputs):
            print(result.row(), flush=True)
