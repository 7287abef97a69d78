"""The views without a browser."""

import gc
import weakref

import numpy as np
import pytest

import gcnviz
from gcnviz.analysis import prediction as predicting
from gcnviz.nn.operator import load_plugin
from gcnviz.nn.shelf import shipped_models
from gcnviz.views import plots
from gcnviz.views.case import Case, example_case
from gcnviz.views.catalogue import VIEWS, follow_tab
from gcnviz.views.colouring import SCHEMES
from gcnviz.views.loading_view import LoadingView
from gcnviz.views.state import State
from tests.builders import COMPLEX, PLUGIN, piece, random_model


@pytest.fixture
def state():
    return State(example_case("1EMV"), gcnviz.load_model("node-edge-average"))


def exercise(state):
    for layer in range(len(state.prediction.model.network.layers) + 1):
        state.update(layer=layer)
        state.select(0, 1)
    for scheme in (*SCHEMES, "relative exposure"):
        state.update(colour_by=scheme)
    state.select(None, 0)
    state.mask((1, 0))
    state.update(channel=10**6, opening=0.7, style="graph")
    assert not state.error


def test_every_view_works_for_every_model(state, language_model):
    load_plugin(PLUGIN)
    state.models = state.models | {"max-pool": random_model("max-pool")}
    views = {name: build(state) for name, build in VIEWS.items()}
    for name in (*shipped_models(), "max-pool"):
        state.update(model=name)
        exercise(state)
        assert f"scored by {name}" in views["notes"].body.text
        assert name in [p.model.name for p in views["compare"].predictions]
    assert "max<sub>j</sub>" in views["convolution"].equation.text


@pytest.mark.parametrize("model", ["sum", "gcnviz-structure"])
def test_every_view_works_for_one_residue(model, partners):
    state = State(
        Case.of(piece(partners[0], 0, 1), piece(partners[1], 0, 2)), gcnviz.load_model(model)
    )
    views = {name: build(state) for name, build in VIEWS.items()}
    exercise(state)
    assert len(views["table"].source.data["rank"]) == 2


def test_selecting_never_reruns_the_model_or_resends_atoms(state, monkeypatch):
    views = {name: build(state) for name, build in VIEWS.items()}
    scene, sent = views["structure"].scene, []
    scene.param.watch(sent.append, ["molecule", "edges"], onlychanged=False)
    monkeypatch.setattr(predicting, "encode", None)
    monkeypatch.setattr(predicting, "pair_scores", None)
    best = tuple(state.prediction.top_pairs(3)[2].tolist())
    views["table"].source.selected.indices = [2]
    assert (state.selection, scene.marks["selected"]) == (best, [best[0], 83 + best[1]])
    scene.click = {"count": 1, "residue": 90, "extend": False}
    assert (state.selection, sent) == ((None, 7), [])
    assert scene.molecule["labels"] == [p.labels for p in state.prediction.partners]


def test_hidden_tabs_do_nothing(state):
    opened = []
    follow_tab(state, opened.append, lambda placed, shown: None)
    assert len(opened) == 1
    state.tab = "Accuracy"
    before = opened[0].caption.text
    state.select("A:TYR55")
    assert opened[0].caption.text == before
    state.tab = "Receptive field"
    assert (len(opened), opened[0].caption.text != before) == (2, True)


def test_large_matrices_keep_their_maxima():
    matrix = np.random.default_rng(0).random((1000, 35), np.float32)
    image, steps = plots.block_maxima(matrix, 30)
    assert (image.shape, steps) == ((30, 18), [34, 2])
    assert (image[1, 2], image[-1, -1]) == (matrix[34:68, 4:6].max(), matrix[986:, 34:].max())


def test_errors_leave_the_last_good_view(state):
    loading, before = LoadingView(state), state.prediction
    loading.upload(0, ("broken.pdb", b"nothing"))
    assert "cannot read broken.pdb" in state.error
    state.model = str(shipped_models()["dtnn"])
    assert "there is no model" in state.error
    assert (state.prediction, state.model) == (before, "node-edge-average")


def test_stale_work_is_dropped(state):
    queue = []
    state.launch = queue.append
    state.load("first", lambda: example_case("4IZ7"))
    state.model = "dtnn"
    for finish in [job() for job in queue][::-1]:
        finish()
    assert (state.case.title[:4], state.prediction.model.name, state.busy) == ("4IZ7", "dtnn", "")


def test_two_files_are_scored_only_against_a_reference(state, files):
    loading = LoadingView(state)
    for side, path in enumerate(files):
        loading.upload(side, (path.name, path.read_bytes()))
    assert (state.case.contacts, state.case.posed) == (None, False)
    loading.upload_reference(("bound.pdb.gz", COMPLEX.read_bytes()))
    np.testing.assert_array_equal(state.case.contacts, example_case("1EMV").contacts)


def test_an_upload_is_freed_with_its_state(files):
    state = State(Case.of(*map(gcnviz.read_protein, files)), gcnviz.load_model("dtnn"))
    views, upload = [build(state) for build in VIEWS.values()], weakref.ref(state.prediction.ligand)
    del state, views
    gc.collect()
    assert upload() is None


def test_the_widgets_selection_goes_both_ways(prediction):
    explorer, seen = gcnviz.explore(prediction, views="table"), []
    linked = explorer.view("matrix")
    linked.observe(lambda change: seen.append(change.new), "selection")
    explorer.selection = ("tyr54", None)
    explorer.state.select(0, 0)
    assert seen == [("A:TYR54", None), ("A:LEU3", "B:MET1")]
    with pytest.raises(gcnviz.GcnvizError, match="no residue 999"):
        explorer.selection = ("999", None)
    assert explorer.selection == seen[-1]
