"""The built-in operators. Importing one registers it."""

from gcnviz.nn.operators import (  # noqa: F401
    aggregations,
    attention,
    diffusion,
    dtnn,
    no_convolution,
    node_average,
    node_edge_average,
    order_dependent,
    single_weight,
)
