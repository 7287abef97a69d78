"""Predict protein interface pairs with graph convolution networks, and see how they do it."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that reading a file or asking for --help does not wait for torch.
_PUBLIC = {
    "GcnvizError": "errors",
    "Protein": "structure.protein",
    "read_protein": "structure.read",
    "fetch_protein": "structure.download",
    "example": "structure.examples",
    "contacts": "structure.contacts",
    "reference_contacts": "structure.contacts",
    "build_graph": "graph.residue_graph",
    "list_models": "nn.library",
    "load_model": "nn.library",
    "load_plugin": "nn.operator",
    "Prediction": "analysis.prediction",
    "predict": "analysis.prediction",
    "receptive_field": "analysis.receptive_field",
    "influence": "analysis.influence",
    "convolution_step": "analysis.convolution",
    "what_if": "analysis.what_if",
    "activations": "analysis.activations",
    "compare": "analysis.comparison",
    "accuracy": "analysis.metrics",
    "benchmark_table": "analysis.recorded",
    "save": "views.formats",
    "explore": "widgets.explorer",
    "lesson": "widgets.lessons",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'gcnviz' has no attribute {name!r}")
    return getattr(import_module(f"gcnviz.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
