"""The prediction with some residues or edges masked."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from gcnviz.analysis.prediction import Encoding, Prediction, Residue, pair_scores
from gcnviz.errors import GcnvizError
from gcnviz.nn.network import PairNetwork

# (side, residue) masks a residue; (side, residue, neighbour) masks the edge between the two.
Mask = tuple[int | str, Residue] | tuple[int | str, Residue, Residue]


def what_if(prediction: Prediction, masks: Iterable[Mask]) -> Prediction:
    """A new prediction; only what the masks can reach is recomputed.

    A masked residue loses all its edges, and its features become the training average. A masked
    edge is cut both ways. Other residues keep their input features.
    """
    by_side: tuple[list[list[int]], ...] = ([], [])
    for side, *residues in masks:
        located = [prediction.locate(side, residue) for residue in residues]
        by_side[located[0][0]].append([row for _, row in located])
    model, scores = prediction.model, prediction.scores.copy()
    encodings = list(prediction.encodings)
    for k, rows in enumerate(by_side):
        if rows:
            encodings[k], changed = _masked(model.network, encodings[k], rows)
            vectors = [encoding.vectors for encoding in encodings]
            vectors[k] = vectors[k][changed]
            fresh = pair_scores(model, vectors[0], vectors[1], scores.size)
            scores[(slice(None),) * k + (changed.cpu().numpy(),)] = fresh
    return replace(prediction, encodings=(encodings[0], encodings[1]), scores=scores)


def _masked(
    network: PairNetwork, encoding: Encoding, masks: list[list[int]]
) -> tuple[Encoding, torch.Tensor]:
    graph, x = encoding.neighbourhood, encoding.activations[0].clone()
    cut = torch.zeros_like(graph.index, dtype=torch.bool)
    changed = torch.zeros(len(x), dtype=torch.bool, device=x.device)
    for row, *other in masks:
        if not other:
            x[row], cut[row], changed[row] = 0, True, True
            cut |= graph.index == row
            continue
        ends = np.array([row, other[0]])
        if not (encoding.graph.neighbours[ends] == ends[::-1, None]).any():
            first, second = (encoding.graph.protein.labels[end] for end in ends)
            raise GcnvizError(f"there is no edge between {first} and {second}")
        cut[row] |= graph.index[row] == other[0]
        cut[other[0]] |= graph.index[other[0]] == row
    # A node that lost an edge counts as changed from the start: others may read its degree.
    changed |= (cut & (graph.mask > 0)).any(1)
    graph, rows = graph.without(cut), []
    for layer in network.layers:
        for _ in range(layer.hops):
            changed = changed | (changed[graph.index] & (graph.mask > 0)).any(1)
        rows.append(changed.nonzero()[:, 0])
    activations = network.rerun(x, graph, encoding.activations, rows)
    vectors = encoding.vectors.index_copy(0, rows[-1], network.head(activations[-1][rows[-1]]))
    return Encoding(encoding.graph, graph, activations, vectors), rows[-1]
