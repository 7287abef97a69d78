"""What the channels of one layer hold."""

from typing import Any

import numpy as np
from bokeh import models

from gcnviz.analysis import activations as analysis
from gcnviz.views import palette, plots
from gcnviz.views.convolution_view import channel_spinner
from gcnviz.views.markup import coloured, heading, joined, muted
from gcnviz.views.state import State
from gcnviz.views.view import View, column, row, text

_CLASSES = {"apolar": "AVLIMC", "aromatic": "FWY", "positive": "KRH", "negative": "DE", "other": ""}
_PLAY = """
clearInterval(play.timer)
const step = () => { layer.value = layer.value < layer.high ? layer.value + 1 : 0 }
if (play.active) { step(); play.timer = setInterval(step, 1500) }
"""


class ActivationsView(View[State]):
    watches = ("case", "prediction", "selection", "layer", "channel")

    def build(self) -> list[Any]:
        state = self.state
        self.caption, self.key = text(), text()
        self.heat = plots.HeatMap("Residues × channels (click to paint)", "channel")
        self.heat.chart.on_event("tap", lambda event: self._paint(max(round(event.x), 0)))
        self.marker = models.Span(dimension="height", line_color=palette.SELECTED)
        self.heat.chart.add_layout(self.marker)
        self.points, self.cursor = plots.source("x", "y", "name", "colour"), plots.source("x", "y")
        self.pca = plots.plot("Principal components", "PC 1", "PC 2", height=198)
        dots = self.pca.scatter("x", "y", color="colour", size=4, alpha=0.8, source=self.points)
        self.pca.scatter(
            "x", "y", source=self.cursor, size=12, fill_color=None, line_color=palette.SELECTED,
            line_width=2,
        )  # fmt: skip
        plots.hover(self.pca, dots, ("", "@name"), limit=3)
        plots.on_pick(self.pca, dots, state.select_residue)
        self.follows = plots.Bars("What the channel follows", "correlation")
        self.smoothing = plots.Lines(
            "Smoothing", "layer", "similarity of neighbours", width=170, sizing_mode="fixed"
        )
        self.smoothing.chart.xaxis.ticker = models.BasicTicker(min_interval=1)
        self.grouping = models.RadioButtonGroup(labels=["Interface", "Residue type"], active=0)
        self.on(self.grouping, "active", lambda choice: self.refresh({"grouping"}))
        self.layer = self.bind(models.Spinner(low=0, width=52, mode="int"), "value", "layer")
        play = models.Toggle(label="Play layers")
        play.js_on_change(
            "active", models.CustomJS(args={"play": play, "layer": self.layer}, code=_PLAY)
        )
        return [
            column(
                row(
                    self.caption, play, self.layer,
                    text(muted("Channel"), width=48, align="center"), channel_spinner(self),
                    self.button("Paint", lambda: self._paint(state.channel)), self.grouping,
                    self.svg_button("activations"),
                ),
                row(
                    self.heat.chart, column(self.pca, self.key, spacing=0), self.follows.chart,
                    self.smoothing.chart,
                ),
            )
        ]  # fmt: skip

    def _paint(self, channel: int) -> None:
        self.state.update(channel=channel, colour_by="activation")

    def update(self, changed: set[str]) -> None:
        state, prediction, layer = self.state, self.state.prediction, self.state.layer
        if "prediction" in changed:
            similarity = analysis.smoothing(prediction)
            self.smoothing.show({"neighbours": (np.arange(len(similarity)), similarity)})
            self.layer.high = len(similarity) - 1
        if changed & {"prediction", "layer", "dark"}:
            values, size = analysis.activations(prediction, layer), len(prediction.receptor)
            self.heat.show(values, {0: "receptor", size: "ligand"}, state.dark)
        if changed & {"prediction", "layer"}:
            width = prediction.encodings[0].activations[layer].shape[1]
            dead = len(analysis.dead_channels(prediction, layer))
            self.caption.text = heading(
                f"Layer {layer}" if layer else "Input",
                f"What its {width} channels hold; {dead} are dead on this complex.",
            )
            self._places, shares = analysis.principal_components(prediction, layer)
            self.pca.xaxis.axis_label = f"PC 1 ({shares[0]:.0%})"
            self.pca.yaxis.axis_label = f"PC 2 ({shares[1]:.0%})"
        if changed & {"case", "prediction", "layer", "grouping"}:
            self._draw_points()
        if changed & {"prediction", "layer", "channel"}:
            followed = analysis.followed_features(prediction, layer, state.channel)
            self.follows.show(*zip(*list(followed.items())[:10], strict=True))
            self.follows.chart.title.text = f"What channel {state.channel} follows"
            self.marker.location = state.channel
        x, y = self._places[state.indices(state.selection)].T
        self.cursor.data = {"x": x, "y": y}

    def _draw_points(self) -> None:
        state = self.state
        if self.grouping.active:
            groups = dict(zip(_CLASSES, (*palette.SERIES[1:5], palette.UNKNOWN), strict=True))
            order = {letter: k for k, letters in enumerate(_CLASSES.values()) for letter in letters}
            sequence = "".join(protein.sequence for protein in state.prediction.partners)
            codes = np.array([order.get(letter, len(_CLASSES) - 1) for letter in sequence])
        elif (inside := state.case.in_interface()) is not None:
            groups, codes = (
                {"elsewhere": palette.UNKNOWN, "true interface": palette.TRUE},
                inside * 1,
            )
        else:
            scores = np.concatenate(state.prediction.site_scores)
            groups = {"the rest": palette.UNKNOWN, "best tenth by score": palette.SERIES[2]}
            codes = (scores >= np.quantile(scores, 0.9)) * 1
        self.points.data = {
            "x": self._places[:, 0],
            "y": self._places[:, 1],
            "name": state.labels.tolist(),
            "colour": np.array(list(groups.values()))[codes].tolist(),
        }
        key = (joined(coloured(colour, "●"), muted(f"{name} ")) for name, colour in groups.items())
        self.key.update(text=joined(*key), styles={"font-size": "10px", "text-align": "center"})
