"""The lessons' page."""

from typing import Any

import panel as pn
import param
from bokeh import models

from gcnviz.dashboard.page import CARD, connect, frame, panes, query
from gcnviz.lessons.catalogue import LESSONS
from gcnviz.views.store import Store
from gcnviz.views.view import View


class _Course(Store):
    lesson = param.String(next(iter(LESSONS)))


class _Contents(View[_Course]):
    def build(self) -> list[Any]:
        labels = [f"{number}. {name.capitalize()}" for number, name in enumerate(LESSONS, 1)]
        tabs = models.RadioButtonGroup(labels=labels, css_classes=["tabs"])
        return [self.bind(tabs, "active", "lesson", list(LESSONS))]


def lessons_page(explorer: str = "") -> Any:
    state = _Course(dark=query().get("theme") == "dark")
    connect(state)
    body = pn.Column(
        *panes(_Contents(state)), sizing_mode="stretch_both", styles=CARD | {"overflow-y": "auto"}
    )
    opened: dict[str, Any] = {}

    def switch(*events: Any) -> None:
        if state.lesson not in opened:
            view = LESSONS[state.lesson](state)
            opened[state.lesson] = pn.Column(
                *panes(view), sizing_mode="stretch_width", margin=(10, 4)
            )
            body.append(opened[state.lesson])
        for name, placed in opened.items():
            placed.visible = name == state.lesson

    switch()
    state.param.watch(switch, "lesson")
    return frame(
        state,
        "graph convolution in three lessons",
        ("Explorer" if explorer else "", explorer),
        body,
    )
