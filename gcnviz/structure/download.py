"""Fetching entries from the PDB and AlphaFold DB, and data sets, into the cache."""

import json
import os
import re
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from gcnviz.errors import DownloadError, GcnvizError
from gcnviz.storage import cache_folder, store_in_cache, write_atomically
from gcnviz.structure.protein import Protein
from gcnviz.structure.read import MAX_BYTES, parse_protein, read_protein

_PDB_CODE = r"[1-9][A-Z0-9]{3}"
_ACCESSION = r"(?:AF-)?([OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2})(?:-F1)?"


def download(url: str, what: str) -> bytes:
    try:
        with urlopen(url, timeout=20) as response:
            data: bytes = response.read(MAX_BYTES + 1)
            missing = response.length
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise DownloadError(
            f"cannot download {what} from {urlsplit(url).netloc}: {reason}"
        ) from error
    if missing or len(data) > MAX_BYTES:
        raise DownloadError(f"the download of {what} was cut short or is too large")
    return data


def cached_download(url: str, name: str) -> Path:
    """A data set, fetched once."""
    path = cache_folder("data") / name
    return path if path.exists() else write_atomically(path, download(url, name))


def fetch_protein(identifier: str) -> Protein:
    """A PDB entry by its code, or an AlphaFold DB model by its UniProt accession."""
    code = identifier.strip().upper()
    if accession := re.fullmatch(_ACCESSION, code, re.ASCII):
        code = accession[1]
    elif not re.fullmatch(_PDB_CODE, code):
        raise GcnvizError(
            f"{identifier[:40]!r} is neither a PDB code such as 1AHW "
            "nor a UniProt accession such as P69905"
        )
    path = cache_folder("structures") / f"{code}.cif"
    if path.exists():
        return read_protein(path)
    pdb = os.environ.get("GCNVIZ_PDB_URL", "https://files.rcsb.org/download")
    data = download(_alphafold_file(code) if accession else f"{pdb}/{code}.cif.gz", code)
    protein = parse_protein(data, path.name)  # before caching, so that an error page is not kept
    store_in_cache(path, data)
    return replace(protein, path=path)


def _alphafold_file(accession: str) -> str:
    """File names carry the database version, so ask for the current one."""
    host = os.environ.get("GCNVIZ_ALPHAFOLD_URL", "https://alphafold.ebi.ac.uk")
    answer = download(f"{host}/api/prediction/{accession}", accession)
    try:
        entries = json.loads(answer)
        entry = next((e for e in entries if e.get("uniprotAccession") == accession), entries[0])
        return f"{host}{urlsplit(entry['cifUrl']).path}"
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DownloadError(f"AlphaFold DB lists no model for {accession}") from error
