"""Every export by name. Each is imported when first used, so listing them costs nothing."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from gcnviz.errors import GcnvizError
from gcnviz.storage import PathLike, check_output, write_atomically

if TYPE_CHECKING:
    from gcnviz.analysis.prediction import Prediction, Residue
    from gcnviz.export.request import Files, Request
    from gcnviz.views.case import Case

# name: (label, module, function)
FORMATS = {
    "pairs": ("Pairs (CSV)", "export.data", "pairs"),
    "residues": ("Residues (CSV)", "export.data", "residues"),
    "npz": ("Scores, activations (NPZ)", "export.data", "arrays"),
    "graphml": ("Graph (GraphML)", "export.graphml", "graphml"),
    "structures": ("Scores as B-factors", "export.structures", "structures"),
    "pymol": ("PyMOL scene", "export.pymol", "pymol"),
    "chimerax": ("ChimeraX scene", "export.chimerax", "chimerax"),
    "haddock": ("HADDOCK restraints", "export.haddock", "haddock"),
    "lightdock": ("LightDock restraints", "export.lightdock", "lightdock"),
    "boltz": ("Boltz-2 input", "export.boltz", "boltz"),
    "html": ("Report (HTML)", "views.standalone", "report"),
    "pictures": ("Pictures (PNG, SVG)", "views.pictures", "pictures"),
}


def export_files(request: Request, name: str, case: Case | None = None) -> Files:
    """``case`` gives the drawn exports a live page's pose and reference contacts."""
    if name not in FORMATS:
        raise GcnvizError(f"there is no export {name!r}; choose from {', '.join(FORMATS)}")
    _, module, function = FORMATS[name]
    write = getattr(import_module(f"gcnviz.{module}"), function)
    files: Files = write(request, case) if module.startswith("views") else write(request)
    # Formats that share a folder each rename residues in their own way.
    return {f"{name}_{file}" if file == "residue_map.csv" else file: v for file, v in files.items()}


def write_files(files: dict[Path, str | bytes], prediction: Prediction) -> list[Path]:
    """Nothing is written if any of the files would replace an input."""
    inputs = [*(protein.path for protein in prediction.partners), prediction.model.path]
    targets = {check_output(path, inputs): content for path, content in files.items()}
    return [write_atomically(path, content) for path, content in targets.items()]


def request_for(
    prediction: Prediction, top: int | None, picked: Iterable[tuple[Residue, Residue]]
) -> Request:
    from gcnviz.export.request import Request

    rows = [(prediction.locate(0, i)[1], prediction.locate(1, j)[1]) for i, j in picked]
    return Request(prediction, top, rows)


def save(
    prediction: Prediction,
    format: str,
    folder: PathLike = ".",
    top: int | None = 20,
    picked: Iterable[tuple[Residue, Residue]] = (),
) -> list[Path]:
    """Write one export into a folder, and return its files.

    ``top`` pairs are listed or drawn. Only ``picked`` pairs become hard restraints.
    """
    files = export_files(request_for(prediction, top, picked), format)
    return write_files({Path(folder, name): content for name, content in files.items()}, prediction)
