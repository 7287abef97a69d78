"""The explorer as a notebook widget."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets
import traitlets

from gcnviz.analysis.prediction import Prediction, predict
from gcnviz.errors import GcnvizError
from gcnviz.export.request import Request
from gcnviz.nn.library import ModelLike, load_model
from gcnviz.storage import PathLike
from gcnviz.structure.examples import example
from gcnviz.structure.protein import Chains
from gcnviz.structure.read import Source, read_protein
from gcnviz.views.case import Case
from gcnviz.views.catalogue import VIEWS, follow_tab
from gcnviz.views.controls_view import StatusView, TabsView
from gcnviz.views.formats import export_files, write_files
from gcnviz.views.state import State, own_name
from gcnviz.widgets.host import Themed, box


class Explorer(Themed):
    """``selection`` is (receptor residue, ligand residue) by name, with None for either.

    Read it, set it or ``observe`` it. ``state`` holds everything else that the views share.
    """

    selection = traitlets.Tuple(default_value=(None, None))

    def __init__(self, state: State, views: Sequence[str] | None = None) -> None:
        if unknown := [name for name in views or () if name not in VIEWS]:
            raise GcnvizError(f"there is no view {unknown[0]!r}; choose from {', '.join(VIEWS)}")
        self.state = state
        chosen = [box(VIEWS[name](state)) for name in views] if views else self._everything()
        super().__init__(state, [*chosen, box(StatusView(state))])
        self._follow()
        state.param.watch(self._follow, ["selection", "case"])

    def _everything(self) -> list[Any]:
        state, tabs = self.state, ipywidgets.VBox()

        def add(view: Any) -> Any:
            tabs.children += (box(view, 310),)
            return tabs.children[-1]

        def reveal(placed: Any, shown: bool) -> None:
            placed.layout.display = None if shown else "none"

        follow_tab(state, add, reveal)
        shares = {"structure": "5 1 340px", "matrix": "3 1 220px", "table": "1 1 275px"}
        top = [box(VIEWS[name](state), flex=flex) for name, flex in shares.items()]
        return [
            box(VIEWS["controls"](state)),
            ipywidgets.HBox(top, layout={"flex_flow": "row wrap", "grid_gap": "10px"}),
            box(VIEWS["sequence"](state)),
            box(TabsView(state)),
            tabs,
            box(VIEWS["notes"](state)),
        ]

    def _follow(self, *events: Any) -> None:
        self._following = True
        try:
            self.selection = self.state.names(self.state.selection)
        finally:
            self._following = False

    @traitlets.validate("selection")
    def _select(self, proposal: Any) -> tuple[str | None, ...]:
        if not self._following:
            self.state.select(*proposal.value)
        return self.state.names(self.state.selection)

    @property
    def prediction(self) -> Prediction:
        """The prediction on display, with any what-if masks applied."""
        found: Prediction = self.state.prediction
        return found

    def view(self, *names: str) -> Explorer:
        """A new widget with only these views, linked to this one."""
        return Explorer(self.state, names)

    def save(self, format: str, folder: PathLike = ".") -> list[Path]:
        """As ``gcnviz.save``, with the pairs that are drawn and those picked in the table."""
        state = self.state
        files = export_files(Request(self.prediction, state.top, state.picked), format, state.case)
        return write_files({Path(folder, k): v for k, v in files.items()}, self.prediction)


def explore(
    receptor: Source | Prediction | None = None,
    ligand: Source | None = None,
    model: ModelLike = None,
    device: str = "auto",
    *,
    receptor_chains: Chains = None,
    ligand_chains: Chains = None,
    reference: Source | None = None,
    views: str | Sequence[str] | None = None,
    models: Sequence[ModelLike] = (),
    dark: bool = False,
) -> Explorer:
    """The explorer for what ``predict`` takes, for a ``Prediction``, or else for an example.

    ``reference`` is a bound complex to take true contacts from. ``views`` names the views to
    show, and ``models`` adds your own checkpoints to those on offer.
    """
    if receptor is None and ligand is None:
        receptor, ligand = example()
    prediction = receptor
    if not isinstance(prediction, Prediction):
        chains = {"receptor_chains": receptor_chains, "ligand_chains": ligand_chains}
        prediction = predict(receptor, ligand, model, device, **chains)
    case = Case.of(*prediction.partners, None if reference is None else read_protein(reference))
    own = {own_name(m.name): m for m in (load_model(given, device) for given in models)}
    state = State(case, prediction.model, own, device, prediction, dark=dark)
    state.notices = list(prediction.notes)
    return Explorer(state, [views] if isinstance(views, str) else views)
