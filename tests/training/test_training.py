import json
import subprocess
import tarfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import gcnviz
from gcnviz.analysis.recorded import split_codes
from gcnviz.nn.network import Architecture
from gcnviz.nn.shelf import shipped_models
from gcnviz.structure.contacts import mapped_contacts
from gcnviz.training import train as training
from gcnviz.training.benchmark import Benchmark
from gcnviz.training.calibrate import calibrate
from gcnviz.training.evaluate import evaluate
from gcnviz.training.families import deal_folds, find_families
from gcnviz.training.loop import Schedule
from gcnviz.training.recipe import Recipe
from tests.builders import GCNVIZ, PLUGIN, run, save_pdb, small_benchmark, wait_until

CODES = split_codes("train", "validation", "test")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_benchmark(tmp_path_factory.mktemp("benchmark"), CODES)


@pytest.mark.parametrize(
    ("shape", "pairwise"),
    [
        (Architecture(layers=1), False),
        (Architecture(layers=1), True),
        (Architecture("attention", 1, "structure", "product", 16), False),
    ],
)
def test_training_learns_repeats_and_resumes(shape, pairwise, folder, tmp_path, monkeypatch):
    benchmark, codes = Benchmark([folder]), CODES[:8]
    schedule = Schedule(30, 0.005, noise=0.1, pairwise=pairwise)
    recipe = Recipe(shape, schedule, [[c] for c in codes], [codes[:2], codes[2:4]])
    whole = training.train(recipe, benchmark, tmp_path / "a.safetensors", progress=False)
    assert whole.card["held_out"]["summary"]["mean_auc"] > 0.85
    real, calls = training.fit, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(training, "fit", interrupted)
    again = (Recipe.load(whole.path), benchmark, tmp_path / "b.safetensors")
    with pytest.raises(KeyboardInterrupt):
        training.train(*again)
    training.train(*again)
    assert len(calls) == 3
    scores = [gcnviz.predict(*benchmark.partners(codes[0]), m).scores for m in (whole, again[2])]
    np.testing.assert_allclose(*scores, rtol=1e-3)


def test_calibration_recovers_known_probabilities():
    random, predictions = np.random.default_rng(0), []
    for size in (60, 90, 120, 150) * 3:
        logits = random.normal(size=(size, size))
        true = random.random(logits.shape) < 1 / (1 + np.exp(-(2 * logits - np.log(size**2) + 3)))
        predictions.append((torch.tensor(logits).float(), np.argwhere(true)))
    np.testing.assert_allclose(calibrate(predictions).pair[:2], (2, -1), atol=0.15)


def test_families_stay_in_one_fold(tmp_path):
    small_benchmark(tmp_path, ["AAAA", "BBBB"])
    for side, protein in zip("rl", gcnviz.example("4IZ7"), strict=True):
        save_pdb(protein, tmp_path / f"CCCC_{side}_b.pdb")
    families = find_families(Benchmark([tmp_path]), ["AAAA", "BBBB", "CCCC"])
    assert deal_folds(families, 2) == [["AAAA", "BBBB"], ["CCCC"]]


def test_the_benchmark_downloads_on_request(website, tmp_path, monkeypatch):
    with tarfile.open(website[0] / "db5.tgz", "w:gz") as archive:
        archive.add(small_benchmark(tmp_path, ["1AHW"]), "benchmark5.5/structures")
    monkeypatch.setenv("GCNVIZ_DB5_URL", f"{website[1]}/db5.tgz")
    benchmark = Benchmark(["download"])
    assert benchmark.codes == ["1AHW"]
    with pytest.raises(gcnviz.GcnvizError, match="lacks 229 of the 230"):
        benchmark.require(CODES)


def test_an_own_operator_trains_evaluates_and_predicts(folder, files, tmp_path):
    model, report = tmp_path / "mine.safetensors", tmp_path / "report.json"
    shape = ["--operator", "max-pool", "--layers", 1, "--width", 8, "--epochs", 1, "--refit"]
    for arguments in (
        ["train", "--data", folder, "--out", model, *shape],
        ["evaluate", "--data", folder, "--model", model, "--out", report],
        ["predict", *files, "--model", model],
    ):
        result = run(*arguments, "--plugin", PLUGIN)
        assert result.returncode == 0, result.stderr
    assert "scored by mine" in result.stderr
    assert len(json.loads(report.read_text())["complexes"]) == 55


def test_a_killed_sweep_resumes(folder, tmp_path):
    options = ["--operators", "no-convolution,diffusion-2", "--layers", "1", "--seeds", "0,1"]
    arguments = ["sweep", "--data", str(folder), "--out", str(tmp_path), *options, "--epochs", "1"]
    first = tmp_path / "no-convolution-1-seed0.safetensors"
    with subprocess.Popen([*GCNVIZ, *arguments, "--workers", "1"]) as process:
        wait_until(lambda: len(list(tmp_path.glob("*.safetensors"))) > 1)
        process.kill()
    written = first.stat().st_mtime_ns
    assert run(*arguments).returncode == 0
    assert first.stat().st_mtime_ns == written
    assert pd.read_csv(tmp_path / "sweep.csv").shape == (4, 3 + 35 + 55)
    assert "other settings" in run(*arguments, "--dropout", "0.3").stderr


def test_no_shipped_model_has_seen_a_test_complex():
    for name in shipped_models():
        assert not set(Recipe.load(name).codes) & set(split_codes("test")), name


@pytest.fixture(scope="module")
def db5(data):
    return Benchmark([data / "db5.tar.xz"])


def test_label_counts_match_the_papers(db5):
    for splits, count in ((("train", "validation"), 16_004), (("test",), 4_871)):
        found = (
            mapped_contacts(*db5.partners(c), *db5.partners(c, True)) for c in split_codes(*splits)
        )
        assert sum(map(len, found)) == pytest.approx(count, rel=0.03)


@pytest.mark.parametrize("name", ["node-edge-average", "gcnviz-structure"])
def test_model_cards_tell_the_truth(name, db5):
    model, codes = gcnviz.load_model(name), split_codes("test")[:12]
    measured = evaluate(replace(model), db5, codes, progress=False)["complexes"]
    for code in codes:
        recorded = model.card["test"]["complexes"][code]["auc"]
        assert measured[code]["auc"] == pytest.approx(recorded, abs=2e-3)
