"""Proteins as PDB or mmCIF text, with one number for each residue in the B-factor column."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gcnviz.structure.protein import Protein

_ATOM_SITE = (
    "group_PDB", "id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id",
    "label_asym_id", "label_seq_id", "pdbx_PDB_ins_code", "Cartn_x", "Cartn_y", "Cartn_z",
    "occupancy", "B_iso_or_equiv", "auth_seq_id", "auth_asym_id", "pdbx_PDB_model_num",
)  # fmt: skip


def fits_pdb(protein: Protein) -> bool:
    return bool(
        all(len(chain) == 1 and chain.isascii() for chain in protein.chains)
        and protein.number.min() > -1000
        and protein.number.max() < 10_000
        and np.char.str_len(protein.residue_name).max() <= 3
        and np.char.str_len(protein.insertion).max() <= 1
        and len(protein.coords) < 100_000
        and protein.coords.min() > -1000
        and protein.coords.max() < 10_000
    )


def _atoms(protein: Protein) -> Iterator[tuple[Any, ...]]:
    columns = (protein.atom_residue, protein.atom_name, protein.elements, *protein.coords.T)
    return zip(range(1, len(protein.coords) + 1), *(c.tolist() for c in columns), strict=True)


def pdb_text(protein: Protein, values: np.ndarray | None = None, segid: str = "") -> str:
    chains, numbers, insertions, names = (c.tolist() for c in protein.identity().values())
    heads = [
        f"{name:>3} {chain}{number:4d}{insertion:1}"
        for chain, number, insertion, name in zip(chains, numbers, insertions, names, strict=True)
    ]
    tails = [
        f"{v:6.2f}      {segid:4}" for v in (np.zeros(len(protein)) if values is None else values)
    ]
    lines = []
    previous = chains[0]
    for serial, row, name, element, x, y, z in _atoms(protein):
        if chains[row] != previous:
            lines.append("TER   ")
            previous = chains[row]
        name = name if len(name) > 3 or len(element) > 1 else f" {name}"
        lines.append(
            f"ATOM  {serial % 100_000:5d} {name:4.4} {heads[row]}   {x:8.3f}{y:8.3f}{z:8.3f}"
            f"  1.00{tails[row]}{element:>2}"
        )
    return "\n".join([*lines, "TER   ", "END   ", ""])


def cif_text(protein: Protein, values: np.ndarray | None = None) -> str:
    from gemmi import cif

    values = np.zeros(len(protein)) if values is None else values
    document = cif.Document()
    loop = document.add_new_block("gcnviz").init_loop("_atom_site.", list(_ATOM_SITE))
    for serial, row, name, element, *position in _atoms(protein):
        chain, insertion = cif.quote(protein.chain[row]), protein.insertion[row]
        loop.add_row(
            [
                "ATOM", str(serial), element, cif.quote(name), ".",
                cif.quote(protein.residue_name[row]), chain, str(row + 1),
                cif.quote(insertion) if insertion else "?", *(f"{v:.3f}" for v in position),
                "1", f"{values[row]:.2f}", str(protein.number[row]), chain, "1",
            ]
        )  # fmt: skip
    return str(document.as_string())
