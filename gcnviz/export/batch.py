"""Scoring a table of pairs into a folder, in parallel and resumably."""

import hashlib
import json
import re
import shutil
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from gcnviz.errors import GcnvizError
from gcnviz.nn.shelf import checkpoint_path, default_model
from gcnviz.parallel import run_jobs
from gcnviz.storage import PathLike, check_output, write_atomically
from gcnviz.tables import Row, csv_text, read_table

SUMMARY = (
    "line", "name", "receptor", "ligand", "status", "error", "model",
    "best_receptor_residue", "best_ligand_residue", "best_score",
)  # fmt: skip


@dataclass(frozen=True)
class _Job:
    row: Row
    name: str
    paths: tuple[Path | None, ...]
    reused: frozenset[Path]  # those of its files that other rows name too
    model: Path
    top: int
    device: str
    out: Path

    @property
    def receipt(self) -> Path:
        return self.out / ".done" / f"{self.name}.json"

    def outputs(self) -> list[Path]:
        return [self.out / kind / f"{self.name}.csv" for kind in ("pairs", "residues")]

    def stamp(self) -> str:
        """Changes with anything that could change the result."""
        files = [path for path in (*self.paths, self.model) if path and path.is_file()]
        state = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return hashlib.sha256(repr((state, self.row.cells, self.top)).encode()).hexdigest()

    def earlier_result(self) -> dict[str, Any] | None:
        if not all(path.exists() for path in (self.receipt, *self.outputs())):
            return None
        receipt = json.loads(self.receipt.read_bytes())
        return receipt["result"] if receipt["stamp"] == self.stamp() else None


def _score(job: _Job) -> dict[str, Any]:
    # Imported here, so that a parent that only hands out jobs starts its workers at once.
    from gcnviz.analysis.prediction import combine
    from gcnviz.export.batch_partners import encode_partners
    from gcnviz.nn.library import load_model

    if job.row.surplus:
        raise GcnvizError('the row has more cells than the header; write H,L as HL or "H,L"')
    if job.paths[0] is None:
        raise GcnvizError("the row names no receptor")
    chains = [job.row.cells.get(f"{side}_chains") or None for side in ("receptor", "ligand")]
    model = load_model(job.model, job.device)
    receptor, ligand = encode_partners(job.paths, chains, model, job.reused, job.out / ".graphs")
    prediction = combine(model, receptor, ligand)
    pairs, residues = job.outputs()
    write_atomically(pairs, csv_text(prediction.pair_columns(job.top)))
    write_atomically(residues, csv_text(prediction.site_columns()))
    best = dict(zip(SUMMARY[-3:], prediction.named_pairs(1)[0], strict=True))
    return {"status": "ok", "model": model.name, **best}


def _attempt(job: _Job) -> tuple[int, dict[str, Any]]:
    try:
        for path in (job.receipt, *job.outputs()):  # a failed row must not keep older results
            path.unlink(missing_ok=True)
        stamp, result = job.stamp(), _score(job)
        write_atomically(job.receipt, json.dumps({"stamp": stamp, "result": result}))
    except Exception as error:  # one row must never stop the rest
        result = {"status": "failed", "error": " ".join(str(error).split()) or repr(error)}
    return job.row.line, result


def _names(rows: list[Row], paths: list[tuple[Path | None, ...]]) -> Iterator[str]:
    """Safe, distinct file names, also on file systems that ignore case."""
    seen: Counter[str] = Counter()
    for row, files in zip(rows, paths, strict=True):
        name = row.cells.get("name") or "_".join(p.name.split(".")[0] for p in files if p)
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:100].strip("_-") or "row"
        seen[name.lower()] += 1
        yield name if seen[name.lower()] == 1 else f"{name}.{seen[name.lower()]}"


def _newcomers_first(jobs: list[_Job]) -> list[_Job]:
    """Rows that bring a new protein go first, so that no worker waits for another's graph."""
    first = {path: job.row.line for job in reversed(jobs) for path in job.paths}
    return sorted(jobs, key=lambda job: all(first[path] != job.row.line for path in job.paths))


def run_batch(
    table: PathLike,
    out: PathLike,
    model: PathLike | None = None,
    top: int = 100,
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
) -> list[dict[str, Any]]:
    """Score each row and return the rows of ``summary.csv``."""
    rows, folder, base = read_table(table, ["receptor"]), Path(out).resolve(), Path(table).parent
    if not rows:
        raise GcnvizError(f"{table} has no rows under its header")
    cells = [[row.cells.get(side, "") for side in ("receptor", "ligand")] for row in rows]
    paths = [
        tuple((base / Path(c).expanduser()).resolve() if c else None for c in r) for r in cells
    ]
    model, notes = default_model() if model is None else (model, ())
    for note in notes:
        warnings.warn(note, stacklevel=2)
    checkpoint = checkpoint_path(model).resolve()
    uses = Counter(path for files in paths for path in set(files) if path)
    jobs = []
    for row, name, files in zip(rows, _names(rows, paths), paths, strict=True):
        reused = frozenset(path for path in files if path and uses[path] > 1)
        jobs.append(_Job(row, name, files, reused, checkpoint, top, device, folder))
    for path in (folder / "summary.csv", *(path for job in jobs for path in job.outputs())):
        check_output(path, [table])
    (folder / ".graphs").mkdir(parents=True, exist_ok=True)
    results = {job.row.line: result for job in jobs if (result := job.earlier_result())}
    waiting = _newcomers_first([job for job in jobs if job.row.line not in results])
    finished = run_jobs(_attempt, waiting, 1 if len(waiting) < 3 else workers, scheduler)
    results.update(tqdm(finished, "scoring", len(jobs), unit="pair", initial=len(results)))
    summary = [
        dict(zip(SUMMARY, (job.row.line, job.name, *given), strict=False)) | results[job.row.line]
        for job, given in zip(jobs, cells, strict=True)
    ]
    columns = {column: [row.get(column, "") for row in summary] for column in SUMMARY}
    write_atomically(folder / "summary.csv", csv_text(columns))
    shutil.rmtree(folder / ".graphs")
    return summary
