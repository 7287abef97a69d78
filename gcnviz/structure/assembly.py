"""What a file's MODELs are: conformers of one molecule, or the parts of an assembly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from string import ascii_uppercase

import numpy as np
from scipy.spatial import KDTree

from gcnviz.errors import GcnvizError
from gcnviz.structure.atoms import UNNAMED, Atoms
from gcnviz.structure.protein import Protein
from gcnviz.structure.residues import build_protein


def assemble(atoms: Atoms, name: str) -> Protein:
    """One protein from all the atoms of a file, with notes on what was decided."""
    bounds = [0, *(np.flatnonzero(np.diff(atoms.model)) + 1), len(atoms)]
    left_out: Counter[str] = Counter()
    parts: list[Protein] = []
    notes = []
    for start, stop in pairwise(bounds):
        dropped: Counter[str] = Counter()
        part = build_protein(atoms[start:stop], name, dropped)
        if part and any(_is_conformer(part, earlier) for earlier in parts[:1]):
            notes.append(f"used the first of {len(bounds) - 1} models")
            break
        left_out += dropped
        parts += [part] if part else []
    if not parts:
        raise GcnvizError(f"it has no protein{f', only {_listed(left_out)}' if left_out else ''}")
    if len(parts) > 1:
        notes.append(f"joined {len(parts)} models into one assembly")
    if left_out:
        notes.append(f"left out {_listed(left_out)}")
    protein = _drop_repeats(_join(parts, notes), notes)
    return replace(protein, notes=tuple(notes))


def _listed(counts: Counter[str]) -> str:
    common = [f"{number} {name}" for name, number in counts.most_common(6)]
    rest = counts.total() - sum(number for _, number in counts.most_common(6))
    return ", ".join(common + [f"{rest} others"] * bool(rest))


def _is_conformer(model: Protein, first: Protein) -> bool:
    """Copies in an assembly are rigid and keep clear of each other; conformers are not both."""
    ours, theirs = model.alpha_carbons, first.alpha_carbons
    if (KDTree(theirs).query(ours)[0] < 2.5).mean() > 0.1:
        return True
    if model.labels != first.labels:
        return False
    radii = [np.linalg.norm(points - points.mean(0), axis=1) for points in (ours, theirs)]
    return bool(np.abs(radii[0] - radii[1]).max() > 0.1)


def _drop_repeats(protein: Protein, notes: list[str]) -> Protein:
    """An ensemble that has lost its MODEL lines lists each chain over and over."""
    if len(set(protein.labels)) == len(protein):
        return protein
    keep, index = np.ones(len(protein), bool), np.arange(len(protein))
    for rows, _ in protein.chain_sequences():
        labels = [protein.labels[row] for row in rows]
        size = labels.index(labels[0], 1) if labels[0] in labels[1:] else 0
        if size and labels == labels[:size] * (len(labels) // size):
            first, second = (protein.subset(np.isin(index, rows[k : k + size])) for k in (0, size))
            if _is_conformer(second, first):
                keep[rows[size:]] = False
                notes.append(
                    f"used the first of {len(rows) // size} conformers of {first.chains[0]}"
                )
    return protein.subset(keep)


def _join(parts: list[Protein], notes: list[str]) -> Protein:
    taken = {chain for part in parts for chain in part.chains}
    defaults = _free_names(taken)
    used: set[str] = set()
    chains = []
    for number, part in enumerate(parts, 1):
        names = {}
        for chain in part.chains:
            if chain.startswith(UNNAMED):
                names[chain] = next(defaults)
                notes.append(f"a chain with no ID is called {names[chain]}")
            else:
                names[chain] = f"{chain}-{number}" if chain in used else chain
        used |= set(part.chains)
        chains += [names[chain] for chain in part.chain.tolist()]
    offsets = np.cumsum([0, *map(len, parts)])
    columns = ("number", "insertion", "residue_name", "types", "coords", "atom_name")
    return replace(
        parts[0],
        chain=np.array(chains),
        atom_residue=np.concatenate([p.atom_residue + offsets[i] for i, p in enumerate(parts)]),
        **{c: np.concatenate([getattr(part, c) for part in parts]) for c in columns},  # type: ignore[arg-type]
    )


def _free_names(taken: set[str]) -> Iterator[str]:
    for lap in count(1):
        for letter in ascii_uppercase:
            if (name := f"{letter}{lap if lap > 1 else ''}") not in taken:
                yield name
