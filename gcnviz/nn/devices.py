"""Choosing where a network runs."""

import torch

from gcnviz.errors import GcnvizError


def pick_device(device: str | torch.device = "auto") -> torch.device:
    """``auto`` is CUDA, then MPS, then the CPU. A device asked for by name must be there."""
    if device == "auto":
        if torch.cuda.is_available():
            return torch.device("cuda")
        return torch.device("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        chosen = torch.device(device)
        torch.zeros(1, device=chosen).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise GcnvizError(f"device {str(device)!r} is not available; try auto or cpu") from error
    return chosen
