"""The explorer's views by name, for hosts to arrange."""

from collections.abc import Callable
from typing import Any

from gcnviz.views.accuracy_view import AccuracyView
from gcnviz.views.activations_view import ActivationsView
from gcnviz.views.compare_view import CompareView
from gcnviz.views.controls_view import ControlsView, NotesView
from gcnviz.views.convolution_view import ConvolutionView
from gcnviz.views.field_view import FieldView
from gcnviz.views.matrix_view import MatrixView
from gcnviz.views.sequence_view import SequenceView
from gcnviz.views.state import State
from gcnviz.views.structure_view import StructureView
from gcnviz.views.table_view import TableView
from gcnviz.views.view import View

VIEWS: dict[str, Callable[[State], View[State]]] = {
    "structure": StructureView,
    "matrix": MatrixView,
    "table": TableView,
    "sequence": SequenceView,
    "controls": lambda state: ControlsView(state, across=True),
    "notes": NotesView,
    "receptive field": FieldView,
    "convolution": ConvolutionView,
    "activations": ActivationsView,
    "compare": CompareView,
    "accuracy": AccuracyView,
}


def follow_tab(
    state: State, add: Callable[[View[State]], Any], reveal: Callable[[Any, bool], None]
) -> None:
    """Build each tab's view when it is first opened, and let it rest while another is open.

    ``add`` places a new view in the host, and ``reveal`` shows or hides what ``add`` returned.
    """
    opened: dict[str, tuple[View[State], Any]] = {}

    def switch(*events: Any) -> None:
        if state.tab not in opened:
            view = VIEWS[state.tab.lower()](state)
            opened[state.tab] = view, add(view)
        for tab, (view, placed) in opened.items():
            view.show(tab == state.tab)
            reveal(placed, tab == state.tab)

    switch()
    state.param.watch(switch, "tab")
