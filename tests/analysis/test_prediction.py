import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr

import gcnviz
from gcnviz.analysis import metrics
from gcnviz.analysis.pose import facing
from gcnviz.analysis.relatives import training_relative
from gcnviz.structure.read import parse_protein
from gcnviz.structure.write import pdb_text
from tests.builders import COMPLEX, ROOT


@pytest.fixture(scope="module", params=["node-edge-average", "gcnviz-structure", "gcnviz-esm"])
def model(request):
    if request.param == "gcnviz-esm":
        request.getfixturevalue("language_model")
    return request.param


@settings(max_examples=5)
@given(seed=st.integers(0, 1000))
def test_pose_does_not_matter(model, partners, seed):
    moved = partners[1].moved(Rotation.random(rng=seed).as_matrix(), np.full(3, seed / 10))
    saved = parse_protein(pdb_text(moved).encode(), "moved.pdb")
    scores = [gcnviz.predict(partners[0], p, model).scores.ravel() for p in (partners[1], saved)]
    assert spearmanr(*scores).statistic > 0.9999


def test_swapping_the_partners_transposes_the_scores(model, partners):
    forward, backward = (gcnviz.predict(*order, model) for order in (partners, partners[::-1]))
    np.testing.assert_allclose(forward.scores, backward.scores.T, rtol=1e-3)


def test_one_file_scores_like_two(model, files):
    together, apart = gcnviz.predict(COMPLEX, model=model), gcnviz.predict(*files, model)
    np.testing.assert_array_equal(together.scores, apart.scores)


@pytest.mark.parametrize("top", [0, 1, 20, 100, 500, 10**6, None])
def test_pairs_are_the_best_in_order(prediction, top):
    expected = np.sort(prediction.scores.ravel())[::-1][:top]
    np.testing.assert_array_equal(prediction.pairs(top).score, expected)


def test_tables_use_the_authors_numbering(prediction):
    best, sites = prediction.pairs(1).iloc[0], prediction.sites()
    i, j = np.unravel_index(prediction.scores.argmax(), (83, 131))
    assert best.receptor_number == prediction.receptor.residues.number[i] == i + 3
    assert best.ligand_name == prediction.ligand.residues.name[j]
    assert (len(sites), set(sites.model)) == (214, {"node-edge-average"})
    assert sites.score.between(0, 1).all()
    assert prediction.receptor.labels[i] in prediction._repr_html_()


def test_the_default_uses_the_language_model(language_model, partners):
    result = gcnviz.predict(*partners)
    assert (result.model.name, result.notes) == ("gcnviz-esm", ())
    assert gcnviz.accuracy(result.scores, gcnviz.contacts(*partners))["auc"] > 0.9


def test_metrics_against_their_definitions():
    scores = np.array([[0.9, 0.8, 0.7], [0.6, 0.6, 0.1]])
    figures = metrics.accuracy(scores, np.array([[0, 1], [1, 0]]))
    assert figures["auc"] == pytest.approx((3 + 1.5) / 8)
    assert (figures["first_true_rank"], figures["top_1"]) == (2, 0)
    assert figures["top_10"] == pytest.approx(2 / 6)


def test_unposed_partners_face_each_other_without_touching(prediction):
    receptor, ligand = facing(prediction)
    assert not len(gcnviz.contacts(receptor, ligand, 3))
    assert receptor.centres[:, 0].mean() < 0 < ligand.centres[:, 0].mean()
    best = np.argsort(-prediction.site_scores[0])[:8]
    assert receptor.centres[best, 0].mean() > receptor.centres[:, 0].mean()


def test_training_relatives(prediction, partners):
    assert training_relative(prediction.model, *partners[::-1]).code == "7CEI"
    assert training_relative(prediction.model, *gcnviz.example("4IZ7")) is None
    knowing = replace(prediction.model, card={"training": {"SELF": [p.sequence for p in partners]}})
    assert training_relative(knowing, *partners).identity == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_five_thousand_a_side_fit_in_two_gigabytes():
    script = (
        "import gcnviz; from benchmarks.inputs import assembly;"
        "p = gcnviz.predict(assembly(5000), assembly(5000), 'gcnviz-structure');"
        "p.pairs(); p.sites();"
        "print(p.scores.size, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    pairs, kilobytes = map(
        int, subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split()
    )
    assert pairs >= 25e6
    assert kilobytes < 2e6
