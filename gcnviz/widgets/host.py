"""How a view's parts become notebook widgets."""

import json
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from bokeh.core.json_encoder import serialize_json
from bokeh.document import Document
from bokeh.protocol import Protocol
from bokeh.resources import Resources

from gcnviz.views.palette import theme_styles
from gcnviz.views.scene import Scene, viewer_module
from gcnviz.views.store import Store
from gcnviz.views.view import View


class BokehPart(anywidget.AnyWidget):
    """A Bokeh layout.

    The browser asks for the document when it draws, and for BokehJS if the page lacks it. So a
    widget shows its present state however late it appears, works offline, and adds nothing to
    the saved notebook. (jupyter_bokeh draws the state at creation, and misses later changes.)
    """

    _esm = Path(__file__).with_name("bokeh_part.js").read_text("utf-8")

    def __init__(self, root: Any, **options: Any) -> None:
        super().__init__(**options)
        self.document, self._seen = Document(), False
        self.document.add_root(root)
        self.document.on_change_dispatch_to(self)
        self.on_msg(self._received)

    def _document_patched(self, event: Any) -> None:
        if self._seen:
            message = Protocol().create("PATCH-DOC", [event])
            ids = [buffer.id for buffer in message.buffers]
            content = {"patch": message.content_json, "buffers": ids, "from": event.setter}
            self.send(content, [buffer.to_bytes() for buffer in message.buffers])

    def _received(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if "patch" in message:
            self.document.apply_json_patch(json.loads(message["patch"]), setter=message["id"])
            return
        if message["ask"] == "library":
            parts = ["bokeh", "bokeh-widgets", "bokeh-tables"]
            text = ";\n".join(Resources("inline", components=parts).js_raw)
        else:
            text, self._seen = serialize_json(self.document.to_json(deferred=False)), True
        self.send({"id": message["id"], "answer": message["ask"], "text": text})


class Viewer(anywidget.AnyWidget):
    """A 3D scene."""

    _esm = viewer_module()
    molecule = traitlets.Dict().tag(sync=True)
    edges = traitlets.Bytes().tag(sync=True)
    colours = traitlets.Bytes().tag(sync=True)
    values = traitlets.Bytes().tag(sync=True)
    marks = traitlets.Dict().tag(sync=True)
    click = traitlets.Dict().tag(sync=True)

    def __init__(self, scene: Scene, **options: Any) -> None:
        super().__init__(**{name: getattr(scene, name) for name in Scene.DRAWN}, **options)
        scene.param.watch(self._follow, Scene.DRAWN)
        self.observe(lambda change: scene.param.update(click=change.new), "click")

    def _follow(self, *events: Any) -> None:
        with self.hold_sync():
            for event in events:
                setattr(self, event.name, event.new)


def box(view: View[Any], height: int = 400, **layout: Any) -> ipywidgets.VBox:
    """A view's parts, stacked. ``height`` is for those that take whatever room they get."""
    parts: list[Any] = []
    for part in view.parts:
        if isinstance(part, Scene):
            parts.append(Viewer(part, layout={"height": f"{height - 60}px"}))
        else:
            stretches = part.sizing_mode == "stretch_both"
            parts.append(BokehPart(part, layout={"height": f"{height}px" if stretches else "auto"}))
    return ipywidgets.VBox(parts, layout={"min_width": "0", "overflow": "visible", **layout})


class Themed(ipywidgets.VBox):
    """A container that gives the widgets inside it the state's colours."""

    def __init__(self, state: Store, children: list[Any]) -> None:
        rules = "".join(
            f".gcnviz-{dark} {{ background: var(--gv-card); padding: 8px; gap: 8px;"
            f"{''.join(f'{name}: {value};' for name, value in theme_styles(dark).items())} }}"
            for dark in (False, True)
        )
        sheet = ipywidgets.HTML(f"<style>{rules}</style>", layout={"display": "none"})
        super().__init__([sheet, *children])

        def restyle(*events: Any) -> None:
            self.remove_class(f"gcnviz-{not state.dark}").add_class(f"gcnviz-{state.dark}")

        restyle()
        state.param.watch(restyle, "dark")
