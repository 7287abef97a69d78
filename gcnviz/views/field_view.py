"""The exact receptive field of the focus, and beside it the effective one."""

from typing import Any

import networkx as nx
import numpy as np

from gcnviz.analysis.receptive_field import dependencies, feature_reach, live_neighbours
from gcnviz.structure.partners import SIDES
from gcnviz.views import palette, plots
from gcnviz.views.colouring import fields
from gcnviz.views.markup import coloured, heading, joined, muted, table, tag
from gcnviz.views.state import NOTHING, State
from gcnviz.views.view import View, column, row, text

BARS = 10


def focus_name(state: State) -> str:
    name = " × ".join(filter(None, state.names(state.focus)))
    return f"{name} (the best pair)" if state.selection == NOTHING else name


def field_layout(hops: np.ndarray, neighbours: np.ndarray, centres: np.ndarray) -> dict[str, Any]:
    """A ring for each hop, in the order of a flat projection; and one edge inwards a residue."""
    members = np.flatnonzero(hops >= 0)
    offsets = centres[members] - centres[members[hops[members].argmin()]]
    flat = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, 1:]
    members = members[np.argsort(np.arctan2(*flat.T))]
    rings = [members[hops[members] == hop].tolist() for hop in np.unique(hops[members])]
    spots = nx.shell_layout(members.tolist(), rings, rotate=0)
    points = np.zeros((len(hops), 2))
    points[members] = [spots[node] for node in members.tolist()]
    points /= max(np.abs(points).max(), 1e-9)
    inner, slots = np.nonzero(
        (neighbours[members] >= 0) & (hops[neighbours[members]] == hops[members, None] + 1)
    )
    inner, outer = members[inner], neighbours[members[inner], slots]
    order = np.argsort(np.linalg.norm(points[inner] - points[outer], axis=1))
    shortest = order[np.unique(outer[order], return_index=True)[1]]
    return {"members": members, "points": points, "edges": (inner[shortest], outer[shortest])}


class FieldView(View[State]):
    watches = ("prediction", "selection", "layer")

    def build(self) -> list[Any]:
        state = self.state
        self.caption, self.sizes, self.reach = text(), text(), text()
        self.nodes = plots.source("x", "y", "colour", "size", "name", "hop", "index")
        self.edges = plots.source("x0", "y0", "x1", "y1")
        self.chart = chart = plots.plot(
            "Exact field", x_axis_type=None, y_axis_type=None, width=330, sizing_mode="fixed",
            x_range=(-2.2, 2.2), y_range=(-1.32, 1.32),
        )  # fmt: skip
        chart.segment(*self.edges.data, source=self.edges, color=palette.UNKNOWN, alpha=0.35)
        dots = chart.scatter("x", "y", size="size", color="colour", source=self.nodes)
        plots.hover(chart, dots, ("", "@name, hop @hop"))
        plots.on_pick(chart, dots, lambda k: state.select_residue(int(self.nodes.data["index"][k])))
        self.residues = plots.Bars("Residues that move it", "log-odds")
        self.features = plots.Bars("Features that move it", "log-odds")
        self.features.chart.styles = {"flex": "1.5 0 0"}  # its names are long
        plots.on_pick(
            self.residues.chart,
            self.residues.renderer,
            lambda k: state.select_residue(self._best[k]),
        )
        paint = [
            self.button(label, lambda key=key: state.update(colour_by=key), css_classes=["small"])  # type: ignore[misc]
            for key, label in (("hops", "Hops in 3D"), ("influence", "Influence in 3D"))
        ]
        facts = column(self.sizes, self.reach, width=215, sizing_mode=None)
        return [
            column(
                row(self.caption, *paint, self.svg_button("receptive-field"), spacing=4),
                row(chart, facts, self.residues.chart, self.features.chart),
            )
        ]

    def update(self, changed: set[str]) -> None:
        state, prediction = self.state, self.state.prediction
        self.caption.text = heading(
            focus_name(state),
            "Which residues can reach it through the graph, and which do move it.",
        )
        found = state.influence()
        effect = np.r_[found.by_residue(0), found.by_residue(1)]
        self._draw_graph(np.abs(effect))
        self._best = [k for k in np.argsort(-np.abs(effect))[:BARS].tolist() if effect[k]]
        sides = [int(k >= len(prediction.receptor)) for k in self._best]
        self.residues.show(
            state.labels[self._best].tolist(), effect[self._best].tolist(),
            [palette.PARTNERS[side] for side in sides],
        )  # fmt: skip
        strongest = sorted(found.by_feature().items(), key=lambda item: -abs(item[1]))[:BARS]
        self.features.show(*zip(*strongest, strict=True))
        self._write_sizes()
        if "prediction" in changed:
            by_reach: dict[str, list[str]] = {}
            for name, reach in feature_reach(prediction).items():
                by_reach.setdefault(reach, []).append(name)
            listed = "; ".join(f"{', '.join(v)} ({reach})" for reach, v in by_reach.items())
            listed = listed.replace(" Å", "\N{NO-BREAK SPACE}Å")
            self.reach.text = tag("small", muted(f"Input features see further: {listed}."))

    def _write_sizes(self) -> None:
        state, prediction = self.state, self.state.prediction
        rows = []
        for layer in range(1, len(prediction.model.network.layers) + 1):
            cells = [f"Layer {layer}"] + [
                f"{len(dependencies(prediction, side, residue, layer)[0])} of "
                f"{len(prediction.partners[side])}"
                for side, residue in state.focused()
            ]
            rows.append([tag("b", cell) for cell in cells] if layer == state.layer else cells)
        head = [coloured(palette.PARTNERS[side], SIDES[side]) for side, _ in state.focused()]
        hops = range(int(max(self.nodes.data["hop"], default=0)) + 1)
        key = [coloured(_hop_colour(hop), f"● {hop} ") for hop in hops]
        self.sizes.text = joined(
            table(["Residues", *head], rows),
            tag("small", muted("Hop "), *key, muted("size: influence")),
        )

    def _draw_graph(self, effect: np.ndarray) -> None:
        state, prediction = self.state, self.state.prediction
        focused, hops, nodes, edges = state.focused(), fields(state), [], []
        counts = " and ".join(f"{(hops[s] >= 0).sum()} of {len(hops[s])}" for s, _ in focused)
        for k, (side, residue) in enumerate(focused):
            hops[side][residue] = 0  # drawn even where the layer does not read the residue itself
            neighbours = live_neighbours(prediction.encodings[side].neighbourhood)
            layout = field_layout(hops[side], neighbours, prediction.partners[side].centres)
            members, (inner, outer) = layout["members"], layout["edges"]
            points = (
                layout["points"] * 1.22
                if len(focused) == 1
                else layout["points"] + [2.2 * k - 1.1, 0]
            )
            index = members + side * len(prediction.receptor)
            nodes.append(np.c_[points[members], hops[side][members], index])
            edges.append(np.c_[points[inner], points[outer]])
        x, y, hop, index = np.concatenate(nodes).T
        hop, index = hop.astype(int), index.astype(int)
        self.nodes.data = {
            "x": x, "y": y, "hop": hop, "index": index, "name": state.labels[index].tolist(),
            "colour": [_hop_colour(h) for h in hop.tolist()],
            "size": 3.5 + 11 * np.sqrt(effect[index] / max(effect.max(), 1e-12)),
        }  # fmt: skip
        self.edges.data = dict(zip(("x0", "y0", "x1", "y1"), np.concatenate(edges).T, strict=True))
        self.chart.title.text = f"Layer {state.layer} sees {counts} residues"


def _hop_colour(hop: int) -> str:
    return palette.HOPS[min(hop, len(palette.HOPS) - 1)]
