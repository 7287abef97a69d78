"""Where gcnviz keeps things on disk, and how it writes them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

from gcnviz.errors import GcnvizError

PathLike = str | os.PathLike[str]
CACHE_BYTES = 1_000_000_000  # for each bounded folder
_PACKAGE = Path(__file__).parent


def shipped(folder: str) -> Path:
    """``models`` or ``apps``: inside the package in a wheel, beside it in a checkout."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def cache_folder(name: str) -> Path:
    """A folder under ``GCNVIZ_CACHE``, or under the user's cache directory."""
    return Path(os.environ.get("GCNVIZ_CACHE") or user_cache_path("gcnviz")) / name


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse an output path that is a folder or is one of the inputs."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise GcnvizError(f"{path} is a folder; give a file name")
    for source in inputs:
        if source and target.exists() and Path(source).exists() and target.samefile(source):
            raise GcnvizError(f"{path} is an input and will not be overwritten")
    return target


def write_atomically(path: PathLike, content: bytes | str) -> Path:
    """Write a whole file or nothing."""
    target = check_output(path)
    data = content.encode() if isinstance(content, str) else content
    if target.is_char_device() or target.is_fifo():  # /dev/stdout must not be renamed over
        target.write_bytes(data)
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    real = target.resolve()
    draft = real.with_name(f".gcnviz-{uuid4().hex}")
    try:
        draft.write_bytes(data)
        draft.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        draft.unlink(missing_ok=True)
    return target


def store_in_cache(path: Path, content: bytes) -> None:
    """Keep a file if the disk allows, dropping its oldest neighbours past ``CACHE_BYTES``."""
    with suppress(OSError):
        write_atomically(path, content)
        kept = [(entry.stat(), entry.path) for entry in os.scandir(path.parent) if entry.is_file()]
        size = 0
        for status, name in sorted(kept, key=lambda item: -item[0].st_mtime):
            size += status.st_size
            if size > CACHE_BYTES:
                os.remove(name)
