"""Equation 1 of Fout et al."""

from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Terms, register
from gcnviz.nn.operators.no_convolution import NoConvolution


@register
class NodeAverage(NoConvolution):
    """z_i = σ(W_C x_i + mean_j(W_N x_j) + b)

    The mean commutes with W_N, so there is one product for each node, not one for each edge.
    """

    name = "node-average"
    equation = "z_{i} = σ( [centre|W_{C} x_{i}] + [neighbours|mean_{j} W_{N} x_{j}] + [bias|b] )"
    hops = 1

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, outputs, edge_features)
        self.neighbour = nn.Linear(inputs, outputs, bias=False)

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        return super().terms(x, graph)._replace(neighbours=self.neighbour(graph.mean(x)))
