import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

import gcnviz
from gcnviz.export.batch import run_batch
from gcnviz.graph import geometry
from tests.builders import COMPLEX, GCNVIZ, run, wait_until

MODEL = "node-edge-average"


def repeated(folder, rows):
    (folder / "pairs.csv").write_text("receptor,ligand\n" + "r.pdb,l.pdb\n" * rows)
    return ["batch", str(folder / "pairs.csv"), "--out", str(folder / "out"), "--model", MODEL]


def finished(folder):
    return list(folder.glob("out/.done/*.json"))


def test_a_spreadsheet_with_bad_rows(files, prediction, tmp_path):
    lines = [
        "My pairs;;;", "Name; RECEPTOR ;Ligand;Receptor chains", "../one;r.pdb;l.pdb;", ";;;",
        "two;missing.pdb;l.pdb;", f"three;{COMPLEX};;A", "=four;r.pdb;l.pdb;Z",
    ]  # fmt: skip
    (tmp_path / "t.csv").write_text("\r\n".join(lines), "utf-8-sig")
    result = run("batch", tmp_path / "t.csv", "--out", tmp_path / "out", "--model", MODEL)
    assert result.returncode == 1
    assert "line 5 (two): cannot read" in result.stderr
    summary = pd.read_csv(tmp_path / "out" / "summary.csv")
    assert list(summary.status) == ["ok", "failed", "ok", "failed"]
    for name in ("one", "three"):
        best = pd.read_csv(tmp_path / "out" / "pairs" / f"{name}.csv").score[0]
        assert best == pytest.approx(prediction.scores.max(), rel=1e-4)


def test_features_are_computed_once_and_changes_are_noticed(files, tmp_path, monkeypatch):
    real, measured = geometry.measure, []
    monkeypatch.setattr(geometry, "measure", lambda p: measured.append(p.name) or real(p))
    arguments = (repeated(tmp_path, 4)[1], tmp_path / "out", MODEL)
    for _ in range(2):
        assert len(run_batch(*arguments, workers=1)) == 4
        assert measured == ["r", "l"]
    files[1].write_text("no longer a structure")
    assert {row["status"] for row in run_batch(*arguments, workers=1)} == {"failed"}
    assert not list(tmp_path.glob("out/pairs/*"))


def test_a_table_needs_its_header(tmp_path):
    (tmp_path / "t.csv").write_text("a.pdb,b.pdb\n")
    with pytest.raises(gcnviz.GcnvizError, match="header line that names receptor"):
        run_batch(tmp_path / "t.csv", tmp_path, MODEL)


def test_it_resumes_after_a_kill(files, tmp_path):
    arguments = repeated(tmp_path, 600)
    with subprocess.Popen([*GCNVIZ, *arguments]) as process:
        first = wait_until(lambda: finished(tmp_path))[0]
        process.kill()
    written = first.stat().st_mtime_ns
    assert not (tmp_path / "out" / "summary.csv").exists()
    assert "600 scored, 0 failed" in run(*arguments).stdout
    assert first.stat().st_mtime_ns == written


def test_a_cluster_survives_the_loss_of_a_worker(files, tmp_path):
    dask, record = str(Path(sys.executable).with_name("dask")), tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start(dask, "scheduler", *local, "--port", "0", "--scheduler-file", record)
        wait_until(lambda: record.exists() and record.read_text().endswith("}"))
        address = json.loads(record.read_text())["address"]
        workers = [
            start(dask, "worker", address, *local, "--nthreads", "1", "--no-nanny") for _ in "ab"
        ]
        batch = start(*GCNVIZ, *repeated(tmp_path, 600), "--scheduler", address)
        wait_until(lambda: len(finished(tmp_path)) > 10)
        workers[0].kill()
        assert len(finished(tmp_path)) < 600
        assert batch.wait(180) == 0
    assert list(pd.read_csv(tmp_path / "out" / "summary.csv").status) == ["ok"] * 600
