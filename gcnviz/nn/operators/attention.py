"""Attention over neighbours, steered by the geometry of each edge."""

import torch
from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms, register


@register
class Attention(Operator):
    """z_i = σ(x_i + W_C n_i + Σ_j α_ij W_N n_j + Σ_j α_ij W_E A_ij + b), n = LayerNorm(x)

    Each head has its own α, a softmax over the neighbours of a small network of n_i, n_j and
    A_ij, and reads its own slice of n_j. Input and output are equally wide.
    """

    name = "attention"
    equation = (
        "z_{i} = σ( [centre|x_{i} + W_{C} n_{i}] + [neighbours|Σ_{j} α_{ij} W_{N} n_{j}]"
        " + [edges|Σ_{j} α_{ij} W_{E} A_{ij}] + [bias|b] ), n = norm(x)"
    )
    topology = "oriented"
    max_layers = 6
    takes_dropout = False  # it drops n instead, which leaves the residual path whole
    heads = 4
    hidden = 16

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, inputs, edge_features)
        self.norm = nn.LayerNorm(inputs)
        self.dropout = nn.Dropout(0.1)
        self.ends = nn.Linear(inputs, 2 * self.hidden)
        self.between = nn.Linear(edge_features, self.hidden, bias=False)
        self.score = nn.Linear(self.hidden, self.heads, bias=False)
        self.centre = nn.Linear(inputs, inputs, bias=False)
        self.neighbour = nn.Linear(inputs, inputs, bias=False)
        self.edge = nn.Linear(self.heads * edge_features, inputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(inputs))

    def attention(self, normed: Tensor, graph: Neighbourhood) -> Tensor:
        """α, shape (rows, heads, slots)."""
        own, other = self.ends(normed).chunk(2, dim=1)
        hidden = graph.own(own)[:, None] + graph.gather(other) + self.between(graph.edges)
        mask = graph.mask[:, None]
        return (self.score(hidden.relu()).mT + 1e4 * (mask - 1)).softmax(-1) * mask

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        normed = self.dropout(self.norm(x))
        alpha = self.attention(normed, graph)
        return Terms(
            centre=graph.own(x) + self.centre(graph.own(normed)),
            neighbours=self.neighbour(graph.sum_heads(normed, alpha)),
            edges=self.edge(graph.total_heads(graph.edges, alpha)),
            bias=self.bias,
        )
