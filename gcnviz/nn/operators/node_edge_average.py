"""Equation 2 of Fout et al."""

from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Terms, register
from gcnviz.nn.operators.node_average import NodeAverage


@register
class NodeEdgeAverage(NodeAverage):
    """z_i = σ(W_C x_i + mean_j(W_N x_j) + mean_j(W_E A_ij) + b)"""

    name = "node-edge-average"
    equation = (
        "z_{i} = σ( [centre|W_{C} x_{i}] + [neighbours|mean_{j} W_{N} x_{j}]"
        " + [edges|mean_{j} W_{E} A_{ij}] + [bias|b] )"
    )

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, outputs, edge_features)
        self.edge = nn.Linear(edge_features, outputs, bias=False)

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        return super().terms(x, graph)._replace(edges=self.edge(graph.mean_edges))
