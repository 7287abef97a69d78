"""Finding a model's file by name. Nothing here imports torch."""

from pathlib import Path

from gcnviz.errors import DownloadError, GcnvizError
from gcnviz.graph import language_model
from gcnviz.storage import PathLike, shipped

DEFAULT = "gcnviz-esm"
OFFLINE_DEFAULT = "gcnviz-structure"
_ORDER = (
    "gcnviz", "no-convolution", "single-weight", "node-average", "node-edge-average",
    "order-dependent", "dtnn", "diffusion", "sum", "self-sum", "mean", "spectral",
)  # fmt: skip


def shipped_models() -> dict[str, Path]:
    """Checkpoints by name: the most accurate first, then the paper's order."""
    paths = {path.stem: path for path in sorted(shipped("models").glob("*.safetensors"))}
    return {name: paths[name] for start in _ORDER for name in paths if name.startswith(start)}


def checkpoint_path(model: PathLike) -> Path:
    known = shipped_models()
    path = known.get(str(model), Path(model).expanduser())
    if not path.is_file():
        raise GcnvizError(f"{model} is neither a checkpoint file nor one of {', '.join(known)}")
    return path


def default_model() -> tuple[str, tuple[str, ...]]:
    """The default's name, and a note if that had to be the model that needs no download."""
    try:
        language_model.ensure_downloaded()
    except DownloadError as error:
        return OFFLINE_DEFAULT, (f"using {OFFLINE_DEFAULT} in place of {DEFAULT}: {error}",)
    return DEFAULT, ()
