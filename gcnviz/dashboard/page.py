"""What both apps share: the page frame, and how views and slow work meet Panel."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import panel as pn
import param
from bokeh import models

from gcnviz.views.controls_view import StatusView
from gcnviz.views.markup import Html
from gcnviz.views.palette import theme_styles
from gcnviz.views.scene import Scene, viewer_module
from gcnviz.views.store import Store
from gcnviz.views.view import View, row, text

CARD = {
    "background": "var(--gv-card)", "border": "1px solid var(--gv-line)", "border-radius": "8px",
    "padding": "7px 10px", "min-width": "0",
}  # fmt: skip
_WORKERS = ThreadPoolExecutor(4, "gcnviz")  # a class's requests queue here, and bound the memory


class Viewer(pn.custom.AnyWidgetComponent):
    _esm = viewer_module()
    molecule = param.Dict({})
    edges = param.Bytes(b"")
    colours = param.Bytes(b"")
    values = param.Bytes(b"")
    marks = param.Dict({})
    click = param.Dict({})


def panes(view: View[Any], scene_height: int | None = None) -> list[Any]:
    """A Panel object for each part of a view."""
    return [
        _viewer(part, scene_height)
        if isinstance(part, Scene)
        else pn.pane.Bokeh(part, sizing_mode=part.sizing_mode, margin=0)
        for part in view.parts
    ]


def _viewer(scene: Scene, height: int | None) -> Viewer:
    viewer = Viewer(
        **{name: getattr(scene, name) for name in Scene.DRAWN},
        height=height,
        sizing_mode="stretch_width" if height else "stretch_both",
        margin=(2, 0),
    )
    scene.param.watch(
        lambda *events: viewer.param.update(**{e.name: e.new for e in events}), Scene.DRAWN
    )
    viewer.param.watch(lambda event: scene.param.update(click=event.new), "click")
    return viewer


def connect(state: Store) -> None:
    """Send each batch of changes as one, and keep slow work off the server's event loop."""
    document, pn.config.respect_explicit_sizing = pn.state.curdoc, True

    def launch(job: Callable[[], Callable[[], None]]) -> None:
        async def wait() -> None:
            finish = await asyncio.wrap_future(_WORKERS.submit(job))
            if document.session_context:  # the visitor may have left
                pn.state.execute(finish, schedule=True)

        pn.state.execute(wait)

    state.hold, state.launch = lambda: pn.io.hold(document), launch


class _Header(View[Store]):
    def __init__(self, state: Store, subtitle: str, link: tuple[str, str]) -> None:
        self.subtitle, self.link = subtitle, link
        super().__init__(state)

    def build(self) -> list[Any]:
        name = Html(
            f'<b style="font-size:18px">gcnviz</b> <span class=muted>{self.subtitle}</span>'
        )
        link = Html('<a href="{1}" target="_blank">{0}</a>'.format(*self.link))
        dark = self.bind(models.Toggle(label="Dark", align="center"), "active", "dark")
        status = StatusView(self.state).parts[0]
        status.align = "center"
        return [row(text(name, width=250), status, text(link, width=52, align="center"), dark)]


def frame(state: Store, subtitle: str, link: tuple[str, str], body: Any) -> Any:
    header = pn.Row(
        *panes(_Header(state, subtitle, link)), sizing_mode="stretch_width", margin=(4, 2)
    )
    page = pn.Column(header, body, sizing_mode="stretch_both")

    def restyle(*events: Any) -> None:
        page.styles = theme_styles(state.dark) | {
            "background": "var(--gv-page)", "position": "fixed", "inset": "0",
            "padding": "2px 10px 8px",
        }  # fmt: skip

    restyle()
    state.param.watch(restyle, "dark")
    return page


def query() -> dict[str, str]:
    """The URL's query as typed; Panel's own parsing would read the code 1E96 as a number."""
    return {k: v[0].decode(errors="replace") for k, v in pn.state.session_args.items() if v}
