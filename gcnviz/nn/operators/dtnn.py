"""The interaction pass of deep tensor neural networks (Schütt et al., 2017)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms, register


@register
class DeepTensor(Operator):
    """z_i = x_i + mean_j(tanh(W_f ((W_c x_j + b_1) ⊙ (W_d A_ij + b_2))))

    The output is as wide as the input. An edge gates its neighbour, so it has no term of its own.
    """

    name = "dtnn"
    equation = (
        "z_{i} = [centre|x_{i}] + [neighbours|mean_{j} tanh( W_{f} ( (W_{c} x_{j} + b_{1})"
        " ⊙ (W_{d} A_{ij} + b_{2}) ) )]"
    )
    factors = 256

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, inputs, edge_features)
        self.node = nn.Linear(inputs, self.factors)
        self.edge = nn.Linear(edge_features, self.factors)
        self.mix = nn.Linear(self.factors, inputs, bias=False)

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        # The gate is linear in the edge's features. So mix each node once for each of them, and
        # the 256 factors are never held for every edge.
        gates = torch.cat([self.edge.weight.T, self.edge.bias[None]])  # (edge features + 1, 256)
        mixers = (gates[:, None] * self.mix.weight).flatten(0, 1)
        mixed = linear(x, mixers @ self.node.weight, mixers @ self.node.bias)
        *varying, constant = (graph.gather(part) for part in mixed.split(self.outputs, dim=1))
        for feature, part in zip(graph.edges.split(1, dim=2), varying, strict=True):
            constant = constant.addcmul(feature, part)
        return Terms(centre=graph.own(x), neighbours=graph.total(constant.tanh(), graph.uniform))

    def activate(self, total: Tensor) -> Tensor:
        return total
