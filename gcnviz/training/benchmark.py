"""Docking Benchmark 5, and any other folder or archive laid out like it."""

import hashlib
import os
import re
import tarfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from gcnviz.errors import GcnvizError
from gcnviz.storage import PathLike, cache_folder, write_atomically
from gcnviz.structure.download import cached_download
from gcnviz.structure.protein import Protein
from gcnviz.structure.read import read_protein

_FILE = re.compile(r"(\w+)_([rl])_([ub])\.pdb")


class Benchmark:
    """Files named ``CODE_{r,l}_{u,b}.pdb``: receptor or ligand, unbound or bound.

    A source is a folder, a tar archive, or ``download`` for the benchmark's own site.
    """

    def __init__(self, sources: Sequence[PathLike]) -> None:
        self.files: dict[str, Path] = {}
        for source in sources:
            paths = _folder(source).rglob("*.pdb")
            found = {path.name: path for path in paths if _FILE.fullmatch(path.name)}
            if not found:
                raise GcnvizError(f"{source} holds no files named like 1AHW_r_b.pdb")
            self.files = found | self.files
        codes = {name[: -len("_r_b.pdb")] for name in self.files}
        self.codes = sorted(code for code in codes if self.has(code, "b"))

    def has(self, code: str, state: str) -> bool:
        return all(f"{code}_{side}_{state}.pdb" in self.files for side in "rl")

    def require(self, codes: Sequence[str]) -> None:
        if missing := [code for code in codes if not self.has(code, "b")]:
            raise GcnvizError(
                f"the data lacks {len(missing)} of the {len(codes)} complexes needed: "
                f"{', '.join(missing[:5])}{', …' * (len(missing) > 5)}"
            )

    def paths(self, code: str, bound: bool = False) -> list[Path]:
        """Receptor and ligand: unbound where there are such files, unless ``bound``."""
        self.require([code])
        state = "u" if self.has(code, "u") and not bound else "b"
        return [self.files[f"{code}_{side}_{state}.pdb"] for side in "rl"]

    def partners(self, code: str, bound: bool = False) -> tuple[Protein, Protein]:
        receptor, ligand = map(read_protein, self.paths(code, bound))
        return receptor, ligand

    def sequences(self, code: str, bound: bool = False) -> list[str]:
        return [_sequence(path, path.stat().st_mtime_ns) for path in self.paths(code, bound)]


@lru_cache(maxsize=4096)
def _sequence(path: Path, modified: int) -> str:
    return read_protein(path).sequence


def _folder(source: PathLike) -> Path:
    path = Path(source).expanduser()
    if source == "download":
        url = "https://zlab.wenglab.org/benchmark/benchmark5.5.tgz"
        path = cached_download(os.environ.get("GCNVIZ_DB5_URL", url), "benchmark5.5.tgz")
    if path.is_dir():
        return path.resolve()
    if not path.exists():
        raise GcnvizError(f"there is no folder or archive {source}")
    with path.open("rb") as file:
        folder = cache_folder("data") / hashlib.file_digest(file, "sha256").hexdigest()[:16]
    if not (folder / "complete").exists():
        try:
            with tarfile.open(path) as archive:
                for member in archive:  # by base name, so that no member can point outside
                    name = Path(member.name).name
                    if member.isfile() and _FILE.fullmatch(name):
                        write_atomically(folder / name, archive.extractfile(member).read())  # type: ignore[union-attr]
        except (tarfile.TarError, EOFError) as error:
            raise GcnvizError(f"{source} is not a whole tar archive") from error
        write_atomically(folder / "complete", "")
    return folder
