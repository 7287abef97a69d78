"""The ways to colour residues, each with its legend."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gcnviz.analysis.prediction import Prediction
from gcnviz.analysis.receptive_field import receptive_field
from gcnviz.views import palette
from gcnviz.views.state import State

_PLAIN = "#c9ced8"


@dataclass(frozen=True)
class Colouring:
    colours: np.ndarray  # (receptor residues + ligand residues, 3)
    legend: dict[str, Any]
    values: np.ndarray | None = None  # shown on hover


def _scale(
    title: str, ramps: Mapping[str, tuple[str, ...]], low: float, high: float
) -> dict[str, Any]:
    bars = [[name, list(ramp)] for name, ramp in ramps.items()]
    return {"title": title, "ramps": bars, "low": f"{low:.2g}", "high": f"{high:.2g}"}


def _categories(title: str, codes: np.ndarray, swatches: dict[str, str]) -> Colouring:
    legend = {"title": title, "swatches": [list(item) for item in swatches.items()]}
    return Colouring(palette.rgb(*swatches.values())[codes], legend)


def sequential(title: str, values: np.ndarray) -> Colouring:
    low, high = float(values.min()), float(values.max())
    legend = _scale(title, {"": palette.SEQUENTIAL}, low, high)
    return Colouring(palette.shade(values, palette.SEQUENTIAL, low, high), legend, values)


def diverging(title: str, values: np.ndarray, limit: float = 0) -> Colouring:
    sizes = np.abs(values[values != 0])
    if not limit:  # short of the largest, since the centre dwarfs the rest
        limit = float(np.quantile(sizes, 0.97)) if len(sizes) else 1.0
    legend = _scale(title, {"": palette.DIVERGING}, -limit, limit)
    return Colouring(palette.shade(values, palette.DIVERGING, -limit, limit), legend, values)


def by_score(prediction: Prediction, high: float | None = None) -> Colouring:
    values = np.concatenate(prediction.site_scores)
    high = float(values.max()) if high is None else high
    ramps = dict(zip(("receptor", "ligand"), palette.PARTNER_RAMPS, strict=True))
    sides = zip(prediction.site_scores, palette.PARTNER_RAMPS, strict=True)
    colours = np.concatenate([palette.shade(scores, ramp, 0, high) for scores, ramp in sides])
    return Colouring(colours, _scale("Interface probability", ramps, 0, high), values)


def fields(state: State) -> list[np.ndarray]:
    """For each partner, its residues' hops from the focus at the chosen layer; -1 outside."""
    return [
        np.full(size, -1) if row is None else receptive_field(state.prediction, k, row, state.layer)
        for k, (size, row) in enumerate(
            zip(state.prediction.scores.shape, state.focus, strict=True)
        )
    ]


def _partner(state: State) -> Colouring:
    swatches = {"receptor": palette.RECEPTOR, "ligand": palette.LIGAND}
    return _categories("Partner", np.repeat([0, 1], state.prediction.scores.shape), swatches)


def _contacts(state: State) -> Colouring:
    inside = state.case.in_interface()
    if inside is None:
        return _categories("True interface", np.zeros(len(state.labels), int), {"unknown": _PLAIN})
    return _categories("True interface", inside * 1, {"no": _PLAIN, "yes": palette.TRUE})


def _hops(state: State) -> Colouring:
    hops = np.minimum(np.concatenate(fields(state)), len(palette.HOPS) - 1)
    swatches = {str(hop): palette.HOPS[hop] for hop in range(hops.max() + 1)}
    return _categories(f"Hops, layer {state.layer}", hops, swatches | {"outside": _PLAIN})


def _influence(state: State) -> Colouring:
    found = state.influence()
    return diverging("Influence (log-odds)", np.r_[found.by_residue(0), found.by_residue(1)])


def _activation(state: State) -> Colouring:
    columns = [e.activations[state.layer][:, state.channel] for e in state.prediction.encodings]
    values = np.concatenate([column.cpu().numpy() for column in columns])
    return sequential(f"Layer {state.layer}, channel {state.channel}", values)


def _change(state: State) -> Colouring:
    now, before = (np.concatenate(p.site_scores) for p in (state.prediction, state.baseline))
    return diverging("Change in interface probability", now - before)


SCHEMES: dict[str, tuple[str, Callable[[State], Colouring]]] = {
    "score": ("Interface score", lambda state: by_score(state.prediction)),
    "partner": ("Partner", _partner),
    "contacts": ("True interface", _contacts),
    "hops": ("Receptive field", _hops),
    "influence": ("Influence", _influence),
    "activation": ("Activation", _activation),
    "change": ("What-if change", _change),
}


def colouring(state: State) -> Colouring:
    """What ``state.colour_by`` asks for; the score, if this model lacks that input feature."""
    graphs = [encoding.graph for encoding in state.prediction.encodings]
    if state.colour_by not in SCHEMES and state.colour_by in (names := graphs[0].feature_names):
        column = names.index(state.colour_by)
        return sequential(state.colour_by, np.concatenate([g.nodes[:, column] for g in graphs]))
    return SCHEMES.get(state.colour_by, SCHEMES["score"])[1](state)
