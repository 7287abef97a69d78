"""Loading and listing models."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from cachetools import LRUCache, cached

from gcnviz.graph.features import needs_language_model
from gcnviz.nn.checkpoint import Model, load_checkpoint, read_record
from gcnviz.nn.devices import pick_device
from gcnviz.nn.shelf import checkpoint_path, default_model, shipped_models
from gcnviz.storage import PathLike

if TYPE_CHECKING:
    import pandas as pd

ModelLike = Model | PathLike | None


@cached(
    LRUCache(maxsize=32),
    key=lambda path, device: (path, path.stat().st_mtime_ns, str(device)),
    lock=threading.Lock(),
)
def _shared(path: Path, device: torch.device) -> Model:
    return load_checkpoint(path, device)


def load_model(model: ModelLike = None, device: str | torch.device = "auto") -> Model:
    """A shipped model by name, or a checkpoint by path. Each is loaded once and shared."""
    if isinstance(model, Model):
        return model
    path = checkpoint_path(default_model()[0] if model is None else model)
    return _shared(path.resolve(), pick_device(device))


def model_rows() -> list[dict[str, Any]]:
    rows = []
    for name, path in shipped_models().items():
        record = read_record(path)
        architecture, card = record["architecture"], record["card"]
        summary = card.get("test", {}).get("summary", {})
        rows.append(
            {
                "name": name,
                "operator": architecture["operator"],
                "layers": architecture["layers"],
                "training_complexes": len(card["training"]),
                "median_test_auc": summary.get("median_auc"),
                "top_10_precision": summary.get("top_10"),
                "needs_download": needs_language_model(architecture["features"]),
            }
        )
    return rows


def list_models() -> pd.DataFrame:
    """The shipped models, with their figures on the 55 test complexes."""
    import pandas as pd

    return pd.DataFrame(model_rows())
