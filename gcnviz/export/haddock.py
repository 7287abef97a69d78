"""HADDOCK restraints, with each partner rewritten as one renumbered chain."""

from dataclasses import replace

import numpy as np

from gcnviz.export.naming import portable, renumbered, residue_map
from gcnviz.export.request import Files, Request
from gcnviz.structure.write import pdb_text

_SEGIDS = "AB"


def _residue(side: int, row: int) -> str:
    return f"(resid {row + 1} and segid {_SEGIDS[side]})"


def haddock(request: Request) -> Files:
    originals = request.prediction.partners
    partners = [
        portable(renumbered(replace(protein, chain=np.full(len(protein), segid))))
        for protein, segid in zip(originals, _SEGIDS, strict=True)
    ]
    ambiguous = []
    for side in (0, 1):
        choices = "\n    or\n".join(f"    {_residue(1 - side, r)}" for r in request.patch(1 - side))
        ambiguous += [
            f"assign {_residue(side, row)}\n(\n{choices}\n) 2.0 2.0 0.0\n"
            for row in request.patch(side)
        ]
    files: Files = {
        "ambig.tbl": "\n".join(ambiguous),
        "haddock_receptor.pdb": pdb_text(partners[0], segid="A"),
        "haddock_ligand.pdb": pdb_text(partners[1], segid="B"),
    }
    if request.picked:
        files["unambig.tbl"] = "".join(
            f"assign {_residue(0, i)} {_residue(1, j)} 2.0 2.0 0.0\n" for i, j in request.picked
        )
    return files | residue_map(originals, partners, always=True)
