"""Lesson three: one real residue through the paper's three equations."""

from typing import Any

from bokeh import models

from gcnviz.analysis.activations import telling_channel
from gcnviz.analysis.convolution import convolution_step
from gcnviz.nn.library import load_model
from gcnviz.views.case import example_case
from gcnviz.views.convolution_view import Shares, sum_table
from gcnviz.views.markup import equation, heading, joined, tag
from gcnviz.views.store import Store
from gcnviz.views.view import View, column, row, text

EQUATIONS = {
    "node-average": "The mean again, but the residue and its neighbours get separate weights.",
    "node-edge-average": "Edges join in: how far each neighbour is, and how it is turned.",
    "order-dependent": "The nearest neighbour, the next, and so on: each rank has its own weights.",
}


class ProteinLesson(View[Store]):
    def build(self) -> list[Any]:
        case = example_case("1EMV")
        self.predictions = [case.result(load_model(name))[0] for name in EQUATIONS]
        labels = case.partners[0].labels
        best = labels[self.predictions[1].site_scores[0].argmax()]
        self.residue = models.Select(title="Residue of Im9 (1EMV)", options=labels, value=best)
        self.on(self.residue, "value", lambda name: self.refresh({"residue"}))
        self.panels = [(text(height=70), Shares(" ", height=230), text()) for _ in EQUATIONS]
        sentence = (
            "A protein is a graph too: a node for each residue, joined to its 20 nearest. Here is "
            "the first layer of three trained networks at one residue, each in the channel that "
            "best follows its interface score."
        )
        columns = (column(top, shares.chart, bottom) for top, shares, bottom in self.panels)
        return [
            column(
                text(heading("From there to proteins", sentence)),
                self.residue,
                row(*columns, spacing=28),
                spacing=12,
            )
        ]

    def update(self, changed: set[str]) -> None:
        for number, (name, lesson) in enumerate(EQUATIONS.items(), 1):
            prediction, (top, shares, bottom) = (
                self.predictions[number - 1],
                self.panels[number - 1],
            )
            _, residue = prediction.locate(0, self.residue.value)
            step, channel = (
                convolution_step(prediction, 0, residue, 1),
                telling_channel(prediction, 1),
            )
            top.text = joined(
                tag("p", heading(f"Eq. {number}: {name}", lesson)), equation(step.equation)
            )
            shares.show(step, channel, [prediction.receptor.labels[k] for k in step.neighbours])
            shares.chart.title.text = f"Each neighbour's share of channel {channel}, nearest first"
            score = tag("b", f"{prediction.site_scores[0][residue]:.2f}")
            bottom.text = joined(
                sum_table(step, channel),
                tag("p", "Interface probability after all layers: ", score),
            )
