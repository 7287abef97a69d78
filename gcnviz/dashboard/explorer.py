"""The explorer's page."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

import panel as pn

from gcnviz.dashboard.page import CARD, connect, frame, panes, query
from gcnviz.dashboard.settings import FIRST_EXAMPLE, Settings
from gcnviz.dashboard.transfers import export_controls, upload_box
from gcnviz.errors import GcnvizError
from gcnviz.nn.shelf import OFFLINE_DEFAULT, default_model
from gcnviz.views.case import example_case
from gcnviz.views.catalogue import VIEWS, follow_tab
from gcnviz.views.controls_view import ControlsView, TabsView
from gcnviz.views.loading_view import LoadingView
from gcnviz.views.state import State

UNCAPPED = {"max-height": "none"}  # Bokeh stops a layout at its parent's height


def explorer_page(settings: Settings, lessons: str = "") -> Any:
    pn.extension("filedropper")
    asked = query()
    state = State(
        example_case(FIRST_EXAMPLE), settings.first_model(), settings.models, settings.device,
        dark=asked.get("theme") == "dark",
    )  # fmt: skip
    connect(state)

    def card(*objects: Any, flex: str = "none", **options: Any) -> Any:
        return pn.Column(*objects, styles=CARD | UNCAPPED | {"flex": flex}, **options)

    tall = {"sizing_mode": "stretch_height"}
    structure = card(*panes(VIEWS["structure"](state)), flex="5 1 0", **tall)
    matrix, ranked = card(flex="3 1 0", **tall), card(width=292, **tall)
    sequence = card(sizing_mode="stretch_width", min_height=56)
    tabs = card(sizing_mode="stretch_width", min_height=310)
    sidebar = card(width=252, **tall)
    sidebar.styles = sidebar.styles | {"overflow-y": "auto", "gap": "8px"}
    top = pn.Row(
        structure, matrix, ranked, sizing_mode="stretch_width",
        styles={"gap": "8px", "flex": "none", "height": "clamp(380px, 100vh - 450px, 700px)"},
    )  # fmt: skip
    main = pn.Column(
        top, sequence, tabs, sizing_mode="stretch_both",
        styles={"gap": "8px", "overflow-y": "auto", "min-width": "0"},
    )  # fmt: skip

    def add_tab(view: Any) -> Any:
        placed = pn.Column(
            *panes(view, 250), sizing_mode="stretch_width", margin=(5, 0, 0, 0), styles=UNCAPPED
        )
        tabs.append(placed)
        return placed

    def finish() -> None:
        """The structure is drawn first; the rest follows once the page is up."""
        with state.hold():
            loading = LoadingView(state, settings.benchmark)
            source, chains = panes(loading)
            sidebar[:] = [
                source,
                upload_box("Upload a receptor or a whole complex", partial(loading.upload, 0)),
                upload_box("Upload a ligand", partial(loading.upload, 1)),
                chains,
                *panes(ControlsView(state)),
                export_controls(state),
                *panes(VIEWS["notes"](state)),
                upload_box("Optional: a bound reference", loading.upload_reference),
                upload_box("Optional: your own checkpoint", loading.upload_checkpoint),
            ]  # fmt: skip
            for place, name in ((matrix, "matrix"), (ranked, "table"), (sequence, "sequence")):
                place[:] = panes(VIEWS[name](state))
            tabs[:] = panes(TabsView(state))
            follow_tab(state, add_tab, lambda placed, shown: placed.param.update(visible=shown))
        _restore(state, loading, asked)
        _follow_in_url(state)
        if state.model == OFFLINE_DEFAULT and "model" not in asked:
            _fetch_default(state)

    pn.state.onload(finish)
    body = pn.Row(
        sidebar, main, sizing_mode="stretch_both", styles={"gap": "8px", "min-height": "0"}
    )
    return frame(state, "protein interface explorer", ("Lessons" if lessons else "", lessons), body)


def _fetch_default(state: State) -> None:
    def switch(result: tuple[str, tuple[str, ...]]) -> None:
        name, notes = result
        state.update(notices=[f"{note[0].upper()}{note[1:]}." for note in notes])
        if not state.model_chosen and name != state.model:
            state.update(model=name)

    state.run("Fetching the ESM-2 language model (136 MB, once)", default_model, switch, "default")


def _restore(state: State, loading: LoadingView, asked: dict[str, str]) -> None:
    def select() -> None:
        try:
            state.select(asked.get("r"), asked.get("l"))
        except GcnvizError as error:
            state.update(error=str(error))

    if asked.keys() & {"example", "code", "benchmark", "model", "r", "l"}:
        loading.open_address(asked, select)


def _follow_in_url(state: State) -> None:
    location = pn.state.location

    def write(*events: Any) -> None:
        fields = {}
        if state.case.address and not state.busy:  # an upload has no address
            names = dict(zip("rl", state.names(state.selection), strict=True))
            fields = (
                state.case.address | {"model": state.model} | {k: v for k, v in names.items() if v}
            )
        fields |= {"theme": "dark"} if state.dark else {}
        if not state.busy:
            location.search = f"?{urlencode(fields)}" if fields else ""

    state.param.watch(write, ["case", "baseline", "selection", "dark"])
