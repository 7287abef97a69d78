"""The pair network: shared graph layers for both partners, then a pair head."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from gcnviz.errors import GcnvizError
from gcnviz.graph.edges import TOPOLOGIES
from gcnviz.graph.features import FEATURE_SETS, feature_names
from gcnviz.nn.ensemble import ParallelHead, ParallelLayer
from gcnviz.nn.heads import HEADS, PairHead
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, find_operator

PAPER_WIDTHS = {1: (256,), 2: (256, 512), 3: (256, 256, 512), 4: (256, 256, 512, 512)}


@dataclass(frozen=True)
class Architecture:
    operator: str = "node-edge-average"
    layers: int = 2
    features: str = "paper"
    head: str = "dense"
    width: int = 0  # 0: the paper's widths; else this many, after a layer that embeds each node
    members: int = 1

    def __post_init__(self) -> None:
        deepest = find_operator(self.operator).max_layers
        if not 1 <= self.layers <= (deepest if self.width else min(deepest, len(PAPER_WIDTHS))):
            raise GcnvizError(f"{self.operator} takes 1 to {deepest} layers, not {self.layers}")
        if self.features not in FEATURE_SETS or self.head not in HEADS:
            raise GcnvizError(
                f"features are one of {', '.join(FEATURE_SETS)}; heads, {', '.join(HEADS)}"
            )
        if not (0 <= self.width <= 2048 and self.width % 4 == 0 and 1 <= self.members <= 32):
            raise GcnvizError("width is a multiple of 4 up to 2048, and members are 1 to 32")
        if self.operator == "attention" and not self.width:
            raise GcnvizError("attention needs a width, such as --width 96")

    @property
    def topology(self) -> str:
        return find_operator(self.operator).topology

    def stack(self) -> list[tuple[type[Operator], int]]:
        """Each layer's operator and width."""
        operator = find_operator(self.operator)
        if not self.width:
            return [(operator, width) for width in PAPER_WIDTHS[self.layers]]
        return [(find_operator("no-convolution"), self.width)] + [
            (operator, self.width)
        ] * self.layers


def _member(architecture: Architecture) -> tuple[list[Operator], PairHead]:
    width = len(feature_names(architecture.features))
    layers = []
    for operator, outputs in architecture.stack():
        layers.append(operator(width, outputs, len(TOPOLOGIES[architecture.topology].columns)))
        width = layers[-1].outputs
    return layers, HEADS[architecture.head](width)


class PairNetwork(nn.Module):
    feature_mean: Tensor
    feature_scale: Tensor

    def __init__(
        self,
        architecture: Architecture,
        dropout: float = 0.0,
        members: Sequence[tuple[list[Operator], PairHead]] = (),
    ) -> None:
        super().__init__()
        self.architecture, self.dropout = architecture, dropout
        members = members or [_member(architecture) for _ in range(architecture.members)]
        layers, self.head = members[0]
        if len(members) > 1:
            stacks, heads = zip(*members, strict=True)
            by_depth = enumerate(zip(*stacks, strict=True))
            layers = [ParallelLayer(group, shared_input=depth == 0) for depth, group in by_depth]
            self.head = ParallelHead(heads)
        self.stack = nn.ModuleList(layers)
        inputs = len(feature_names(architecture.features))
        self.register_buffer("feature_mean", torch.zeros(inputs))
        self.register_buffer("feature_scale", torch.ones(inputs))

    @classmethod
    def joined(cls, networks: Sequence[PairNetwork]) -> PairNetwork:
        """One network that averages these, which must standardise their inputs alike."""
        architecture = replace(networks[0].architecture, members=len(networks))
        whole = cls(architecture, members=[(network.layers, network.head) for network in networks])
        whole.feature_mean, whole.feature_scale = (
            networks[0].feature_mean,
            networks[0].feature_scale,
        )
        return whole.eval()

    @property
    def layers(self) -> list[Operator]:
        return list(self.stack)  # type: ignore[arg-type]

    @property
    def device(self) -> torch.device:
        return self.feature_mean.device

    def standardise(self, nodes: Tensor) -> Tensor:
        """Capped, so that one odd input cannot swamp a score."""
        return ((nodes - self.feature_mean) / self.feature_scale).clamp_(-8, 8)

    def rerun(
        self, x: Tensor, graph: Neighbourhood, earlier: list[Tensor], rows: Sequence[Tensor]
    ) -> list[Tensor]:
        """``activations``, recomputing ``rows[k]`` of layer k; the rest is from ``earlier``."""
        outputs = [x]
        for layer, kept, chosen in zip(self.layers, earlier[1:], rows, strict=True):
            outputs.append(kept.index_copy(0, chosen, layer(outputs[-1], graph.at(chosen))))
        return outputs

    def activations(
        self, x: Tensor, graph: Neighbourhood, rows: Tensor | None = None
    ) -> list[Tensor]:
        """The standardised input, then each layer's output; the last for ``rows`` only if given."""
        outputs = [x]
        for depth, layer in enumerate(self.layers, 1):
            if self.training and layer.takes_dropout and self.dropout:
                # Several times faster on a CPU than torch's own dropout.
                x = x * torch.rand_like(x).ge_(self.dropout).div_(1 - self.dropout)
            x = layer(x, graph.at(rows) if rows is not None and depth == len(self.stack) else graph)
            outputs.append(x)
        return outputs
