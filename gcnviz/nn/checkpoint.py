"""A trained model and its one-file form: safetensors weights with a JSON record in the header."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from gcnviz.errors import GcnvizError
from gcnviz.graph.features import FEATURE_VERSION
from gcnviz.nn.calibration import Calibration
from gcnviz.nn.network import Architecture, PairNetwork
from gcnviz.storage import PathLike, write_atomically

FORMAT_VERSION = 1
_KEY = "gcnviz"
_STEP = ".step"


@dataclass(eq=False)
class Model:
    name: str
    network: PairNetwork
    calibration: Calibration = field(default_factory=Calibration)
    card: dict[str, Any] = field(default_factory=dict)  # recipe, training data, measured results
    path: Path | None = None

    @property
    def architecture(self) -> Architecture:
        return self.network.architecture


def pack(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Large matrices become 8-bit integers with a step for each row, a quarter of the size."""
    packed = {}
    for name, tensor in weights.items():
        tensor = tensor.detach().cpu().contiguous()
        if tensor.dim() < 2 or tensor.numel() < 4096:
            packed[name] = tensor.clone()
        else:
            step = tensor.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
            packed[name], packed[name + _STEP] = (tensor / step).round().to(torch.int8), step
    return packed


def unpack(packed: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor.float() * packed.get(name + _STEP, 1)
        for name, tensor in packed.items()
        if not name.endswith(_STEP)
    }


def write_weights(path: PathLike, weights: dict[str, Tensor], record: dict[str, Any]) -> Path:
    header = json.dumps({"format": FORMAT_VERSION, **record})
    return write_atomically(path, save(pack(weights), {_KEY: header}))


def save_model(model: Model, path: PathLike) -> Path:
    record = {
        "task": "pairs",
        "feature_version": FEATURE_VERSION,
        "architecture": asdict(model.architecture),
        "calibration": asdict(model.calibration),
        "card": model.card,
    }
    return write_weights(path, model.network.state_dict(), record)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Whatever is wrong inside a checkpoint, say so in one line that names the file."""
    try:
        yield
    except GcnvizError as error:
        raise GcnvizError(f"cannot load {path.name}: {error}") from error
    except (SafetensorError, OSError, ValueError, TypeError, LookupError, RuntimeError) as error:
        raise GcnvizError(
            f"cannot load {path.name}: it is damaged, or is not a checkpoint from gcnviz train"
        ) from error


def read_record(path: Path, task: str = "pairs") -> dict[str, Any]:
    """A checkpoint's configuration and card, without its weights."""
    with blaming(path), safe_open(path, "numpy") as file:
        record: dict[str, Any] = json.loads(file.metadata()[_KEY])
        if record["format"] > FORMAT_VERSION:
            raise GcnvizError("it was written by a later gcnviz; upgrade to open it")
        if record["task"] != task:
            raise GcnvizError(f"it is a model of {record['task']}, not of {task}")
    return record


def read_weights(path: Path) -> dict[str, Tensor]:
    with safe_open(path, "pt") as file:
        weights = unpack({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise GcnvizError("some of its weights are not numbers")
    return weights


def load_checkpoint(path: Path, device: torch.device) -> Model:
    record = read_record(path)
    with blaming(path):
        if record["feature_version"] != FEATURE_VERSION:
            raise GcnvizError("it needs the features of a later gcnviz; upgrade to open it")
        with torch.device("meta"):  # no memory is spent on what the header claims
            network = PairNetwork(Architecture(**record["architecture"]))
        network.load_state_dict(read_weights(path), assign=True)
        pair, site = (record["calibration"][name] for name in ("pair", "site"))
        calibration = Calibration(*((float(a), float(b), float(c)) for a, b, c in (pair, site)))
        network.requires_grad_(False).to(device).eval()
        return Model(path.stem, network, calibration, dict(record["card"]), path)
