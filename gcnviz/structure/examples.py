"""The wwPDB entries that come with the package (CC0, coordinates only)."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from gcnviz.errors import GcnvizError
from gcnviz.structure.partners import read_partners
from gcnviz.structure.protein import Protein

EXAMPLES = {
    "1EMV": "Im9 and colicin E9",
    "4IZ7": "ERK2 and PEA-15",
    "3V6Z": "Fv and HBV e-antigen",
}
UNBOUND = ("4IZ7", "3V6Z")  # each partner solved on its own, then superposed on the complex


@cache
def example(code: str = "1EMV") -> tuple[Protein, Protein]:
    """The receptor and ligand of 1EMV, 4IZ7 or 3V6Z."""
    code, folder = code.upper(), Path(__file__).with_name("entries")
    if code not in EXAMPLES:
        raise GcnvizError(f"the examples are {', '.join(EXAMPLES)}")
    if code not in UNBOUND:
        return read_partners(folder / f"{code}.pdb.gz")
    receptor, ligand = read_partners(
        folder / f"{code}_receptor.pdb.gz", folder / f"{code}_ligand.pdb.gz"
    )
    note = ("unbound structures superposed on the complex, so their contacts are approximate",)
    return replace(receptor, frame=code, notes=note), replace(ligand, frame=code, notes=note)
