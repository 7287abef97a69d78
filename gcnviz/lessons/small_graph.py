"""A graph small enough to follow by hand, run through the operators that score proteins."""

from dataclasses import dataclass, field

import numpy as np
import torch

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import find_operator


def _four_nodes() -> np.ndarray:
    """A→B, B→C, B→D, C→D."""
    return np.array([[0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1], [0, 0, 0, 0]])


@dataclass
class SmallGraph:
    """``adjacency[i, j]`` is 1 where node i reads node j."""

    adjacency: np.ndarray = field(default_factory=_four_nodes)
    features: np.ndarray = field(
        default_factory=lambda: np.array([[4.0, 0], [1, 1], [0, 3], [2, 1]])
    )
    weights: np.ndarray = field(default_factory=lambda: np.eye(2))

    @property
    def names(self) -> list[str]:
        return [chr(ord("A") + k) for k in range(len(self.adjacency))]

    def matrices(self) -> dict[str, np.ndarray]:
        identity, degrees = np.eye(len(self.adjacency)), np.diag(self.adjacency.sum(1))
        return {
            "A": self.adjacency,
            "D": degrees,
            "Â": self.adjacency + identity,
            "D̂": degrees + identity,
        }

    def _layer(self, aggregation: str, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
        layer = find_operator(aggregation)(len(weights), weights.shape[1], 0).requires_grad_(False)
        layer.load_state_dict({"linear.weight": torch.tensor(weights.T)})
        return layer(torch.tensor(x).float(), Neighbourhood.from_adjacency(self.adjacency)).numpy()

    def mixing(self, aggregation: str) -> np.ndarray:
        """The matrix M for which the aggregation is M X."""
        identity = np.eye(len(self.adjacency))
        return self._layer(aggregation, identity, identity)

    def outputs(self, aggregation: str, depth: int) -> list[np.ndarray]:
        """The features, then each of ``depth`` layers that share the weights."""
        outputs = [self.features]
        for _ in range(depth):
            outputs.append(self._layer(aggregation, outputs[-1], self.weights))
        return outputs


def contrast(x: np.ndarray) -> float:
    """How far the nodes' directions lie from their mean: 0 when they are all alike."""
    lengths = np.linalg.norm(x, axis=1, keepdims=True)
    directions = x[lengths[:, 0] > 0] / lengths[lengths[:, 0] > 0]
    return float(np.sqrt(directions.var(0).sum())) if len(directions) else 0.0
