"""One matrix for the centre and its neighbours, as in molecular fingerprint networks."""

from torch import Tensor

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Terms, register
from gcnviz.nn.operators.no_convolution import NoConvolution


@register
class SingleWeight(NoConvolution):
    """z_i = σ(W x_i + mean_j(W x_j) + b)"""

    name = "single-weight"
    equation = "z_{i} = σ( [centre|W x_{i}] + [neighbours|mean_{j} W x_{j}] + [bias|b] )"
    hops = 1

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        return super().terms(x, graph)._replace(neighbours=self.centre(graph.mean(x)))
