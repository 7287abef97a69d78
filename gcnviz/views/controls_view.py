"""The choices that all views share, and the notes on what is shown."""

from typing import Any

from bokeh import models

from gcnviz.views.colouring import SCHEMES
from gcnviz.views.markup import Html, joined, muted, tag
from gcnviz.views.state import TABS, State
from gcnviz.views.store import Store
from gcnviz.views.view import View, column, row, text


class ControlsView(View[State]):
    watches = ("models", "baseline")

    def __init__(self, state: State, across: bool = False) -> None:
        self.arrange = row if across else column
        super().__init__(state)

    def build(self) -> list[Any]:
        wide = {"sizing_mode": "stretch_width"}
        self.model = self.bind(models.Select(title="Model", **wide), "value", "model")
        self.layer = models.Slider(title="Layer", start=0, end=1, value=0, **wide)
        self.colour = self.bind(models.Select(title="Colour by", **wide), "value", "colour_by")
        self.bind(self.layer, "value", "layer")
        return [self.arrange(self.model, self.colour, self.layer, spacing=8)]

    def update(self, changed: set[str]) -> None:
        state = self.state
        features = state.baseline.encodings[0].graph.feature_names
        self.model.options = list(state.models)
        self.layer.end = len(state.baseline.model.network.layers)
        self.colour.options = {
            "Results": [(key, label) for key, (label, _) in SCHEMES.items()],
            "Input features": [(name, name) for name in features],
        }
        if state.colour_by not in (*SCHEMES, *features):
            state.update(colour_by="score")


class NotesView(View[State]):
    watches = ("case", "prediction", "notes", "picked")

    def build(self) -> list[Any]:
        self.body = text()
        return [self.body]

    def update(self, changed: set[str]) -> None:
        state, prediction = self.state, self.state.prediction
        sizes = " × ".join(f"{len(p):,} ({', '.join(p.chains)})" for p in prediction.partners)
        notes = [f"{sizes} residues, scored by {prediction.model.name} on {prediction.device}."]
        if state.masks:
            notes.append(f"What-if: {len(state.masks)} masked, in every view and export.")
        if state.picked:
            notes.append(f"{len(state.picked)} picked as hard restraints for export.")
        lines = (tag("p", muted(note)) for note in notes + state.notes)
        self.body.text = joined(tag("p", tag("b", state.case.title)), *lines)


class StatusView(View[Store]):
    watches = ("busy", "error", "notices")

    def build(self) -> list[Any]:
        self.body = text(css_classes=["status"])
        return [self.body]

    def update(self, changed: set[str]) -> None:
        busy, error = self.state.busy, self.state.error
        progress = Html('<progress style="width:90px"></progress> ')
        self.body.text = joined(
            tag("span", error[:1].upper() + error[1:], " ", kind="alarm") if error else "",
            joined(progress, muted(busy, "…")) if busy else "",
            "" if busy or error else " ".join(self.state.notices),
        )


class TabsView(View[State]):
    def build(self) -> list[Any]:
        tabs = models.RadioButtonGroup(labels=list(TABS), css_classes=["tabs"])
        return [self.bind(tabs, "active", "tab", TABS)]
