"""One layer at one residue, step by step, and what happens if part of the graph is masked."""

from typing import Any

import numpy as np
from bokeh import models

from gcnviz.analysis.convolution import ConvolutionStep, convolution_step
from gcnviz.structure.partners import SIDES
from gcnviz.views import palette, plots
from gcnviz.views.markup import Html, coloured, equation, heading, joined, muted, table, tag
from gcnviz.views.state import State
from gcnviz.views.view import View, column, row, text


def sum_table(step: ConvolutionStep, channel: int) -> Html:
    rows: list[list[object]] = [
        [coloured(palette.TERMS[name], name), f"{values[channel]:+.3f}"]
        for name, values in step.terms.items()
    ]
    rectified = np.array_equal(step.output, np.maximum(step.total, 0))
    rows.append(["sum", f"{step.total[channel]:+.3f}"])
    rows.append(
        [
            tag("b", "after ReLU" if rectified else "output"),
            tag("b", f"{step.output[channel]:+.3f}"),
        ]
    )
    return table([], rows)


class Shares:
    """What each neighbour and its edge add to one channel."""

    def __init__(self, title: str, **options: Any) -> None:
        self.chart = plots.plot(title, x_range=(-1, 20), **options)
        self.source = plots.source("x", "value", "name", "colour")
        self.bars = self.chart.vbar("x", 0.42, "value", color="colour", source=self.source)
        self.chart.xaxis[0].update(
            major_label_orientation="vertical", major_label_text_font_size="9px"
        )
        plots.hover(self.chart, self.bars, ("", "@name: @value{+0.000}"))

    def show(self, step: ConvolutionStep, channel: int, names: list[str]) -> None:
        kinds = list(step.shares)
        shifts = [0.42 * (n - (len(kinds) - 1) / 2) for n in range(len(kinds))]
        self.source.data = {
            "x": [k + shift for shift in shifts for k in range(len(names))],
            "value": [float(v) for kind in kinds for v in step.shares[kind][:, channel]],
            "name": [f"{name} ({kind})" for kind in kinds for name in names],
            "colour": [palette.TERMS[kind] for kind in kinds for _ in names],
        }  # fmt: skip
        self.chart.x_range.update(start=-0.7, end=max(len(names), 1) - 0.3)
        plots.name_ticks(self.chart.xaxis[0], plots.thinned(names, 26))


def channel_spinner(view: View[State]) -> Any:
    return view.bind(models.Spinner(low=0, step=1, width=70, mode="int"), "value", "channel")


class ConvolutionView(View[State]):
    watches = ("prediction", "selection", "layer", "channel")

    def build(self) -> list[Any]:
        state = self.state
        self.caption, self.equation, self.outcome = text(), text(), text()
        self.numbers = text(width=150)
        self.side = models.RadioButtonGroup(labels=[side.title() for side in SIDES], active=0)
        self.on(self.side, "active", lambda side: self.refresh({"side"}))
        self.inputs = plots.HeatMap("1. Inputs, nearest first", "input channel", height=185)
        self.shares = Shares("2. Each neighbour's share", height=185)
        self.terms = plots.HeatMap("3. Terms, sum and output", "channel", height=185)
        self.terms.chart.on_event("tap", lambda e: state.update(channel=max(round(e.x), 0)))
        self.neighbour = models.Select(width=115)
        self.cut = self.button("Mask edge to", self._mask_edge)
        self.undo = self.button("Undo", state.undo)
        mask = self.button("Mask residue", lambda: state.mask(self._residue))
        channel = [text(muted("Channel"), width=48, align="center"), channel_spinner(self)]
        return [
            column(
                row(self.caption, self.side, *channel, self.svg_button("convolution")),
                self.equation,
                row(self.inputs.chart, self.shares.chart, self.terms.chart, self.numbers),
                row(text(tag("h3", "What if"), width=50, align="center"), mask, self.cut,
                    self.neighbour, self.undo, self.outcome),
            )
        ]  # fmt: skip

    def _mask_edge(self) -> None:
        self.state.mask((*self._residue, int(self.neighbour.value)))

    def update(self, changed: set[str]) -> None:
        state, focused = self.state, self.state.focused()
        self._residue = side, residue = focused[self.side.active if len(focused) == 2 else 0]
        self.side.visible = len(focused) == 2
        layer = max(state.layer, 1)
        step = convolution_step(state.prediction, side, residue, layer)
        channel = min(state.channel, len(step.total) - 1)
        labels = state.prediction.partners[side].labels
        names = [labels[k] for k in step.neighbours]
        sentence = "The numbers that this layer adds up for this residue."
        self.caption.text = heading(f"Layer {layer} at {labels[residue]}", sentence)
        self.equation.text = equation(step.equation)
        rows = plots.thinned([labels[residue], *names], 9)
        self.inputs.show(np.r_[step.own_input[None], step.neighbour_inputs], rows, state.dark)
        self.shares.show(step, channel, names)
        title = f"2. Each neighbour's share of channel {channel}"
        self.shares.chart.title.text = title if names else "2. This layer reads no neighbour here"
        stages = step.terms | {"sum": step.total, "output": step.output}
        self.terms.show(np.array(list(stages.values())), dict(enumerate(stages)), state.dark)
        self.numbers.text = joined(
            tag("small", tag("b", f"4. Channel {channel}")), sum_table(step, channel)
        )
        self.neighbour.options = [(str(k), labels[k]) for k in step.neighbours]
        if names and self.neighbour.value not in dict(self.neighbour.options):
            self.neighbour.value = str(step.neighbours[0])
        self.cut.disabled, self.undo.disabled = not names, not state.masks
        self.outcome.update(text=self._outcome(), align="center")

    def _outcome(self) -> Html:
        state = self.state
        before, now = (state.focus_score(p) for p in (state.baseline, state.prediction))
        kind = "Interface" if None in state.focus else "Contact"
        if not state.masks:
            return muted(f"{kind} probability {before:.4f}. Mask something to see it move.")
        masked = ", ".join(
            "–".join(state.prediction.partners[side].labels[k] for k in rows)
            for side, *rows in state.masks
        )
        return joined(
            f"{kind} probability {before:.4f} → ",
            tag("b", f"{now:.4f}"),
            muted(f" without {masked}"),
        )
