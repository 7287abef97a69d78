import subprocess
import sys

import pandas as pd
import pytest

from tests.builders import COMPLEX, run


def test_predict_writes_what_python_gives(prediction, tmp_path):
    options = ["--model", "node-edge-average", "--top", 7, "--out", "p.csv", "--export", "pymol"]
    result = run("predict", COMPLEX, "--ligand-chains", "B", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    written = pd.read_csv(tmp_path / "p.csv")
    assert list(written.score) == pytest.approx(list(prediction.pairs(7).score), rel=1e-4)
    assert (tmp_path / "gcnviz-export" / "scene.pml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.pdb", "l.pdb"], "cannot read missing.pdb"),
        (["r.pdb"], "has one protein chain"),
        (["r.pdb", "l.pdb", "--ligand-chains", "Q"], "its protein chains are B"),
        (["r.pdb", "l.pdb", "--model", "best"], "nor one of gcnviz-esm"),
        (["r.pdb", "l.pdb", "--model", "sum", "--device", "cuda:99"], "not available"),
        (["r.pdb", "l.pdb", "--model", "sum", "--out", "l.pdb"], "is an input"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, message, files, tmp_path):
    result = run("predict", "--out", "p.csv", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert sorted(tmp_path.iterdir()) == sorted(files)


def test_only_the_default_falls_back(website, tmp_path):
    bare = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": website[1], "GCNVIZ_CACHE": str(tmp_path)}
    default = run("predict", COMPLEX, env=bare)
    assert "note: using gcnviz-structure in place of gcnviz-esm" in default.stderr
    assert (default.returncode, "scored by gcnviz-structure" in default.stderr) == (0, True)
    named = run("predict", COMPLEX, "--model", "gcnviz-esm", env=bare)
    assert (named.returncode, "cannot download the language model" in named.stderr) == (1, True)


def test_help_imports_neither_torch_nor_panel():
    command = [sys.executable, "-X", "importtime", "-m", "gcnviz", "--help"]
    result = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "panel", "numpy"}


def test_models_are_listed():
    assert run("models").stdout.splitlines()[1].startswith("gcnviz-esm ")
