"""Which residues can reach a residue's activations through the graph."""

import numpy as np

from gcnviz.analysis.prediction import Prediction, Residue
from gcnviz.errors import GcnvizError
from gcnviz.graph.features import FEATURE_SETS
from gcnviz.nn.neighbourhood import Neighbourhood


def checked_layer(prediction: Prediction, layer: int | None, first: int = 0) -> int:
    """Layer 0 is the input, and None the last layer."""
    depth = len(prediction.model.network.layers)
    if layer is not None and not first <= layer <= depth:
        raise GcnvizError(f"{prediction.model.name} has layers {first} to {depth}, not {layer}")
    return depth if layer is None else layer


def live_neighbours(graph: Neighbourhood) -> np.ndarray:
    """(nodes, slots), with -1 where a slot is empty or masked."""
    return graph.index.where(graph.mask > 0, -1).cpu().numpy()


def dependencies(prediction: Prediction, side: int, row: int, layer: int) -> list[np.ndarray]:
    """For the input and each layer up to ``layer``: the rows of it that this one output reads."""
    neighbours = live_neighbours(prediction.encodings[side].neighbourhood)
    needed = [np.array([row])]
    for operator in reversed(prediction.model.network.layers[:layer]):
        rows = needed[0]
        for _ in range(operator.hops):
            reached = neighbours[rows].ravel()
            rows = np.union1d(reached[reached >= 0], rows if operator.reads_centre else rows[:0])
        needed.insert(0, rows)
    return needed


def receptive_field(
    prediction: Prediction, side: int | str, residue: Residue, layer: int | None = None
) -> np.ndarray:
    """For each residue of that partner, how many hops away it is, or -1 outside the field.

    The field is exact: the residues whose input features enter this residue's output of ``layer``.
    """
    side, row = prediction.locate(side, residue)
    inside = dependencies(prediction, side, row, checked_layer(prediction, layer))[0]
    neighbours = live_neighbours(prediction.encodings[side].neighbourhood)
    distance = np.full(len(neighbours), -1)
    frontier, hop = np.array([row]), 0
    while len(frontier) and (distance[inside] < 0).any():
        distance[frontier] = hop
        reached = np.unique(neighbours[frontier])
        frontier, hop = reached[(reached >= 0) & (distance[reached] < 0)], hop + 1
    field = np.full(len(neighbours), -1)
    field[inside] = distance[inside]
    return field


def feature_reach(prediction: Prediction) -> dict[str, str]:
    """The input features that look beyond their own residue, and how far."""
    groups = FEATURE_SETS[prediction.model.architecture.features]
    return {group.name: group.reach for group in groups if group.reach}
