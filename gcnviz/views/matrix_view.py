"""The receptor × ligand matrix, with each partner's interface scores along its edge."""

import math
from typing import Any

import numpy as np
from bokeh import events, models

from gcnviz.views import palette, plots
from gcnviz.views.markup import coloured, heading, joined
from gcnviz.views.state import State
from gcnviz.views.view import View, column, row, text

CELLS = 300  # a side; a larger window is reduced to its blocks' maxima
_LEFT, _BELOW = 24, 58  # px for the axes; the tracks leave the same, and so stay in line
_NAME = "return names.data.name[Math.round(value)] ?? ''"
_TICK = "return tick > 0 && tick < names.data.name.length - 3 ? names.data.name[tick] ?? '' : ''"


class MatrixView(View[State]):
    watches = ("case", "prediction", "selection")

    def build(self) -> list[Any]:
        self.caption = text()
        self.image, self.truth = plots.source("image", "x", "y", "dw", "dh"), plots.source("x", "y")
        self.mapper = models.LogColorMapper(palette.heat(False), low=1e-4, high=1)
        self.chart = chart = plots.plot(
            x_range=(0, 1), y_range=(1, 0), sizing_mode="stretch_both", height=None,
            tools="pan,wheel_zoom", active_scroll="wheel_zoom", min_border_right=4,
            min_border_left=_LEFT, min_border_bottom=_BELOW,
        )  # fmt: skip
        image = chart.image(
            x="x", y="y", dw="dw", dh="dh", source=self.image, color_mapper=self.mapper,
        )  # fmt: skip
        chart.scatter(
            "x", "y", source=self.truth, size=4, marker="square", fill_color="#b8ffe6",
            line_color=palette.TRUE,
        )  # fmt: skip
        self.names = [plots.source("name"), plots.source("name")]
        lookups = [models.CustomJSHover(args={"names": names}, code=_NAME) for names in self.names]
        for axis, lookup in zip((chart.yaxis[0], chart.xaxis[0]), lookups, strict=True):
            axis.formatter = models.CustomJSTickFormatter(args=dict(lookup.args), code=_TICK)
            axis.ticker = models.BasicTicker(desired_num_ticks=4, min_interval=1)
        chart.yaxis.major_label_orientation = "vertical"
        plots.hover(
            chart, image, ("receptor", "$y{name}"), ("ligand", "$x{name}"),
            ("score", "@image{%.2g}"),
            formatters={"$y": lookups[0], "$x": lookups[1], "@image": "printf"},
        )  # fmt: skip
        plots.colour_bar(
            chart, self.mapper, "below", formatter=models.PrintfTickFormatter(format="%g"),
            ticker=models.FixedTicker(ticks=[10.0**k for k in range(-7, 1)]),
        )  # fmt: skip
        self.guides = [
            models.Span(dimension=way, line_color=palette.SELECTED, line_width=1.5, visible=False)
            for way in ("width", "height")
        ]
        chart.center.extend(self.guides)
        chart.on_event(events.Tap, self._tapped)
        chart.on_event(events.RangesUpdate, lambda e: self._draw((e.y1, e.y0), (e.x0, e.x1)))
        chart.on_event(events.DoubleTap, lambda event: self.show_all())
        self.tracks = [plots.source("at", "score"), plots.source("at", "score")]
        buttons = [
            self.button("Fit", self.show_all, css_classes=["small"]),
            self.svg_button("matrix"),
        ]
        header = row(self.caption, *buttons, spacing=4)
        return [column(header, self._with_tracks(chart), sizing_mode="stretch_both")]

    def _with_tracks(self, chart: Any) -> Any:
        across: dict[str, Any] = {"toolbar_location": None, "min_border": 0, "min_border_right": 0}
        right = plots.plot(
            x_range=(0, 1), y_range=chart.y_range, width=26, height=None,
            sizing_mode="stretch_height", x_axis_type=None, y_axis_type=None, **across,
        )  # fmt: skip
        above = plots.plot(
            x_range=chart.x_range, y_range=(0, 1), height=26, x_axis_type=None, y_axis_type=None,
            **across,
        )  # fmt: skip
        right.update(min_border_top=4, min_border_bottom=_BELOW)
        above.update(min_border_top=2, min_border_left=_LEFT, min_border_right=4)
        right.hbar(y="at", right="score", height=1, color=palette.RECEPTOR, source=self.tracks[0])
        above.vbar(x="at", top="score", width=1, color=palette.LIGAND, source=self.tracks[1])
        return models.GridBox(
            children=[(above, 0, 0), (chart, 1, 0), (right, 1, 1)], sizing_mode="stretch_both",
            rows=["max-content", "minmax(0, 1fr)"], cols=["minmax(0, 1fr)", "max-content"],
        )  # fmt: skip

    def update(self, changed: set[str]) -> None:
        state, prediction = self.state, self.state.prediction
        if "dark" in changed:
            self.mapper.palette = palette.heat(state.dark)
        if "case" in changed:
            pairs = np.empty((0, 2)) if state.case.contacts is None else state.case.contacts
            self.truth.data = {"y": pairs[:, 0], "x": pairs[:, 1]}
            for names, protein in zip(self.names, prediction.partners, strict=True):
                names.data = {"name": protein.labels}
            known = joined("; ", coloured(palette.TRUE, "□ true")) if len(pairs) else ""
            self.caption.text = heading(
                "Pair matrix", "Contact probability, ", coloured(palette.RECEPTOR, "receptor"),
                " × ", coloured(palette.LIGAND, "ligand"), known, ". Scroll to zoom.",
            )  # fmt: skip
        if "prediction" in changed:
            high = max(float(state.baseline.scores[tuple(state.baseline.top_pairs(1)[0])]), 1e-9)
            self.mapper.update(low=high / 100, high=high)
            for track, scores in zip(self.tracks, prediction.site_scores, strict=True):
                track.data = {
                    "at": np.arange(len(scores)),
                    "score": scores / max(scores.max(), 1e-9),
                }
            if "case" not in changed:
                self._draw(*self._window)
        if "case" in changed:
            self.show_all()
        for guide, index in zip(self.guides, state.selection, strict=True):
            guide.update(visible=index is not None, location=index or 0)

    def show_all(self) -> None:
        rows, columns = ((-0.5, size - 0.5) for size in self.state.prediction.scores.shape)
        self.chart.y_range.update(bounds=rows, start=rows[1], end=rows[0])
        self.chart.x_range.update(bounds=columns, start=columns[0], end=columns[1])
        self._draw(rows, columns)

    def _draw(self, *window: tuple[float, float]) -> None:
        scores, self._window = self.state.prediction.scores, window
        self._starts = [
            min(max(math.floor(min(ends)), 0), size - 1)
            for ends, size in zip(window, scores.shape, strict=True)
        ]
        (top, left), (bottom, right) = self._starts, (max(math.ceil(max(e)), 0) + 1 for e in window)
        image, self._steps = plots.block_maxima(scores[top:bottom, left:right], CELLS)
        height, width = np.multiply(image.shape, self._steps).tolist()
        self.image.data = {
            "image": [image], "x": [left - 0.5], "y": [top - 0.5], "dw": [width], "dh": [height],
        }  # fmt: skip

    def _tapped(self, event: Any) -> None:
        """A cell of a reduced matrix stands for the best pair in its block."""
        scores = self.state.prediction.scores
        at = [round(event.y), round(event.x)]
        if all(0 <= k < size for k, size in zip(at, scores.shape, strict=True)):
            top, left = np.maximum(at - (np.array(at) - self._starts) % self._steps, 0)
            block = scores[top : top + self._steps[0], left : left + self._steps[1]]
            i, j = np.unravel_index(block.argmax(), block.shape)
            self.state.select(int(top + i), int(left + j))
