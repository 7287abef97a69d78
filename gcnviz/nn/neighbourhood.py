"""A graph as operators see it: for each node, a row of slots that hold its neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad


@dataclass(frozen=True)
class Neighbourhood:
    """The sums below return (rows, channels), or (rows, slots, channels) when ``separate`` is set.

    So one operator, written once, both trains and shows what each neighbour contributes.
    """

    index: Tensor  # (rows, slots); any valid node in an empty slot
    mask: Tensor  # (rows, slots); 1.0 where the slot holds a neighbour
    edges: Tensor  # (rows, slots, edge features)
    rows: Tensor | None = None  # the nodes being computed; None for all
    parent: Neighbourhood | None = None
    separate: bool = False

    @classmethod
    def from_arrays(
        cls, neighbours: np.ndarray, edges: np.ndarray | None = None, device: object = "cpu"
    ) -> Neighbourhood:
        """``neighbours`` holds -1 in empty slots."""
        index = torch.as_tensor(neighbours).to(str(device), torch.long)
        values = torch.zeros(*index.shape, 0) if edges is None else torch.as_tensor(edges)
        return cls(index.clamp(min=0), (index >= 0).float(), values.to(str(device), torch.float))

    @classmethod
    def from_adjacency(cls, adjacency: np.ndarray) -> Neighbourhood:
        """Node i reads node j where ``adjacency[i, j]`` is not zero."""
        linked = np.asarray(adjacency) != 0
        order = np.argsort(~linked, axis=1, kind="stable")[:, : max(linked.sum(1).max(), 1)]
        return cls.from_arrays(np.where(np.take_along_axis(linked, order, 1), order, -1))

    @classmethod
    def union(cls, parts: Sequence[Neighbourhood]) -> Neighbourhood:
        """Several graphs side by side, unconnected."""
        slots = max(part.index.shape[1] for part in parts)
        spare = [slots - part.index.shape[1] for part in parts]
        starts = np.cumsum([0, *(len(p.index) for p in parts)]).tolist()
        return cls(
            torch.cat([pad(p.index, (0, spare[k])) + starts[k] for k, p in enumerate(parts)]),
            torch.cat([pad(p.mask, (0, spare[k])) for k, p in enumerate(parts)]),
            torch.cat([pad(p.edges, (0, 0, 0, spare[k])) for k, p in enumerate(parts)]),
        )

    def at(self, rows: Tensor, separate: bool = False) -> Neighbourhood:
        """The same graph, with outputs computed for these nodes only."""
        whole = self.whole
        return Neighbourhood(
            whole.index[rows], whole.mask[rows], whole.edges[rows], rows, whole, separate
        )

    def subgraph(self, nodes: Tensor) -> Neighbourhood:
        """Only these nodes, given in rising order. Degrees stay as they were, so the output of a
        node with a neighbour outside is meaningless."""
        index = torch.searchsorted(nodes, self.index[nodes]).clamp(max=len(nodes) - 1)
        return Neighbourhood(index, self.mask[nodes], self.edges[nodes])

    def without(self, cut: Tensor) -> Neighbourhood:
        """The same graph less the edges in the slots where ``cut`` is true."""
        return replace(self, mask=self.mask * ~cut)

    @property
    def whole(self) -> Neighbourhood:
        return self.parent or self

    @cached_property
    def degree(self) -> Tensor:
        """(rows, 1)"""
        return self.mask.sum(1, keepdim=True)

    @cached_property
    def uniform(self) -> Tensor:
        """(rows, slots): the weights of a mean, all zero for an isolated node."""
        return self.mask / self.degree.clamp(min=1)

    def own(self, x: Tensor) -> Tensor:
        """x_i, shape (rows, channels)."""
        return x if self.rows is None else x.index_select(0, self.rows)

    def gather(self, x: Tensor) -> Tensor:
        """x_j, shape (rows, slots, channels)."""
        return x.index_select(0, self.index.flatten()).unflatten(0, self.index.shape)

    def sum(self, x: Tensor, weights: Tensor) -> Tensor:
        """Σ_j weights_ij x_j, without ever holding every x_j. Empty slots need weight zero."""
        if self.separate:
            return self.total(self.gather(x), weights)
        return embedding_bag(self.index, x, per_sample_weights=weights, mode="sum")

    def total(self, messages: Tensor, weights: Tensor) -> Tensor:
        """Σ_j weights_ij messages_ij, for messages of shape (rows, slots, channels)."""
        if self.separate:
            return messages * weights[..., None]
        return (messages * weights[..., None]).sum(1)

    def mean(self, x: Tensor) -> Tensor:
        return self.sum(x, self.uniform)

    @cached_property
    def mean_edges(self) -> Tensor:
        return self.total(self.edges, self.uniform)

    def sum_heads(self, x: Tensor, weights: Tensor) -> Tensor:
        """``sum`` with weights (rows, heads, slots), each head reading its own slice of x."""
        heads = weights.shape[1]
        if self.separate:
            return (self.gather(x).unflatten(2, (heads, -1)) * weights.mT[..., None]).flatten(2)
        index = self.index[:, None] * heads + torch.arange(heads, device=x.device)[:, None]
        slices, flat = x.reshape(len(x) * heads, -1), weights.flatten(0, 1)
        summed = embedding_bag(index.flatten(0, 1), slices, per_sample_weights=flat, mode="sum")
        return summed.view(len(index), x.shape[1])

    def total_heads(self, messages: Tensor, weights: Tensor) -> Tensor:
        """``total`` once for each head of weights (rows, heads, slots), concatenated."""
        if self.separate:
            return (weights.mT[..., None] * messages[:, :, None]).flatten(2)
        return (weights @ messages).flatten(1)
