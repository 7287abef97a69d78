"""What is timed, and how."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import median
from string import ascii_letters
from typing import Any

import numpy as np

from gcnviz.structure.amino_acids import NAMES
from gcnviz.structure.examples import example
from gcnviz.structure.protein import Protein
from gcnviz.structure.write import pdb_text
from gcnviz.training.benchmark import Benchmark


@dataclass(frozen=True)
class Result:
    path: str
    input: str
    ours: float
    beside: str
    theirs: float
    target: str

    def row(self) -> str:
        times = [
            f"{1000 * t:,.1f}" if t < 0.1 else f"{1000 * t:,.0f}" for t in (self.ours, self.theirs)
        ]
        ratio = f"{self.theirs / self.ours:.{2 if self.theirs < 3 * self.ours else 1}f}"
        cells = [self.path, self.input, times[0], self.beside, times[1], ratio, self.target]
        return f"| {' | '.join(cells)} |"


def timed(
    work: Callable[[], object], repeats: int = 5, before: Callable[[], object] = tuple
) -> float:
    """The median in seconds. ``before`` runs untimed each time."""
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def assembly(size: int) -> Protein:
    """Copies of ERK2 on a lattice, each with its own mutations, so no cache can serve two."""
    unit, random = example("4IZ7")[0], np.random.default_rng(size)
    copies = -(-size // len(unit))
    step = np.ptp(unit.coords, axis=0) * 0.9
    places = np.array(list(product(range(4), repeat=3)))[:copies] * step
    types = np.tile(unit.types, copies)
    types[:: len(unit) // 4] = random.integers(20, size=len(types[:: len(unit) // 4]))

    whole = replace(
        unit, name="assembly", frame="", notes=(), types=types, residue_name=np.array(NAMES)[types],
        chain=np.repeat(list(ascii_letters[:copies]), len(unit)),
        number=np.tile(unit.number, copies), insertion=np.tile(unit.insertion, copies),
        coords=(unit.coords + places[:, None]).reshape(-1, 3),
        atom_name=np.tile(unit.atom_name, copies),
        atom_residue=(unit.atom_residue + len(unit) * np.arange(copies)[:, None]).ravel(),
    )  # fmt: skip
    return whole.subset(np.arange(len(whole)) < size)


def complexes(benchmark: Benchmark, folder: Path) -> dict[str, list[Path]]:
    """The smallest, a median and the largest complex, those nearest 600 and 2,200 residues, and
    an assembly."""
    sizes = {code: sum(map(len, benchmark.sequences(code))) for code in benchmark.codes}
    wanted = sorted([0, median(sizes.values()), 600, 2200, max(sizes.values())])
    codes = [min(sizes, key=lambda code: abs(sizes[code] - size)) for size in wanted]
    chosen = {f"{code}, {sizes[code]:,}": benchmark.paths(code) for code in codes}
    chosen["assembly, 5,000"] = [folder / "receptor.pdb", folder / "ligand.pdb"]
    for path, size in zip(chosen["assembly, 5,000"], (4300, 700), strict=True):
        path.write_text(pdb_text(assembly(size)))
    return chosen


@contextmanager
def serving(command: Sequence[Any], **options: Any) -> Iterator[tuple[str, int]]:
    """Run a server command on a free local port; yields its address and process ID."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = [str(part).replace("{port}", str(port)) for part in command]
    with subprocess.Popen(arguments, **options) as process:
        try:
            for _ in range(1200):
                with socket.socket() as probe:
                    if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.1)
            yield f"http://localhost:{port}", process.pid
        finally:
            process.terminate()
