"""The main 3D view and its controls."""

from dataclasses import replace
from typing import Any

import numpy as np
from bokeh import models

from gcnviz.analysis.receptive_field import live_neighbours
from gcnviz.views import palette
from gcnviz.views.colouring import Colouring, colouring
from gcnviz.views.markup import heading
from gcnviz.views.scene import Scene, book, molecule, pair_marks
from gcnviz.views.state import NOTHING, STYLES, State
from gcnviz.views.view import View, row, text

_FADE = 0.55


def linked_scene(state: State) -> Scene:
    """A scene whose clicks select."""

    def clicked(event: Any) -> None:
        if event.new["residue"] < 0:
            state.select()
        else:
            state.select_residue(int(event.new["residue"]), event.new["extend"])

    scene = Scene()
    scene.param.watch(clicked, "click")
    return scene


def common_marks(state: State) -> dict[str, Any]:
    theme = palette.THEMES[state.dark]
    return {
        "book": book(state.case.drawn(state.baseline), state.opening),
        "selected": state.indices(state.selection),
        "accent": palette.SELECTED,
        "background": theme["card"],
        "ink": theme["text"],
        "style": state.style,
        "pairs": [],
        "spokes": [],
        "remark": "",
    }


class StructureView(View[State]):
    watches = (
        "case", "prediction", "selection", "layer", "channel", "colour_by",
        "style", "show_graph", "top", "opening",
    )  # fmt: skip

    def build(self) -> list[Any]:
        self.scene = linked_scene(self.state)
        styles = models.RadioButtonGroup(labels=[s.title() for s in STYLES], align="center")
        edges = models.Toggle(label="Edges", align="center")
        top = models.Slider(
            title="Top pairs", start=0, end=100, value=0, sizing_mode="stretch_width"
        )
        opening = models.Slider(
            title="Open up", start=0, end=1, step=0.02, value=0, format="0%",
            sizing_mode="stretch_width",
        )  # fmt: skip
        sentence = "Click a residue; shift-click across the interface for a pair."
        return [
            text(heading("Structure", sentence)),
            self.scene,
            row(
                self.bind(styles, "active", "style", STYLES),
                self.bind(edges, "active", "show_graph"),
                row(
                    self.bind(top, "value", "top"),
                    self.bind(opening, "value", "opening"),
                    min_width=200,
                ),
                spacing=6,
                styles={"flex-wrap": "wrap"},
            ),
        ]

    def update(self, changed: set[str]) -> None:
        state, parts = self.state, {}
        if "case" in changed:
            parts["molecule"] = molecule(state.case.drawn(state.baseline))
        if changed & {"prediction", "style", "show_graph"}:
            parts["edges"] = self._edges().astype(np.int32).tobytes()  # type: ignore[assignment]
        colours, spokes = colouring(state), self._spokes()
        lines = [["predicted pair", palette.UNKNOWN, False]]
        if state.case.contacts is not None:
            lines = [["true pair", palette.TRUE, False], ["false", palette.FALSE, True]]
        marks = common_marks(state) | {
            "titles": [""],
            "pairs": self._pairs(),
            "spokes": [
                {"ends": ends, "colour": palette.TERMS["neighbours"], "radius": 0.07}
                for ends in spokes
            ],
            "legend": colours.legend | {"lines": lines if state.top else []},
            "remark": ""
            if state.case.posed
            else "Predicted patches face each other. Not a docking.",
        }
        self.scene.show([self._faded(colours, spokes)], marks=marks, **parts)

    def _edges(self) -> np.ndarray:
        if not (self.state.show_graph or self.state.style == "graph"):
            return np.empty(0)
        lists, start = [], 0
        for encoding in self.state.prediction.encodings:
            neighbours = live_neighbours(encoding.neighbourhood)
            i, slots = np.nonzero(neighbours >= 0)
            ends, size = np.sort([i, neighbours[i, slots]], axis=0), len(neighbours)
            lists.append(start + np.stack(np.divmod(np.unique(ends[0] * size + ends[1]), size), 1))
            start += size
        return np.concatenate(lists)

    def _spokes(self) -> list[list[int]]:
        """The edges of each selected residue."""
        state = self.state
        if state.selection == NOTHING:
            return []
        spokes = []
        for (side, residue), index in zip(state.focused(), state.indices(state.focus), strict=True):
            graph = state.prediction.encodings[side].neighbourhood
            others = graph.index[residue][graph.mask[residue] > 0].tolist()
            spokes += [[index, index - residue + other] for other in others]
        return spokes

    def _pairs(self) -> list[dict[str, Any]]:
        state = self.state
        pairs = state.prediction.top_pairs(state.top)
        if None not in state.selection:
            pairs = np.unique(np.r_[pairs, [state.selection]], axis=0)
        marks, chosen = pair_marks(state.case, pairs), set(state.indices(state.selection))
        for mark in marks if chosen else ():
            mark["radius"] = 0.4 if chosen <= set(mark["ends"]) else 0.09
        return marks

    def _faded(self, colours: Colouring, spokes: list[list[int]]) -> Colouring:
        """Colourings that are about the selection already single it out."""
        state = self.state
        if state.selection == NOTHING or state.colour_by in ("hops", "influence", "change"):
            return colours
        fade = np.full((len(colours.colours), 1), _FADE)
        fade[[*state.indices(state.selection), *(end for _, end in spokes)]] = 0
        paper = palette.rgb(palette.THEMES[state.dark]["card"])
        return replace(colours, colours=colours.colours * (1 - fade) + paper * fade)
