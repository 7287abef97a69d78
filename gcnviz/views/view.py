"""The base of every view: Bokeh models that follow a state, and rest while hidden."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from bokeh import models

from gcnviz.errors import GcnvizError
from gcnviz.views.markup import joined
from gcnviz.views.plots import restyle
from gcnviz.views.scene import Scene
from gcnviz.views.store import Store

S = TypeVar("S", bound=Store)


@cache
def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def row(*children: Any, **options: Any) -> Any:
    return models.Row(
        children=list(children), **{"sizing_mode": "stretch_width", "spacing": 8} | options
    )


def column(*children: Any, **options: Any) -> Any:
    defaults = {"sizing_mode": "stretch_width", "spacing": 4}
    return models.Column(children=list(children), **defaults | options)


def text(*content: object, **options: Any) -> Any:
    """``$$`` in a chain ID must not turn into mathematics."""
    sizing = {} if "width" in options else {"sizing_mode": "stretch_width"}
    return models.Div(text=joined(*content), disable_math=True, **sizing | options)


class View(Generic[S]):
    """A subclass lays out ``parts`` once, and changes them in place in ``update``.

    A host stacks the parts, each a Bokeh layout or a 3D ``Scene``. No view knows another.
    """

    watches: ClassVar[tuple[str, ...]] = ()

    def __init__(self, state: S) -> None:
        self.state = state
        self.shown = True
        self._missed: set[str] = set()
        self._pending_exports: list[tuple[Any, str]] = []
        self.parts: list[Any] = self.build()
        layouts = [part for part in self.parts if not isinstance(part, Scene)]
        inside = [model for layout in layouts for model in _walk(layout)]
        self.charts = [model for model in inside if isinstance(model, models.Plot)]
        for layout in layouts:  # a notebook gives each part a document, and those share nothing
            sheet = models.InlineStyleSheet(css=asset("widgets.css"))
            for model in _walk(layout):
                if isinstance(model, models.Widget):
                    model.update(stylesheets=[sheet], margin=0)
        for button, name in self._pending_exports:
            arguments = {"plots": self.charts, "name": name}
            button.js_on_click(models.CustomJS(args=arguments, code=asset("svg.js"), module=True))
        self.refresh({"dark", *self.watches})
        state.param.watch(self._changed, list({"dark", *self.watches}), precedence=1)

    def build(self) -> list[Any]:
        raise NotImplementedError

    def update(self, changed: set[str]) -> None:
        """``changed`` names the parameters that differ from the last time."""

    def freeze(self) -> None:
        """For a page with no Python: drop the callbacks, and the buttons that need them."""
        for model in {model for part in self.parts for model in part.references()}:
            if isinstance(model, models.Button) and model._event_callbacks:
                model.visible = False
            model._event_callbacks.clear()
            model._callbacks.clear()

    def show(self, shown: bool) -> None:
        self.shown = shown
        self.refresh(set())

    def _changed(self, *events: Any) -> None:
        self.refresh({event.name for event in events})

    def refresh(self, changed: set[str]) -> None:
        self._missed |= changed
        if self.shown and self._missed:
            changed, self._missed = self._missed, set()
            with self.state.hold():
                for chart in self.charts if "dark" in changed else ():
                    restyle(chart, self.state.dark)
                self.update(changed)

    def act(self, action: Callable[[], object]) -> None:
        """Carry out what the user asked for, or show why not."""
        try:
            self.state.update(error="")
            action()
        except GcnvizError as error:
            self.state.update(error=str(error))

    def button(self, label: str, action: Callable[[], object], **options: Any) -> Any:
        widget = models.Button(label=label, **options)
        widget.on_click(lambda: self.act(action))
        return widget

    def svg_button(self, name: str) -> Any:
        widget = models.Button(label="SVG", css_classes=["small"])
        self._pending_exports.append((widget, name))
        return widget

    def on(self, widget: Any, attribute: str, action: Callable[[Any], object]) -> Any:
        widget.on_change(attribute, lambda attribute, old, new: action(new))
        return widget

    def bind(self, widget: Any, attribute: str, name: str, options: Sequence[Any] = ()) -> Any:
        """Keep a widget and a state parameter equal; with ``options``, by position in those."""

        def to_widget(*events: Any) -> None:
            value = getattr(self.state, name)
            setattr(widget, attribute, options.index(value) if options else value)

        def to_state(value: Any) -> None:
            if value is not None:
                value = options[value] if options else type(getattr(self.state, name))(value)
                if value != getattr(self.state, name):
                    self.state.update(**{name: value})

        to_widget()
        self.state.param.watch(to_widget, name, precedence=2)
        return self.on(widget, attribute, to_state)


def _walk(layout: Any) -> list[Any]:
    children = [c[0] if isinstance(c, tuple) else c for c in getattr(layout, "children", [])]
    return [layout, *(model for child in children for model in _walk(child))]
