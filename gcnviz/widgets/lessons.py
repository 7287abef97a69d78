"""The lessons as notebook widgets."""

from typing import Any

from gcnviz.errors import GcnvizError
from gcnviz.lessons.catalogue import LESSONS
from gcnviz.views.store import Store
from gcnviz.widgets.host import Themed, box


def lesson(name: str = "small graph", dark: bool = False) -> Any:
    """``small graph``, ``molecules`` or ``proteins``. The widget's ``lesson`` is its view."""
    if name not in LESSONS:
        raise GcnvizError(f"there is no lesson {name!r}; choose from {', '.join(LESSONS)}")
    view = LESSONS[name](Store(dark=dark))
    widget = Themed(view.state, [box(view)])
    widget.lesson = view
    return widget
