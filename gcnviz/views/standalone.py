"""Pages that need no server: a py3Dmol view, and the HTML report."""

import base64
from functools import cache
from typing import Any

import numpy as np

from gcnviz.analysis.prediction import Prediction
from gcnviz.export.naming import portable
from gcnviz.export.request import Files, Request
from gcnviz.structure.write import cif_text, fits_pdb, pdb_text
from gcnviz.views import palette
from gcnviz.views.accuracy_view import AccuracyView
from gcnviz.views.case import Case
from gcnviz.views.markup import Html, coloured, joined, muted, table, tag
from gcnviz.views.matrix_view import MatrixView
from gcnviz.views.scene import library_source, pair_marks
from gcnviz.views.state import State
from gcnviz.views.view import asset, column

_RAMP = '{} <span class=ramp style="background:linear-gradient(90deg,{})"></span> '
_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><link rel="icon" href="data:,">{title}{libraries}
<style>{css}
body {{ {theme}; font: 13px var(--bokeh-base-font); max-width: 1180px; margin: 24px auto; }}
.pair {{ display: grid; grid-template-columns: 720px minmax(0, 1fr); gap: 24px; margin: 16px 0; }}
.ramp {{ display: inline-block; width: 90px; height: 10px; }}
</style></head><body>{body}</body></html>"""


@cache
def _library_url() -> str:
    return f"data:text/javascript;base64,{base64.b64encode(library_source().encode()).decode()}"


def _peak(prediction: Prediction) -> float:
    return max(float(sites.max()) for sites in prediction.site_scores)


def to_py3dmol(
    prediction: Prediction, top: int, width: int, height: int, case: Case | None = None
) -> Any:
    """Residues keep their authors' names, and carry the interface score in per cent as ``b``."""
    import py3Dmol

    case = case or Case.of(*prediction.partners)
    drawn = case.drawn(prediction)
    view = py3Dmol.view(width=width, height=height, js=_library_url())
    for side, protein in enumerate(drawn):
        plain, values = portable(protein), 100 * prediction.site_scores[side]
        # py3Dmol puts this text in a script element, which no atom name may close.
        content = (pdb_text if fits_pdb(plain) else cif_text)(plain, values).replace("<", "_")
        view.addModel(content, "pdb" if fits_pdb(plain) else "cif")
        scheme = {"prop": "b", "gradient": "linear", "colors": palette.PARTNER_RAMPS[side]}
        scheme |= {"min": 0, "max": 100 * _peak(prediction)}  # type: ignore[dict-item]
        view.setStyle({"model": side}, {"cartoon": {"colorscheme": scheme, "arrows": True}})
    points = np.concatenate([protein.alpha_carbons for protein in drawn]).round(2).tolist()
    for mark in pair_marks(case, prediction.top_pairs(top)):
        start, end = (dict(zip("xyz", points[k], strict=True)) for k in mark["ends"])
        look = {"color": mark["colour"], "dashed": mark["dashed"], "radius": mark["radius"]}
        view.addCylinder({"start": start, "end": end, **look})
    view.zoomTo()
    return view


def frozen_state(prediction: Prediction, case: Case | None = None) -> State:
    """A state that shows this very prediction."""
    case = case or Case.of(*prediction.partners)
    return State(case, prediction.model, prediction=prediction)


def report_html(request: Request, case: Case | None = None) -> str:
    from bokeh.embed import components
    from bokeh.resources import Resources

    prediction = request.prediction
    state = frozen_state(prediction, case)
    case, pairs = state.case, np.array(request.drawn_pairs(), int).reshape(-1, 2)
    views = [MatrixView(state), AccuracyView(state)]
    for view in views:
        view.freeze()
    script, (matrix, accuracy) = components(
        [column(*views[0].parts, height=620), views[1].parts[0]]
    )
    truth = case.truth(pairs)
    marks = ["?"] * len(pairs) if truth is None else np.where(truth, "✓", "✗").tolist()
    rows = [
        [k + 1, *state.names((i, j)), f"{prediction.scores[i, j]:.3f}", marks[k]]
        for k, (i, j) in enumerate(pairs.tolist())
    ]  # fmt: skip
    ramps = (
        Html(_RAMP.format(side, ",".join(ramp)))
        for side, ramp in zip(("receptor", "ligand"), palette.PARTNER_RAMPS, strict=True)
    )
    key = joined(f"Interface probability from 0 to {_peak(prediction):.2f}: ", *ramps)
    if truth is not None:
        key = joined(
            key, coloured(palette.TRUE, "— true pair "), coloured(palette.FALSE, "- - false")
        )
    pose = "" if case.posed else " Predicted patches face each other. This is not a docking."
    viewer = Html(to_py3dmol(prediction, len(pairs), 720, 460, case).write_html())
    ranked = table(["#", "Receptor", "Ligand", "Contact probability", "True"], rows)
    body = joined(
        tag("h1", case.title),
        tag("p", prediction.summary(), ". ", muted(" ".join(state.notes))),
        tag("div", tag("div", viewer, tag("p", key, pose)), tag("div", ranked), kind="pair"),
        Html(matrix + accuracy + script),
    )
    return _PAGE.format(
        title=tag("title", case.title),
        libraries=Resources("inline", components=["bokeh", "bokeh-widgets"]).render(),
        css=asset("widgets.css"),
        theme="; ".join(f"{name}: {value}" for name, value in palette.theme_styles(False).items()),
        body=body,
    )


def report(request: Request, case: Case | None = None) -> Files:
    return {"report.html": report_html(request, case)}
