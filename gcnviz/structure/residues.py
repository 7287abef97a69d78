"""Which atom records make a residue, and so a node."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from gcnviz.errors import GcnvizError
from gcnviz.structure.amino_acids import LETTERS, NAMES, UNKNOWN, residue_type
from gcnviz.structure.atoms import Atoms
from gcnviz.structure.protein import MAX_CA_STEP, Protein

_WATER = ["HOH", "WAT", "SOL", "DOD", "TIP", "TP3", "TIP3", "TIP4", "SPC", "T3P", "H2O"]
_NUCLEOTIDES = {"A", "C", "G", "U", "I", "DA", "DC", "DG", "DT", "DU", "DI"}
_HEAVY = list("CNOSPFIB")  # first letters; leaves out hydrogens, lone pairs and virtual sites
_SYNONYMS = {"O1": "O", "OT1": "O", "OC1": "O", "O2": "OXT", "OT2": "OXT", "OC2": "OXT"}


@dataclass
class _Candidate:
    key: tuple[str, str, str]  # chain, number, insertion code
    name: str
    hetero: bool
    atoms: dict[str, int] = field(default_factory=dict)  # atom name to row
    altloc: str = ""


def build_protein(atoms: Atoms, name: str, left_out: Counter[str]) -> Protein | None:
    """The protein residues of one model; all else is counted in ``left_out``."""
    water = np.isin(atoms.residue_name, _WATER)
    initial = atoms.name.astype("U1")
    left_out["water"] += int((water & (initial == "O")).sum())
    # NV is Rosetta's virtual atom in proline.
    atoms = atoms[~water & (np.isin(initial, _HEAVY) & (atoms.name != "NV") | atoms.hetero)]
    candidates = _candidates(atoms)
    kept = []
    for candidate, in_chain in zip(candidates, _in_chain(candidates, atoms.coords), strict=True):
        if in_chain:
            kept.append(candidate)
        else:
            left_out["nucleotide" if candidate.name in _NUCLEOTIDES else candidate.name] += 1
    if not kept:
        return None
    types = [UNKNOWN if (kind := residue_type(r.name)) is None else kind for r in kept]
    counts = [len(r.atoms) for r in kept]
    rows = [row for r in kept for row in r.atoms.values()]
    residue = np.repeat(np.arange(len(kept)), counts)
    names = atoms.name[rows].astype(f"U{max(4, atoms.name.itemsize // 4)}")
    kinds = np.array(types)[residue]
    names[(names == "CD") & (kinds == LETTERS.index("I"))] = "CD1"  # CHARMM and GROMACS
    for synonym in np.flatnonzero(np.isin(names, list(_SYNONYMS))):
        owner = kept[residue[synonym]]
        if "O" not in owner.atoms or owner.name in NAMES:
            names[synonym] = _SYNONYMS[names[synonym]]
    heavy = np.isin(names.astype("U1"), _HEAVY)
    coords = atoms.coords[rows][heavy]
    if not (np.abs(coords) < 1e5).all():
        raise GcnvizError("it has coordinates that are not numbers, or are beyond 100,000 Å")
    return Protein(
        name=name,
        chain=np.array([r.key[0] for r in kept]),
        number=np.array([_number(r.key[1]) for r in kept]),
        insertion=np.array([r.key[2] for r in kept]),
        residue_name=np.array([r.name for r in kept]),
        types=np.array(types),
        coords=coords,
        atom_name=names[heavy],
        atom_residue=residue[heavy],
    )


def _number(text: str) -> int:
    if len(text) == 4 and text[0].isupper():  # hybrid-36, which follows 9999
        return int(text, 36) - int("A000", 36) + 10_000
    return int(text)


def _candidates(atoms: Atoms) -> list[_Candidate]:
    """Group atoms by position in file order, keeping the first conformer listed."""
    columns = (atoms.chain, atoms.number, atoms.insertion, atoms.residue_name)
    changes = np.ones(len(atoms), bool)
    changes[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    starts = np.flatnonzero(changes)
    runs = zip(
        starts.tolist(),
        [*starts[1:].tolist(), len(atoms)],
        *(column[starts].tolist() for column in (*columns, atoms.hetero)),
        strict=False,
    )
    names, altlocs = atoms.name.tolist(), atoms.altloc.tolist()
    found: list[_Candidate] = []
    latest: dict[tuple[str, str, str], _Candidate] = {}
    for start, stop, chain, number, insertion, name, hetero in runs:
        key = (chain, number, insertion)
        run = names[start:stop]
        current = latest.get(key)
        if current and all(altlocs[start:stop]) and current.altloc:
            if current.name != name:  # a second residue type at this position
                continue
        elif not current or current.name != name or ("CA" in run and "CA" in current.atoms):
            current = latest[key] = _Candidate(key, name, hetero)
            found.append(current)
        if not current.atoms and not any(altlocs[start:stop]) and len(set(run)) == len(run):
            current.atoms = dict(zip(run, range(start, stop), strict=True))
            continue
        for row, atom in enumerate(run, start):
            if altlocs[row]:
                current.altloc = current.altloc or altlocs[row]
                if altlocs[row] != current.altloc and atom != "CA":
                    continue
            elif (
                atom in ("N", "CA")
                and math.dist(atoms.coords[row], atoms.coords[current.atoms.get(atom, row)]) > 2.5
            ):  # two residues in a row with one number and name: insertion codes were stripped
                current = latest[key] = _Candidate(key, name, hetero)
                found.append(current)
            current.atoms.setdefault(atom, row)
    return found


def _in_chain(candidates: list[_Candidate], coords: np.ndarray) -> list[bool]:
    """Names alone cannot tell: calcium is CA, and a ligand can be an amino acid."""
    verdict = [False] * len(candidates)
    plausible = [
        (i, c)
        for i, c in enumerate(candidates)
        if "CA" in c.atoms and (residue_type(c.name) is not None or {"N", "C"} <= c.atoms.keys())
    ]
    if not plausible:
        return verdict
    alpha = coords[[c.atoms["CA"] for _, c in plausible]]
    chain = np.array([c.key[0] for _, c in plausible])
    same = chain[1:] == chain[:-1]
    bonded = same & (np.linalg.norm(np.diff(alpha, axis=0), axis=1) < MAX_CA_STEP)
    linked = np.r_[False, bonded] | np.r_[bonded, False]
    for k in np.flatnonzero(~linked):  # alone between gaps, or free in solution?
        candidate = plausible[k][1]
        inside = not candidate.hetero or (k < len(same) and same[k] and linked[k + 1])
        known = residue_type(candidate.name) is not None
        linked[k] = known and inside and "OXT" not in candidate.atoms
    # Some files list their modified residues after the chain that they belong to.
    carbonyls = coords[[c.atoms.get("C", c.atoms["CA"]) for _, c in plausible]]
    for k in np.flatnonzero(~linked)[:200]:
        if (amine := plausible[k][1].atoms.get("N")) is not None:
            near = np.linalg.norm(carbonyls - coords[amine], axis=1) < 1.7
            linked[k] = (near & linked & (chain == chain[k])).any()
    for (i, _), keep in zip(plausible, linked.tolist(), strict=True):
        verdict[i] = keep
    return verdict
