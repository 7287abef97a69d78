"""Each partner with its interface probability, in per cent, as the B-factor."""

from collections.abc import Sequence

from gcnviz.export.request import Files, Request
from gcnviz.structure.partners import SIDES
from gcnviz.structure.protein import Protein
from gcnviz.structure.write import cif_text, fits_pdb, pdb_text


def scored_files(request: Request, partners: Sequence[Protein], suffix: str) -> Files:
    files: Files = {}
    for side, protein, sites in zip(SIDES, partners, request.prediction.site_scores, strict=True):
        if fits_pdb(protein):
            files[f"{side}_{suffix}.pdb"] = pdb_text(protein, 100 * sites)
        else:
            files[f"{side}_{suffix}.cif"] = cif_text(protein, 100 * sites)
    return files


def structures(request: Request) -> Files:
    return scored_files(request, request.prediction.partners, "scores")
