"""Diffusion-convolutional networks (Atwood and Towsley, 2016)."""

import torch
from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms, register


class Diffusion(Operator):
    """z_i = σ(w_h ⊙ (P^h X)_i) for h = 0 … hops, concatenated.

    P is the row-normalised Gaussian of residue distances, its diagonal included.
    """

    equation = (
        "z_{i} = ‖_{h} σ( [centre|w_{h} ⊙ P_{ii} (P^{h−1} X)_{i}]"
        " + [neighbours|Σ_{j} w_{h} ⊙ P_{ij} (P^{h−1} X)_{j}] )"
    )
    topology = "diffusion"
    max_layers = 1
    takes_dropout = False
    width = 2.0  # Å

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, inputs * (self.hops + 1), edge_features)
        self.weights = nn.Parameter(torch.randn(self.hops + 1, inputs))

    def _step(self, x: Tensor, graph: Neighbourhood) -> tuple[Tensor, Tensor]:
        """P x, as its diagonal part and the rest."""
        kernel = torch.exp(-(graph.edges[..., 0] ** 2) / (2 * self.width**2)) * graph.mask
        row_sum = 1 + kernel.sum(1, keepdim=True)
        return graph.own(x) / row_sum, graph.sum(x, kernel / row_sum)

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        powers = [x]
        for _ in range(self.hops - 1):
            powers.append(torch.add(*self._step(powers[-1], graph.whole)))
        own, others = self._step(torch.cat(powers, dim=1), graph)
        return Terms(
            centre=torch.cat([graph.own(x), own], dim=1) * self.weights.flatten(),
            neighbours=nn.functional.pad(others, (x.shape[1], 0)) * self.weights.flatten(),
        )


@register
class TwoHopDiffusion(Diffusion):
    name = "diffusion-2"
    hops = 2


@register
class FiveHopDiffusion(Diffusion):
    name = "diffusion-5"
    hops = 5
