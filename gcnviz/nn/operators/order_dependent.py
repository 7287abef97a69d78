"""Equation 3 of Fout et al."""

import torch
from torch import Tensor, nn

from gcnviz.graph.edges import NEIGHBOURS
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Terms, register
from gcnviz.nn.operators.no_convolution import NoConvolution


@register
class OrderDependent(NoConvolution):
    """z_i = σ(W_C x_i + mean_j(W_N^j x_j) + mean_j(W_E^j A_ij) + b), j the rank by distance.

    ``neighbour`` is (ranks, inputs, outputs) and ``edge`` is (ranks, edge features, outputs).
    """

    name = "order-dependent"
    equation = (
        "z_{i} = σ( [centre|W_{C} x_{i}] + [neighbours|mean_{j} W_{N}^{j} x_{j}]"
        " + [edges|mean_{j} W_{E}^{j} A_{ij}] + [bias|b] )"
    )
    hops = 1

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, outputs, edge_features)
        self.neighbour, self.edge = (
            nn.Parameter(torch.empty(NEIGHBOURS, width, outputs).uniform_(-1, 1) / width**0.5)
            for width in (inputs, edge_features)
        )

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        def by_rank(values: Tensor, weights: Tensor) -> Tensor:
            pattern = "rki,kio->rko" if graph.separate else "rki,kio->ro"
            scaled = values * graph.uniform[..., None]
            return torch.einsum(pattern, scaled, weights[: values.shape[1]])

        return (
            super()
            .terms(x, graph)
            ._replace(
                neighbours=by_rank(graph.gather(x), self.neighbour),
                edges=by_rank(graph.edges, self.edge),
            )
        )
