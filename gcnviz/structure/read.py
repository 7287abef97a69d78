"""The one way in for structures, whether from a path, an upload or Biopython."""

import gzip
import hashlib
import io
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from gcnviz.errors import GcnvizError
from gcnviz.structure.assembly import assemble
from gcnviz.structure.atoms import Atoms, from_biopython, parse_atoms
from gcnviz.structure.protein import Chains, Protein

MAX_BYTES = 200_000_000
Source = Any  # a path, a Protein, or a Biopython structure, model or chain


def read_protein(source: Source, chains: Chains = None) -> Protein:
    """Read the protein chains of a PDB, mmCIF or BinaryCIF file, gzipped or not.

    ``source`` may also be a Biopython structure. ``chains`` are author chain IDs, as a list or as
    text such as ``"H,L"``; left out, every protein chain is read.
    """
    if isinstance(source, Protein):
        protein = source
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise GcnvizError(f"cannot read {source}: {error.strerror}") from error
        protein = replace(parse_protein(data, path.name), path=path.resolve())
    elif hasattr(source, "get_residues"):
        protein = _build(lambda: from_biopython(source), str(source.id))
    else:
        raise GcnvizError(f"expected a path or a structure, not {type(source).__name__}")
    return protein.select(chains)


def parse_protein(data: bytes, filename: str) -> Protein:
    """Read the content of a structure file."""
    return _build(lambda: parse_atoms(_unpack(data)), filename)


def _unpack(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise GcnvizError(f"it is over the limit of {MAX_BYTES // 10**6} MB once unpacked")
    if not data or data.isspace():
        raise GcnvizError("it is empty")
    return data


def _build(atoms: Callable[[], Atoms], filename: str) -> Protein:
    name = re.sub(r"(?i)(\.(pdb\d*|ent|b?cif|mmcif))?(\.gz)?$", "", filename) or filename
    try:
        protein = assemble(atoms(), name)
    except GcnvizError as error:
        raise GcnvizError(f"cannot read {filename}: {error}") from error
    except Exception as error:  # gzip, gemmi, biotite and NumPy each fail with their own types
        detail = " ".join(str(error).split())[:120] or "no coordinates"
        raise GcnvizError(f"cannot read {filename}: damaged or cut short ({detail})") from error
    return replace(protein, frame=hashlib.sha256(protein.coords.tobytes()).hexdigest())
