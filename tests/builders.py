"""Small inputs of our own making, and ways to run the product."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import gcnviz
from gcnviz.nn.checkpoint import Model
from gcnviz.nn.network import Architecture, PairNetwork
from gcnviz.structure.write import pdb_text

ROOT = Path(__file__).parents[1]
COMPLEX = ROOT / "gcnviz" / "structure" / "entries" / "1EMV.pdb.gz"
PLUGIN = ROOT / "docs" / "examples" / "max_pool.py"
GCNVIZ = [sys.executable, "-m", "gcnviz"]


def atom(name, residue, chain, number, x, y=0.0, z=0.0, alt="", icode="", het=False, segid=""):
    record = "HETATM" if het else "ATOM  "
    return (
        f"{record}    1  {name:<3}{alt:1}{residue:<4}{chain:1}{number:4d}{icode:1}   "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00      {segid:<4}\n"
    )


def residue(name, chain, number, position, y=0.0, **more):
    """A backbone at a position along a straight chain."""
    offsets = {"N": (-1.2, 0.8), "CA": (0, 0), "C": (1.25, 0.8), "O": (1.25, 2.0)}
    return "".join(
        atom(k, name, chain, number, 3.8 * position + dx, y + dy, **more)
        for k, (dx, dy) in offsets.items()
    )


def peptide(names="ALA GLY SER", chain="A", **more):
    return "".join(residue(n, chain, k + 1, k, **more) for k, n in enumerate(names.split()))


def save_pdb(protein, path, values=None):
    path.write_text(pdb_text(protein, values))
    return path


def piece(protein, start, stop):
    return protein.subset(np.isin(np.arange(len(protein)), range(start, stop)))


def rechained(protein, chain):
    return replace(protein, chain=np.full(len(protein), chain))


def random_model(operator, layers=2, **shape):
    torch.manual_seed(0)
    network = PairNetwork(Architecture(operator, layers, **shape)).requires_grad_(False).eval()
    return Model(operator, network)


def small_benchmark(folder, codes):
    """Each code gets its own few dozen residues around 1EMV's interface."""
    receptor, ligand = gcnviz.example("1EMV")
    folder.mkdir(exist_ok=True)
    for k, code in enumerate(codes):
        parts = piece(receptor, 20 + k % 7, 56), piece(ligand, 68, 90 + k % 11)
        for side, part in zip("rl", parts, strict=True):
            for state in "ub":
                save_pdb(part, folder / f"{code}_{side}_{state}.pdb")
    return folder


def run(*arguments, env=(), **options):
    command, environment = [*GCNVIZ, *map(str, arguments)], os.environ | dict(env)
    return subprocess.run(command, capture_output=True, text=True, env=environment, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def require(found, how):
    """Skip for want of a program, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(how)
