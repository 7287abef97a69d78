"""The ranked pairs, and a box to find a residue by name."""

from typing import Any

import numpy as np
from bokeh import models

from gcnviz.errors import GcnvizError
from gcnviz.structure.partners import SIDES
from gcnviz.views import palette, plots
from gcnviz.views.markup import heading
from gcnviz.views.state import NOTHING, State
from gcnviz.views.view import View, column, row, text

ROWS = 200
# Bokeh 3.9 leaves the old rows on screen when the new data is equally long, and stays scrolled.
_REDRAW = """
table.view.change.emit()
setTimeout(() => {
  if (!table.source.selected.indices.length) Bokeh.index.find_one(table)?.grid?.scrollRowToTop(0)
})
"""


class TableView(View[State]):
    watches = ("case", "prediction", "selection", "picked")

    def build(self) -> list[Any]:
        self.source = plots.source("rank", "receptor", "ligand", "score", "truth", "colour")
        self.digits = models.NumberFormatter()
        truth = models.StringFormatter(text_color={"field": "colour"})
        columns = [
            models.TableColumn(field="rank", title="#", width=32),
            models.TableColumn(field="receptor", title="Receptor", width=80),
            models.TableColumn(field="ligand", title="Ligand", width=78),
            models.TableColumn(field="score", title="Score", width=66, formatter=self.digits),
            models.TableColumn(field="truth", title="True", width=38, formatter=truth),
        ]
        self.table = models.DataTable(
            source=self.source, columns=columns, index_position=None, row_height=22,
            sizing_mode="stretch_both", reorderable=False, min_height=120,
        )  # fmt: skip
        self.source.js_on_change("data", models.CustomJS(args={"table": self.table}, code=_REDRAW))
        self.source.selected.on_change("indices", self._row_clicked)
        search = models.TextInput(placeholder="Find: A:TYR54", sizing_mode="stretch_width")
        self.on(search, "value", lambda name: self.act(lambda: self.find(name)))
        self.pick = self.button("Pick", self._toggle_pick)
        return [
            column(
                text(heading("Ranked pairs", "The likeliest contacts.")),
                self.table,
                row(search, self.pick, self.button("Clear", self.state.select), spacing=4),
                sizing_mode="stretch_both",
            )
        ]

    def update(self, changed: set[str]) -> None:
        state, prediction = self.state, self.state.prediction
        if changed & {"case", "prediction"}:
            self.pairs = prediction.top_pairs(ROWS)
            truth = state.case.truth(self.pairs)
            marks = np.full(len(self.pairs), 2) if truth is None else truth * 1
            receptor, ligand, scores = zip(*prediction.named_pairs(ROWS), strict=True)
            self.digits.format = "0.0000" if scores[0] >= 0.01 else "0.000000"
            self.source.data = {
                "rank": np.arange(1, len(self.pairs) + 1),
                "receptor": list(receptor),
                "ligand": list(ligand),
                "score": np.array(scores),
                "truth": np.array(["✗", "✓", "?"])[marks].tolist(),
                "colour": np.array([palette.FALSE, palette.TRUE, palette.UNKNOWN])[marks].tolist(),
            }
        self.source.selected.indices = self._selected_rows()
        label = "Unpick" if state.selection in state.picked else "Pick"
        self.pick.update(label=label, disabled=None in state.selection)

    def _selected_rows(self) -> list[int]:
        if self.state.selection == NOTHING:
            return []
        matches = [self.pairs[:, side] == index for side, index in self.state.focused()]
        return np.flatnonzero(np.all(matches, axis=0)).tolist()

    def _row_clicked(self, attribute: str, old: Any, new: list[int]) -> None:
        if new and sorted(new) != self._selected_rows():
            self.state.select(*self.pairs[new[-1]].tolist())

    def _toggle_pick(self) -> None:
        self.state.update(picked=tuple(sorted({*self.state.picked} ^ {self.state.selection})))

    def find(self, query: str) -> None:
        """``A:TYR54``, ``54`` or ``Y54``, with ``receptor`` or ``ligand`` in front if need be."""
        first, _, rest = query.strip().partition(" ")
        sides = [SIDES.index(first.lower())] if first.lower() in SIDES else [0, 1]
        name, partners = rest if len(sides) == 1 else query.strip(), self.state.prediction.partners
        hits = [(side, index) for side in sides for index in partners[side].find(name)]
        if len(hits) == 1:
            self.state.select(**{SIDES[hits[0][0]]: hits[0][1]})
        elif hits:
            options = ", ".join(f"{SIDES[side]} {partners[side].labels[k]}" for side, k in hits[:5])
            raise GcnvizError(f"{name} could be any of {options}")
        elif name:
            raise GcnvizError(f"there is no residue {name[:40]}")
