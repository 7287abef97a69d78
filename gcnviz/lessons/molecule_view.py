"""Lesson two: type a molecule, and watch a small network classify it."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from bokeh import models
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from gcnviz.errors import GcnvizError
from gcnviz.lessons.molecule_network import NAMES, MoleculePrediction, predict_molecule
from gcnviz.storage import shipped
from gcnviz.views import palette, plots
from gcnviz.views.markup import Html, heading, joined, muted, table, tag
from gcnviz.views.store import Store
from gcnviz.views.view import View, column, row, text

EXAMPLES = {
    "diazepam": "CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21",
    "caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "dopamine": "NCCc1ccc(O)c(O)c1",
    "amoxicillin": "CC1(C)SC2C(NC(=O)C(N)c3ccc(O)cc3)C(=O)N2C1C(=O)O",
}


def _recorded() -> Html:
    runs = (
        pd.read_csv(shipped("models") / "molecules" / "sweep.csv")
        .groupby(["operator", "split"])
        .test
    )
    mean, spread = runs.mean(), runs.std()
    rows = [
        [name, *(f"{mean[name, s]:.3f} ± {spread[name, s]:.3f}" for s in ("scaffold", "random"))]
        for name in NAMES
    ]
    sentence = "Three seeds. New scaffolds are much harder than a random tenth."
    return joined(
        tag("p", heading("Test ROC AUC on BBBP", sentence)), table(["", "scaffold", "random"], rows)
    )


def _drawing(structure: Any, dark: bool) -> Html:
    drawer = rdMolDraw2D.MolDraw2DSVG(340, 250)
    if dark:
        rdMolDraw2D.SetDarkMode(drawer)
    drawer.drawOptions().clearBackground = False
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, structure)
    drawer.FinishDrawing()
    data = base64.b64encode(drawer.GetDrawingText().encode()).decode()
    return Html(
        f'<img alt="the molecule" style="max-width:100%" src="data:image/svg+xml;base64,{data}">'
    )


class MoleculeLesson(View[Store]):
    def build(self) -> list[Any]:
        self.smiles = models.TextInput(
            title="SMILES", value=EXAMPLES["diazepam"], sizing_mode="stretch_width"
        )
        self.aggregation = models.RadioButtonGroup(labels=NAMES, active=0, align="end")
        self.layer = models.Slider(title="Layer", start=0, end=3, value=1, width=160, align="end")
        for widget, attribute in (
            (self.smiles, "value"),
            (self.aggregation, "active"),
            (self.layer, "value"),
        ):
            self.on(widget, attribute, lambda value: self.refresh({"molecule"}))
        self.verdict, self.drawing = text(), text(width=340)
        self.atoms, self.bonds = (
            plots.source("x", "y", "name", "influence"),
            plots.source("xs", "ys"),
        )
        chart = plots.plot(
            "Its graph, coloured by each atom's influence (log-odds)", height=280,
            match_aspect=True, x_axis_type=None, y_axis_type=None,
        )  # fmt: skip
        chart.x_range.range_padding = chart.y_range.range_padding = 0.25
        # Light in both themes, to carry the atoms' names.
        self.mapper = models.LinearColorMapper(palette.heat(False, signed=True), low=-1, high=1)
        chart.multi_line("xs", "ys", source=self.bonds, color=palette.UNKNOWN, line_width=2)
        dots = chart.scatter(
            "x", "y", size=23, source=self.atoms, line_color=palette.UNKNOWN, fill_alpha=1,
            fill_color={"field": "influence", "transform": self.mapper},
        )  # fmt: skip
        chart.text(
            "x", "y", "name", source=self.atoms, text_font_size="9px", text_align="center",
            text_baseline="middle", text_color="#111",
        )  # fmt: skip
        plots.hover(chart, dots, ("", "@name: @influence{+0.00}"))
        plots.colour_bar(chart, self.mapper)
        self.heat = plots.HeatMap("Activations", "channel", height=320)
        examples = [
            self.button(name, lambda s=smiles: self.smiles.update(value=s), align="end")  # type: ignore[misc]
            for name, smiles in EXAMPLES.items()
        ]
        sentence = (
            "Atoms are nodes and bonds are edges; a read-out turns all the atoms into one answer. "
            "This is a teaching model, trained on about 1,600 molecules: decide nothing with it."
        )
        return [
            column(
                text(heading("Does it cross the blood-brain barrier?", sentence)),
                row(self.smiles, *examples),
                row(self.aggregation, self.layer, self.verdict, spacing=16),
                row(self.drawing, chart),
                row(self.heat.chart, text(_recorded(), width=340), spacing=24),
                spacing=12,
            )
        ]

    def update(self, changed: set[str]) -> None:
        try:
            result = predict_molecule(self.smiles.value, NAMES[self.aggregation.active])
        except GcnvizError as error:
            self.verdict.text = tag("span", error, kind="alarm")
            return
        labels, layer = result.molecule.labels, int(self.layer.value)
        chance = tag("h3", f"Probability of crossing: {result.probability:.2f}")
        self.verdict.update(text=joined(chance, muted(f"{len(labels)} atoms")), align="end")
        self.drawing.text = _drawing(result.molecule.structure, self.state.dark)
        ticks = plots.thinned(labels, 26)
        self.heat.show(result.activations[layer], ticks, self.state.dark)
        self.heat.chart.title.text = f"Activations of layer {layer}" if layer else "Input features"
        self._draw_graph(result)

    def _draw_graph(self, result: MoleculePrediction) -> None:
        flat = Chem.Mol(result.molecule.structure)
        rdDepictor.Compute2DCoords(flat)
        x, y, _ = flat.GetConformer().GetPositions().T
        ends = [[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] for bond in flat.GetBonds()]
        self.bonds.data = {"xs": [x[pair] for pair in ends], "ys": [y[pair] for pair in ends]}
        self.atoms.data = {
            "x": x,
            "y": y,
            "name": result.molecule.labels,
            "influence": result.influence,
        }
        limit = 1.4 * float(np.abs(result.influence).max()) or 1.0  # keeps the labels legible
        self.mapper.update(low=-limit, high=limit)
