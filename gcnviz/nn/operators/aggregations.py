"""σ(aggregate(X) W) with the four textbook aggregations, on a graph whose degrees vary."""

from torch import Tensor, nn

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms, register


class Aggregation(Operator):
    """The four differ only in the weights that a node gives itself and its neighbours."""

    topology = "contact"

    def __init__(self, inputs: int, outputs: int, edge_features: int) -> None:
        super().__init__(inputs, outputs, edge_features)
        self.linear = nn.Linear(inputs, outputs, bias=False)

    def weights(self, graph: Neighbourhood) -> tuple[Tensor | float | None, Tensor]:
        """Its own weight (rows, 1), and its neighbours' (rows, slots)."""
        raise NotImplementedError

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        own, others = self.weights(graph)
        if graph.rows is None and self.outputs <= x.shape[1]:  # one product serves both terms
            x, product = self.linear(x), nn.Identity()
        else:
            product = self.linear  # type: ignore[assignment]
        return Terms(
            centre=None if own is None else product(graph.own(x) * own),
            neighbours=product(graph.sum(x, others)),
        )


@register
class Sum(Aggregation):
    """σ(A X W)"""

    name = "sum"
    equation = "z_{i} = σ( [neighbours|Σ_{j} x_{j} W] )"
    reads_centre = False

    def weights(self, graph: Neighbourhood) -> tuple[None, Tensor]:
        return None, graph.mask


@register
class SelfSum(Aggregation):
    """σ(Â X W), with Â = A + I"""

    name = "self-sum"
    equation = "z_{i} = σ( [centre|x_{i} W] + [neighbours|Σ_{j} x_{j} W] )"

    def weights(self, graph: Neighbourhood) -> tuple[float, Tensor]:
        return 1.0, graph.mask


@register
class Mean(Aggregation):
    """σ(D̂⁻¹ Â X W), with D̂ = D + I"""

    name = "mean"
    equation = "z_{i} = σ( [centre|x_{i} W / d̂_{i}] + [neighbours|Σ_{j} x_{j} W / d̂_{i}] )"

    def weights(self, graph: Neighbourhood) -> tuple[Tensor, Tensor]:
        return 1 / (graph.degree + 1), graph.mask / (graph.degree + 1)


@register
class Spectral(Aggregation):
    """σ(D̂^-½ Â D̂^-½ X W)"""

    name = "spectral"
    equation = "z_{i} = σ( [centre|x_{i} W / d̂_{i}] + [neighbours|Σ_{j} x_{j} W / √(d̂_{i} d̂_{j})] )"

    def weights(self, graph: Neighbourhood) -> tuple[Tensor, Tensor]:
        scale = (graph.whole.degree + 1).rsqrt()
        return graph.own(scale) ** 2, graph.mask * graph.own(scale) * graph.gather(scale)[..., 0]


AGGREGATIONS = (Sum, SelfSum, Mean, Spectral)
