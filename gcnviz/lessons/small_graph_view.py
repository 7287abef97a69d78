"""Lesson one: edit a small graph and watch four aggregations."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from bokeh import models

from gcnviz.lessons.small_graph import SmallGraph, contrast
from gcnviz.views import palette, plots
from gcnviz.views.markup import Html, coloured, equation, heading, joined, muted, table, tag
from gcnviz.views.store import Store
from gcnviz.views.view import View, column, row, text

MAX_NODES, MAX_DEPTH = 7, 12
SCHEMES = {
    "sum": ("A X", "Counts the neighbours, but loses the node's own features."),
    "self-sum": ("Â X", "Keeps the node itself, but well-connected nodes grow large."),
    "mean": ("D̂^{−1} Â X", "Stays in range, but nodes blur into each other with depth."),
    "spectral": ("D̂^{−½} Â D̂^{−½} X", "Damps busy neighbours, but its weights do not add up to 1."),
}
COLOURS = palette.SERIES[1:5]


def matrix(title: str, values: np.ndarray, rows: Sequence[str], columns: Sequence[str]) -> Html:
    cells = [
        [muted(name), *(f"{value:.3g}" if value else muted(0) for value in line)]
        for name, line in zip(rows, values.tolist(), strict=True)
    ]
    return tag("div", table([tag("h3", title), *columns], cells), kind="matrix")


class SmallGraphLesson(View[Store]):
    def build(self) -> list[Any]:
        self.graph = SmallGraph()
        self.nodes = plots.source("x", "y", "name")
        self.arrows = plots.source("x_start", "y_start", "x_end", "y_end")
        picture = plots.plot(
            "An arrow points at the node that is read", width=240, height=240, sizing_mode="fixed",
            x_range=(-1.3, 1.3), y_range=(-1.3, 1.3), x_axis_type=None, y_axis_type=None,
        )  # fmt: skip
        head = models.VeeHead(size=9, fill_color=palette.UNKNOWN, line_color=None)
        picture.add_layout(models.Arrow(end=head, source=self.arrows, line_color=palette.UNKNOWN))
        picture.scatter("x", "y", size=28, color=palette.SELECTED, source=self.nodes)
        letters = {"text_align": "center", "text_baseline": "middle", "text_font_size": "13px"}
        picture.text("x", "y", "name", text_color="white", source=self.nodes, **letters)
        self.cells = plots.source("x", "y", "value", "fill")
        self.editor = plots.plot(
            "A: click to add or remove an edge", width=240, height=240, sizing_mode="fixed",
            x_range=(0, 1), y_range=(1, 0), x_axis_location="above",
        )  # fmt: skip
        self.editor.rect(
            "x", "y", 0.92, 0.92, color=palette.TERMS["neighbours"], fill_alpha="fill",
            line_alpha=0.3, source=self.cells,
        )  # fmt: skip
        self.editor.text(
            "x", "y", "value", text_color=palette.UNKNOWN, source=self.cells, **letters
        )
        self.editor.on_event("tap", lambda event: self.toggle(round(event.y), round(event.x)))
        self.matrices, self.results = text(), [text() for _ in SCHEMES]
        self.feature_rows = [
            self._numbers("features", k, chr(ord("A") + k)) for k in range(MAX_NODES)
        ]
        self.weight_rows = [self._numbers("weights", k, f"x{k + 1}") for k in range(2)]
        self.depth = models.Slider(title="Layers", start=1, end=MAX_DEPTH, value=1, width=300)
        self.on(self.depth, "value", lambda depth: self.refresh({"graph"}))
        self.smoothing = plots.Lines("Smoothing: do the nodes still differ?", "layers", "contrast")
        self.growth = plots.Lines("Growth", "layers", "largest value", y_axis_type="log")
        self.markers = [
            models.Span(dimension="height", line_color=palette.UNKNOWN) for _ in range(2)
        ]
        for lines, marker in zip((self.smoothing, self.growth), self.markers, strict=True):
            lines.chart.add_layout(marker)
        actions: dict[str, Any] = {
            "Add a node": partial(self.resize, 1),
            "Remove a node": partial(self.resize, -1),
            "Make it undirected": self.symmetrise,
            "Start again": self.reset,
        }
        sentence = "A layer computes σ(aggregate(X) W). Change anything, and follow the numbers."
        narrow = {"width": 150, "sizing_mode": None}
        return [
            column(
                text(heading("A small graph", sentence)),
                row(*(self.button(label, action) for label, action in actions.items()), self.depth),
                row(
                    picture, self.editor,
                    column(text(tag("b", "Features X")), *self.feature_rows, **narrow),
                    column(text(tag("b", "Weights W")), *self.weight_rows, **narrow),
                    self.matrices, spacing=12,
                ),
                row(*self.results, spacing=24),
                row(self.smoothing.chart, self.growth.chart),
                spacing=12,
            )
        ]  # fmt: skip

    def _numbers(self, which: str, k: int, label: str) -> Any:
        def typed(j: int, value: float | None) -> None:
            values = getattr(self.graph, which)
            if value is not None and k < len(values) and values[k, j] != value:
                values[k, j] = value
                self.refresh({"graph"})

        boxes = [models.Spinner(low=-9, high=9, step=0.5, width=58) for _ in range(2)]
        inputs = (self.on(box, "value", partial(typed, j)) for j, box in enumerate(boxes))
        return row(text(muted(label), width=16, align="center"), *inputs, spacing=3)

    def toggle(self, i: int, j: int) -> None:
        if i != j and min(i, j) >= 0 and max(i, j) < len(self.graph.adjacency):
            self.graph.adjacency[i, j] ^= 1
            self.refresh({"graph"})

    def resize(self, step: int) -> None:
        graph = self.graph
        size = min(max(len(graph.adjacency) + step, 2), MAX_NODES)
        graph.adjacency = np.pad(graph.adjacency, (0, 1))[:size, :size]
        graph.features = np.r_[graph.features, [[1.0, 0.0]]][:size]
        self.refresh({"graph"})

    def symmetrise(self) -> None:
        self.graph.adjacency = self.graph.adjacency | self.graph.adjacency.T
        self.refresh({"graph"})

    def reset(self) -> None:
        self.graph = SmallGraph()
        self.refresh({"graph"})

    def update(self, changed: set[str]) -> None:
        graph, names, depth = self.graph, self.graph.names, int(self.depth.value)
        self._draw_graph()
        for lines, values in (
            (self.feature_rows, graph.features),
            (self.weight_rows, graph.weights),
        ):
            for k, line in enumerate(lines):
                line.visible = k < len(values)
                for box, value in zip(line.children[1:], values[k : k + 1].ravel(), strict=False):
                    box.value = float(value)
        self.matrices.text = joined(
            *(matrix(k, v, names, names) for k, v in graph.matrices().items())
        )
        runs = {name: graph.outputs(name, MAX_DEPTH) for name in SCHEMES}
        for result, colour, (name, (formula, lesson)) in zip(
            self.results, COLOURS, SCHEMES.items(), strict=True
        ):
            mixing, output = graph.mixing(name), runs[name][depth]
            facts = [
                ["weight on itself", f"{np.diag(mixing).min():.2g} to {np.diag(mixing).max():.2g}"],
                ["total weight", f"{mixing.sum(1).min():.2g} to {mixing.sum(1).max():.2g}"],
                ["largest value", f"{graph.features.max():.3g} → {output.max():.3g}"],
                ["contrast", f"{contrast(graph.features):.2f} → {contrast(output):.2f}"],
            ]
            result.text = joined(
                tag("p", tag("h3", coloured(colour, name)), equation(formula)),
                tag("p", muted(lesson)),
                matrix(f"Layer {depth}", output, names, ["x1", "x2"]),
                table([], facts),
            )
        layers = np.arange(MAX_DEPTH + 1)
        self.smoothing.show(
            {k: (layers, [contrast(x) for x in run]) for k, run in runs.items()}, COLOURS
        )
        self.growth.show(
            {k: (layers, [x.max() or np.nan for x in run]) for k, run in runs.items()}, COLOURS
        )
        for marker in self.markers:
            marker.location = depth

    def _draw_graph(self) -> None:
        adjacency, names = self.graph.adjacency, self.graph.names
        angles = 0.75 * np.pi - 2 * np.pi * np.arange(len(names)) / len(names)
        points = np.c_[np.cos(angles), np.sin(angles)]
        self.nodes.data = {"x": points[:, 0], "y": points[:, 1], "name": names}
        start, end = (points[ends] for ends in np.nonzero(adjacency))
        gap = 0.19 * (end - start) / np.linalg.norm(end - start, axis=1, keepdims=True)
        self.arrows.data = dict(zip(self.arrows.data, np.c_[start + gap, end - gap].T, strict=True))
        y, x = np.indices(adjacency.shape).reshape(2, -1)
        values = adjacency.ravel()
        self.cells.data = {"x": x, "y": y, "value": [str(v) for v in values], "fill": 0.25 * values}
        self.editor.x_range.update(start=-0.5, end=len(names) - 0.5)
        self.editor.y_range.update(start=len(names) - 0.5, end=-0.5)
        for axis in self.editor.axis:
            plots.name_ticks(axis, dict(enumerate(names)))
