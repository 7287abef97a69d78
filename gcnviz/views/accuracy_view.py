"""How well the prediction finds the known contacts."""

from typing import Any

import numpy as np

from gcnviz.analysis import metrics
from gcnviz.views import plots
from gcnviz.views.markup import heading, table
from gcnviz.views.state import State
from gcnviz.views.view import View, column, row, text

# Each figure's label, its name in a model's test summary, and its format.
_FIGURES = {
    "auc": ("ROC AUC", "median_auc", ".3f"),
    "average_precision": ("Average precision", "average_precision", "#.2g"),
    "top_10": ("Precision, top 10", "top_10", "#.2g"),
    "top_100": ("Precision, top 100", "top_100", "#.2g"),
    "first_true_rank": ("First true pair", "first_true_rank", ",.0f"),
    "residue_auc": ("Residue AUC", "residue_auc", ".3f"),
}


def roc_points(curve: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The staircase, with a step up at each true contact."""
    x, y = np.repeat(curve["false_positive_rate"], 2), np.repeat(curve["recall"], 2)
    return np.r_[0, x, 1], np.r_[0, 0, y]


class AccuracyView(View[State]):
    watches = ("case", "prediction")

    def build(self) -> list[Any]:
        self.caption, self.figures = text(), text(width=310)
        self.roc = plots.Lines("ROC", "false positive rate", "true positive rate")
        self.precision = plots.Lines("Precision and recall", "recall", "precision")
        self.top = plots.Lines("Precision of the top k", "k", "precision", x_axis_type="log")
        self.curves = row(self.roc.chart, self.precision.chart, self.top.chart)
        self.save = self.svg_button("accuracy")
        return [column(row(self.caption, self.save), row(self.figures, self.curves, spacing=16))]

    def update(self, changed: set[str]) -> None:
        case, prediction = self.state.case, self.state.prediction
        test = prediction.model.card.get("test", {}).get("summary", {})
        here: dict[str, float] = {}
        chance: dict[str, float] = {}
        self.curves.visible = self.save.visible = case.contacts is not None
        if case.contacts is None:
            sentence = "The contacts of these partners are unknown. Give a bound reference."
        else:
            sentence = (
                f"Against {len(case.contacts)} contacts among {prediction.scores.size:,} pairs, "
                f"from {case.contact_source}. Dashed lines are chance."
            )
            curve = metrics.curves(prediction.scores, case.contacts)
            here = metrics.accuracy(prediction.scores, case.contacts, curve)
            chance = metrics.chance(prediction.scores.size, len(case.contacts))
            name, level = prediction.model.name, [chance["top_1"]] * 2
            k = np.arange(1, min(1000, prediction.scores.size) + 1)
            hits = np.searchsorted(curve["rank"], k, "right")
            self.roc.show({name: roc_points(curve)}, chance=([0, 1], [0, 1]))
            self.precision.show(
                {name: (curve["recall"], curve["precision"])}, chance=([0, 1], level)
            )
            self.top.show({name: (k, hits / k)}, chance=([1, len(k)], level))
        self.caption.text = heading("Accuracy", sentence)
        rows = []
        for key, (label, summary, form) in _FIGURES.items():
            values = here.get(key), chance.get(key), test.get(summary)
            rows.append([label, *("–" if v is None else format(v, form) for v in values)])
        self.figures.text = table(["", "Here", "Chance", "Test set"], rows)
