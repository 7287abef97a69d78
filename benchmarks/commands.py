"""Whole processes."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.inputs import Result, timed
from benchmarks.library import EQ2, Inputs, forget_embeddings


def _python(*arguments: object, cores: set[int] | None = None) -> None:
    pin = partial(os.sched_setaffinity, 0, cores) if cores else None
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, preexec_fn=pin)


def processes(inputs: Inputs) -> Iterator[Result]:
    torch = timed(partial(_python, "-c", "import torch"))
    ours = timed(partial(_python, "-m", "gcnviz", "--help"))
    yield Result("`gcnviz --help`", "", ours, "`import torch`", torch, "no torch")
    for name, paths in list(inputs.items())[1::3]:
        ours = timed(partial(_python, "-m", "gcnviz", "predict", *paths, "--model", EQ2))
        yield Result("`gcnviz predict`, Eq. 2", name, ours, "`import torch`", torch, "0.67")
        ours = timed(partial(_python, "-m", "gcnviz", "predict", *paths), 3, forget_embeddings)
        yield Result("`gcnviz predict`, default", name, ours, "`import torch`", torch, "none")


def batch(inputs: Inputs) -> Iterator[Result]:
    if not hasattr(os, "sched_getaffinity") or len(cores := sorted(os.sched_getaffinity(0))) < 2:
        return
    proteins = sorted(next(iter(inputs.values()))[0].parent.glob("*_u.pdb"))[:100]
    rows = [f"{a},{b}" for a in proteins[1::2] for b in proteins[::2]]
    with tempfile.TemporaryDirectory() as folder:
        table, out = Path(folder, "pairs.csv"), Path(folder, "out")
        table.write_text("\n".join(["receptor,ligand", *rows]))

        def clear() -> None:
            shutil.rmtree(out, ignore_errors=True)
            forget_embeddings()

        for label, model in (("default", []), ("Eq. 2", ["--model", EQ2])):
            command = partial(_python, "-m", "gcnviz", "batch", table, "--out", out, *model)
            two, one = (timed(partial(command, cores=set(cores[:k])), 1, clear) for k in (2, 1))
            yield Result(f"Batch, {label}", f"{len(rows):,} pairs", two, "one core", one, "1.7")
