import pytest
import torch

from gcnviz.products import FastProducts


@pytest.mark.parametrize("shape", [(3, 480), (300, 480), (1, 300, 480)])
@pytest.mark.parametrize("bias", [True, False])
def test_a_layer_gives_the_same_values(shape, bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(240, 512, bias).requires_grad_(False)
    x = torch.randn(shape)[..., 240:]  # not contiguous, like one member's share of an ensemble
    with FastProducts():
        result = layer(x)
    torch.testing.assert_close(result, layer(x))
