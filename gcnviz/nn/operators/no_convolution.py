"""The baseline: each node on its own."""

import torch
from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms, register


@register
class NoConvolution(Operator):
    """z_i = σ(W x_i + b)"""

    name = "no-convolution"
    equation = "z_{i} = σ( [centre|W x_{i}] + [bias|b] )"
    hops = 0

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, outputs, edge_features)
        self.centre = nn.Linear(inputs, outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        return Terms(centre=self.centre(graph.own(x)), bias=self.bias)
