"""Faster matrix products on x86 processors, for inference."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

_APPLIES = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
_LARGE = 20_000_000  # multiplications; below this, oneDNN's set-up costs more than it saves


class FastProducts(TorchFunctionMode):
    """Within this context, and on this thread only, large linear layers run on oneDNN.

    PyTorch gives them to MKL, which reaches half the speed on AMD processors.
    """

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        if func is linear and _APPLIES and len(args) == 3:
            x, weight, bias = args
            if x.is_cpu and x.dtype == torch.float32 and x.numel() * len(weight) > _LARGE:
                return linear(x.to_mkldnn(), weight, bias).to_dense()
        return func(*args, **(kwargs or {}))
