"""The residue graph of one protein."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gcnviz.errors import GcnvizError
from gcnviz.graph.edges import TOPOLOGIES
from gcnviz.graph.features import FEATURE_SETS, feature_names, node_features
from gcnviz.graph.geometry import check_predictable
from gcnviz.structure.protein import Protein

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False)
class ResidueGraph:
    protein: Protein
    features: str  # a key of FEATURE_SETS
    topology: str  # a key of TOPOLOGIES
    nodes: np.ndarray  # (residues, features)
    neighbours: np.ndarray  # (residues, slots), nearest first, -1 in empty slots
    edges: np.ndarray  # (residues, slots, edge features)

    @property
    def feature_names(self) -> list[str]:
        return feature_names(self.features)

    @property
    def degrees(self) -> np.ndarray:
        return (self.neighbours >= 0).sum(axis=1)

    def edge_list(self) -> np.ndarray:
        """(edges, 2): a residue, then one of its neighbours."""
        rows, slots = np.nonzero(self.neighbours >= 0)
        return np.stack([rows, self.neighbours[rows, slots]], axis=1)

    def to_networkx(self) -> nx.DiGraph:
        """Nodes are row numbers, with each residue's names, position and features as attributes.

        An edge runs from a residue to each neighbour that it reads.
        """
        import networkx as nx

        protein = self.protein
        columns = {
            "label": protein.labels,
            **{name: values.tolist() for name, values in protein.identity().items()},
            **dict(zip("xyz", protein.centres.T.tolist(), strict=True)),
        }
        graph = nx.DiGraph(name=protein.name)
        graph.add_nodes_from(
            (i, {name: column[i] for name, column in columns.items()} | {"features": self.nodes[i]})
            for i in range(len(protein))
        )
        names, present = TOPOLOGIES[self.topology].columns, self.neighbours >= 0
        edges = zip(
            self.edge_list().tolist(),
            np.nonzero(present)[1].tolist(),
            self.edges[present].tolist(),
            strict=True,
        )
        graph.add_edges_from(
            (i, j, dict(zip(names, values, strict=True), rank=slot + 1))
            for (i, j), slot, values in edges
        )
        return graph


def build_graph(
    protein: Protein, features: str = "paper", topology: str = "nearest", device: str = "cpu"
) -> ResidueGraph:
    """The graph of one partner on its own. Its parts are computed once for each protein."""
    for name, known in ((features, FEATURE_SETS), (topology, TOPOLOGIES)):
        if name not in known:
            raise GcnvizError(f"{name!r} is not one of {', '.join(known)}")
    check_predictable(protein)
    if ("edges", topology) not in protein.derived:
        protein.derived["edges", topology] = TOPOLOGIES[topology].build(protein)
    nodes = node_features(protein, features, device)
    return ResidueGraph(protein, features, topology, nodes, *protein.derived["edges", topology])
