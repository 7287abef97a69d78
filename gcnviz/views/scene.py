"""What viewer.js draws, as plain data. A host mirrors these parameters to the browser."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from string import ascii_letters
from typing import Any

import numpy as np
import param

from gcnviz.errors import GcnvizError
from gcnviz.structure.amino_acids import NAMES
from gcnviz.structure.protein import Protein
from gcnviz.structure.write import pdb_text
from gcnviz.views import palette
from gcnviz.views.case import Case
from gcnviz.views.colouring import Colouring

_HERE = Path(__file__).parent


@cache
def library_source() -> str:
    path = _HERE / "vendor" / "3Dmol-min.js"
    if not path.exists():
        raise GcnvizError("3Dmol.js is added when the package is built; run: pip install -e .")
    return path.read_text("utf-8")


@cache
def viewer_module() -> str:
    """One ES module with 3Dmol.js inside, so that nothing is fetched."""
    parts = [(_HERE / name).read_text("utf-8") for name in ("pane.js", "legend.js", "viewer.js")]
    return "\n".join([f"const LIBRARY = {json.dumps(library_source())};", *parts])


class Scene(param.Parameterized):
    molecule = param.Dict({}, doc="Atoms and residue names; changes only with the complex.")
    edges = param.Bytes(b"", doc="int32 pairs of residue indices.")
    colours = param.Bytes(b"", doc="uint8 (panes, residues, 3).")
    values = param.Bytes(b"", doc="float32 (panes, residues), or empty.")
    marks = param.Dict({}, doc="Style, pose, pairs, selection, legend and captions.")
    click = param.Dict({}, doc="Set by the browser: {count, residue, extend}.")

    DRAWN = ("molecule", "edges", "colours", "values", "marks")

    def show(self, panes: Sequence[Colouring], **parts: Any) -> None:
        values = [pane.values for pane in panes if pane.values is not None]
        self.param.update(
            colours=np.array([pane.colours for pane in panes]).round().astype(np.uint8).tobytes(),
            values=np.array(values if len(values) == len(panes) else [], np.float32).tobytes(),
            **parts,
        )


def _drawable(protein: Protein) -> str:
    """3Dmol.js sees only running numbers and parent names, so no file's oddity can confuse it."""
    segment = np.r_[0, np.cumsum(~protein.bonded_to_next)]
    plain = replace(
        protein,
        chain=np.array(list(ascii_letters))[segment % len(ascii_letters)],
        number=np.arange(len(protein)),
        insertion=np.full(len(protein), ""),
        residue_name=np.array([*NAMES[:-1], "ALA"])[protein.types],
        coords=protein.coords.clip(-999, 9999),
    )
    return pdb_text(plain)


def molecule(drawn: tuple[Protein, Protein]) -> dict[str, Any]:
    for protein in drawn:
        if "drawable" not in protein.derived:
            protein.derived["drawable"] = _drawable(protein)
    return {
        "pdb": [protein.derived["drawable"] for protein in drawn],
        "labels": [protein.labels for protein in drawn],
    }


def book(drawn: tuple[Protein, Protein], opening: float) -> list[dict[str, Any]]:
    """A turn about y and a shift for each partner: first apart, then open towards the viewer."""
    poses, reach = [], 0.0
    for sign, protein in zip((-1, 1), drawn, strict=True):
        angle = sign * np.pi / 2 * max(opening - 0.2, 0) / 0.8
        cos, sin = np.cos(angle), np.sin(angle)
        turn = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        centre = protein.centres.mean(0)
        shift = centre - turn @ centre
        reach += (-sign * (protein.centres @ turn[0] + shift[0])).max()
        poses.append((sign, angle, shift))
    apart = np.array([max(reach + 12, 0) / 2 * min(opening / 0.2, 1), 0, 0])
    return [{"angle": float(a), "shift": (shift + s * apart).tolist()} for s, a, shift in poses]


def pair_marks(case: Case, pairs: np.ndarray) -> list[dict[str, Any]]:
    truth, offset = case.truth(pairs), len(case.partners[0])
    return [
        {
            "ends": [i, offset + j],
            "colour": palette.UNKNOWN
            if truth is None
            else (palette.FALSE, palette.TRUE)[int(truth[k])],
            "dashed": truth is not None and not truth[k],
            "radius": 0.22,
        }
        for k, (i, j) in enumerate(pairs.tolist())
    ]
