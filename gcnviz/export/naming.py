"""Residue names that other tools can hold, and the map back to the authors' own."""

import re
from dataclasses import replace

import numpy as np

from gcnviz.errors import GcnvizError
from gcnviz.export.request import Files
from gcnviz.structure.amino_acids import standard_name
from gcnviz.structure.partners import SIDES
from gcnviz.structure.protein import Protein
from gcnviz.tables import csv_text

_SPARE_IDS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"


def renumbered(protein: Protein) -> Protein:
    """1, 2, 3, … through all chains, with no insertion codes."""
    if len(protein) > 9999:
        raise GcnvizError(f"{protein.name} has more residues than a PDB file can number")
    return replace(
        protein, number=np.arange(1, len(protein) + 1), insertion=np.full(len(protein), "")
    )


def portable(protein: Protein, chain_pattern: str = "[A-Za-z0-9]{1,4}") -> Protein:
    """The authors' names where they are unique and plain, so that none can act in a script."""
    spare = (c for c in _SPARE_IDS if c not in protein.chains and re.fullmatch(chain_pattern, c))
    ids = {c: c if re.fullmatch(chain_pattern, c) else next(spare, "") for c in protein.chains}
    if "" in ids.values():
        raise GcnvizError(f"{protein.name} has more chains than this format can name")
    names = [standard_name(name) for name in protein.residue_name.tolist()]
    protein = replace(
        protein,
        chain=np.array([ids[chain] for chain in protein.chain.tolist()]),
        residue_name=np.array([n if re.fullmatch("[A-Z0-9]{3}", n) else "UNK" for n in names]),
    )
    positions = set(zip(protein.chain, protein.number, protein.insertion, strict=True))
    plain = all(re.fullmatch("[A-Za-z]?", code) for code in set(protein.insertion.tolist()))
    fits = protein.number.min() > -1000 and protein.number.max() < 10_000
    return protein if plain and fits and len(positions) == len(protein) else renumbered(protein)


def residue_map(
    originals: tuple[Protein, ...], written: list[Protein], always: bool = False
) -> Files:
    """A table of both names, where any residue had to be renamed."""
    if not always and all(a.labels == b.labels for a, b in zip(originals, written, strict=True)):
        return {}
    tables = [
        {"partner": np.full(len(a), side), **a.identity(), **b.identity(prefix="written_")}
        for side, a, b in zip(SIDES, originals, written, strict=True)
    ]
    columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    return {"residue_map.csv": csv_text(columns)}
