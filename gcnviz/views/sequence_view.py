"""Each partner's sequence as a strip, coloured by interface score."""

from typing import Any

import numpy as np
from bokeh import events, models

from gcnviz.structure.partners import SIDES
from gcnviz.views import palette, plots
from gcnviz.views.colouring import by_score
from gcnviz.views.markup import coloured, heading
from gcnviz.views.state import State
from gcnviz.views.view import View, column, row, text

WINDOW = 90  # residues in sight


class SequenceView(View[State]):
    watches = ("case", "prediction", "selection")

    def build(self) -> list[Any]:
        self.strips = [_Strip(self.state, side) for side in (0, 1)]
        lines = [
            row(text(coloured(palette.PARTNERS[side], SIDES[side]), width=52), strip.chart)
            for side, strip in enumerate(self.strips)
        ]
        caption = text(heading("Sequence", "Shaded by score; drag to scroll."), width=130)
        return [row(caption, column(*lines, spacing=0))]

    def update(self, changed: set[str]) -> None:
        prediction = self.state.prediction
        if changed & {"case", "prediction"}:
            colours = np.split(by_score(prediction).colours, [len(prediction.receptor)])
            for strip, shades in zip(self.strips, colours, strict=True):
                strip.fill(shades)
        for strip, index in zip(self.strips, self.state.selection, strict=True):
            strip.cursor.data = {"x": [] if index is None else [index]}
            if index is not None or "case" in changed:
                best = int(prediction.site_scores[strip.side].argmax())
                strip.bring_into_sight(best if index is None else index, "case" in changed)


class _Strip:
    def __init__(self, state: State, side: int) -> None:
        self.state, self.side = state, side
        self.source = plots.source("x", "name", "score", "fill", "black", "white")
        self.cursor = plots.source("x")
        self.chart = chart = plots.plot(
            height=22, x_range=(0, WINDOW), y_range=(-0.5, 0.5), x_axis_type=None, y_axis_type=None,
            min_border=2, min_border_right=0, tools="xpan,xwheel_pan",
        )  # fmt: skip
        chart.toolbar.active_scroll = chart.select_one(models.WheelPanTool)
        cells = chart.rect("x", 0, 1, 1, fill_color="fill", line_color=None, source=self.source)
        for ink in ("black", "white"):  # BokehJS reads past a column of text colours that shrinks
            chart.text(
                "x", 0, ink, text_color={"value": ink}, source=self.source, text_font_size="11px",
                text_align="center", text_baseline="middle",
            )  # fmt: skip
        chart.rect(
            "x", 0, 1, 0.9, source=self.cursor, fill_color=None, line_color=palette.SELECTED,
            line_width=3,
        )  # fmt: skip
        plots.hover(chart, cells, ("", "@name: @score{0.00}"), attachment="above")
        chart.on_event(events.Tap, self._tapped)

    def fill(self, colours: np.ndarray) -> None:
        protein = self.state.prediction.partners[self.side]
        letters, deep = list(protein.sequence), colours @ [0.3, 0.59, 0.11] < 135
        self.source.data = {
            "x": np.arange(len(protein)),
            "name": protein.labels,
            "score": self.state.prediction.site_scores[self.side],
            "fill": palette.hexes(colours),
            "black": np.where(deep, "", letters).tolist(),
            "white": np.where(deep, letters, "").tolist(),
        }

    def bring_into_sight(self, index: int, always: bool) -> None:
        view, size = self.chart.x_range, max(len(self.source.data["x"]), WINDOW)
        if always or not view.start < index < view.end:
            start = min(max(index - WINDOW // 2, 0), size - WINDOW) - 0.5
            view.update(bounds=(-0.5, size - 0.5), start=start, end=start + WINDOW)

    def _tapped(self, event: Any) -> None:
        if 0 <= (index := round(event.x)) < len(self.source.data["x"]):
            start = self.side * len(self.state.prediction.receptor)
            self.state.select_residue(start + index, bool((event.modifiers or {}).get("shift")))
