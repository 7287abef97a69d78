"""Several models on the loaded complex."""

from typing import Any

import numpy as np
from bokeh import models

from gcnviz.analysis import comparison, metrics
from gcnviz.analysis.prediction import Prediction
from gcnviz.views import palette, plots
from gcnviz.views.accuracy_view import roc_points
from gcnviz.views.benchmark_plot import benchmark_panel
from gcnviz.views.colouring import by_score, diverging
from gcnviz.views.markup import coloured, heading, joined, table, tag
from gcnviz.views.scene import molecule
from gcnviz.views.state import State
from gcnviz.views.structure_view import common_marks, linked_scene
from gcnviz.views.view import View, column, row, text

TOP = 100


class CompareView(View[State]):
    watches = ("case", "models", "baseline", "selection", "style", "opening")

    def build(self) -> list[Any]:
        state = self.state
        self.predictions: list[Prediction] = []
        self.scene = linked_scene(state)
        names = dict.fromkeys([state.model, "node-edge-average", "no-convolution", "sum"])
        self.choice = models.MultiChoice(
            value=self._in_order(list(names)[:3]), options=self._options(),
            max_items=len(palette.SERIES), sizing_mode="stretch_width",
        )  # fmt: skip
        self.on(self.choice, "value", lambda names: self.refresh({"choice"}))
        self.mode = models.RadioButtonGroup(labels=["Scores", "Rank difference"], active=0)
        self.on(self.mode, "active", lambda mode: self.refresh({"mode"}))
        self.overlap = text(width=300)
        self.roc = plots.Lines("ROC", "false positive rate", "true positive rate")
        self.degree = plots.Lines(
            "Magnitude against degree", "residues within 8 Å", "relative length"
        )
        self.ranks, self.dots = (
            plots.plot("Residue ranks", "x", "y"),
            plots.source("x", "y", "name", "colour"),
        )
        drawn = self.ranks.scatter("x", "y", color="colour", size=3, alpha=0.7, source=self.dots)
        plots.hover(self.ranks, drawn, ("", "@name"), limit=3)
        plots.on_pick(self.ranks, drawn, state.select_residue)
        caption = text(heading("Compare", "The chosen models on this complex."), width=270)
        charts = row(self.overlap, self.ranks, self.roc.chart, self.degree.chart)
        return [
            row(caption, self.choice, self.mode),
            self.scene,
            column(row(text(), self.svg_button("compare")), charts, benchmark_panel(), spacing=6),
        ]

    def _in_order(self, names: list[str]) -> list[str]:
        """The widget shows them in the order of its options, and so must the panes."""
        return [name for name in self.state.models if name in names[: len(palette.SERIES)]]

    def _options(self) -> list[tuple[str, str]]:
        """This widget renders its labels as HTML."""
        return [(name, str(joined(name))) for name in self.state.models]

    def update(self, changed: set[str]) -> None:
        state, case = self.state, self.state.case
        if "models" in changed:
            self.choice.options = self._options()
        if "baseline" in changed and state.model not in self.choice.value:
            self.choice.value = self._in_order([state.model, *self.choice.value])
        elif changed & {"case", "choice", "baseline"}:
            names = list(self.choice.value) or [state.model]
            self.predictions = []
            state.run(
                "Comparing models",
                lambda: [case.result(state.get_model(name))[0] for name in names],
                self._show,
                lane=f"compare {id(self)}",
            )
        elif self.predictions:
            self._draw_scene()

    def _show(self, predictions: list[Prediction]) -> None:
        state = self.state
        if predictions[0].partners != state.prediction.partners:
            return  # another complex was loaded while this tab was hidden
        self.predictions = predictions
        self._draw_scene(molecule=molecule(state.case.drawn(state.baseline)))
        names = [prediction.model.name for prediction in predictions]
        shared = comparison.top_overlap(predictions, TOP)
        rows = [
            [
                coloured(palette.SERIES[k], f"{k + 1}. {name}"),
                *(f"{share:.0%}" for share in shared[k]),
            ]
            for k, name in enumerate(names)
        ]
        head = ["", *range(1, len(names) + 1)]
        self.roc.chart.visible = state.case.contacts is not None
        if state.case.contacts is not None:
            found = [metrics.curves(p.scores, state.case.contacts) for p in predictions]
            curves = {name: roc_points(curve) for name, curve in zip(names, found, strict=True)}
            self.roc.show(curves, palette.SERIES, chance=([0, 1], [0, 1]))
            head.append("AUC")
            for cells, curve in zip(rows, found, strict=True):
                cells.append(f"{1 - curve['false_positive_rate'].mean():.3f}")
        title = tag("small", tag("b", f"Shared among the top {TOP} pairs"))
        self.overlap.text = joined(title, table(head, rows))
        self.degree.show(
            {p.model.name: comparison.magnitude_by_degree(p) for p in predictions}, palette.SERIES
        )
        first, second = predictions[0], predictions[min(1, len(predictions) - 1)]
        self.dots.data = {
            "x": comparison.site_ranks(first),
            "y": comparison.site_ranks(second),
            "name": state.labels.tolist(),
            "colour": np.repeat(palette.PARTNERS, first.scores.shape).tolist(),
        }
        self.ranks.xaxis.axis_label = "percentile, model 1"
        self.ranks.yaxis.axis_label = f"percentile, model {min(2, len(predictions))}"

    def _draw_scene(self, **parts: Any) -> None:
        predictions = self.predictions
        titles = [prediction.model.name for prediction in predictions]
        if self.mode.active and len(predictions) > 1:
            panes = [
                diverging(
                    "Percentiles higher", comparison.rank_difference(predictions[0], other), 50
                )
                for other in predictions[1:]
            ]
            titles = [f"{title} − {titles[0]}" for title in titles[1:]]
        else:
            high = max(float(sites.max()) for p in predictions for sites in p.site_scores)
            panes = [by_score(prediction, high) for prediction in predictions]
        marks = common_marks(self.state) | {"titles": titles, "legend": panes[0].legend}
        self.scene.show(panes, marks=marks, **parts)
