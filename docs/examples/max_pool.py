"""An operator of your own: in each channel, a residue hears only its loudest neighbour."""

import torch
from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms, register


@register
class MaxPool(Operator):
    name = "max-pool"
    equation = "z_{i} = σ( [centre|W_{C} x_{i}] + [neighbours|max_{j} W_{N} x_{j}] )"

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, outputs, edge_features)
        self.centre = nn.Linear(inputs, outputs, bias=False)
        self.neighbour = nn.Linear(inputs, outputs, bias=False)

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        messages = graph.gather(self.neighbour(x))  # (rows, slots, channels)
        loudest = (messages - 1e9 * (1 - graph.mask[..., None])).argmax(1, keepdim=True)
        winners = messages * torch.zeros_like(messages).scatter_(1, loudest, 1)
        return Terms(centre=self.centre(graph.own(x)), neighbours=graph.total(winners, graph.mask))
