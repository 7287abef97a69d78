from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import gcnviz
from gcnviz.graph import geometry
from gcnviz.graph.paper_features import protrusion
from tests.builders import piece


def test_the_papers_graph(partners):
    protein = partners[1]
    graph, distances = gcnviz.build_graph(protein), cdist(protein.centres, protein.centres)
    assert graph.nodes.shape == (131, 70) == (131, len(graph.feature_names))
    np.testing.assert_array_equal(graph.neighbours, distances.argsort(1)[:, 1:21])
    closeness = np.exp(-(np.take_along_axis(distances, graph.neighbours, 1) ** 2) / (2 * 18**2))
    np.testing.assert_allclose(graph.edges[..., 0], closeness, atol=1e-5)
    network = graph.to_networkx()
    assert network.number_of_edges() == 131 * 20
    assert network.nodes[0]["label"] == protein.labels[0]
    assert network.edges[0, graph.neighbours[0, 2]]["rank"] == 3


def test_the_contact_graph_is_undirected_and_its_degrees_vary(partners):
    protein = partners[1]
    graph = gcnviz.build_graph(protein, topology="contact")
    near = np.argwhere((cdist(protein.centres, protein.centres) <= 8) & ~np.eye(131, dtype=bool))
    assert set(map(tuple, graph.edge_list())) == set(map(tuple, near))
    assert np.ptp(graph.degrees) > 5


def test_surface_area_agrees_with_biotite(partners):
    import biotite.structure

    protein = partners[1]
    atoms = biotite.structure.AtomArray(len(protein.coords))
    atoms.coord = protein.coords
    radii = np.array([{"C": 1.87, "N": 1.65, "O": 1.4, "S": 1.85}[e] for e in protein.elements])
    theirs = biotite.structure.sasa(atoms, ignore_ions=False, vdw_radii=radii)
    ours = geometry.geometry(protein).areas
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.02)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.98


def test_protrusion_follows_the_exact_atom_count(partners):
    protein = partners[1]
    filled = 20.1 * (cdist(protein.coords, protein.coords) < 10).sum(1)
    exact = np.log1p(np.maximum(4188.8 - filled, 0) / filled)
    means = np.add.reduceat(exact, protein.first_atom) / protein.atom_count
    assert np.corrcoef(protrusion(protein)[:, 0], means)[0, 1] > 0.98


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize(
    "model", ["order-dependent", "spectral", "diffusion-5", "gcnviz-structure"]
)
def test_tiny_proteins(size, model, partners):
    tiny = piece(partners[0], 5, 5 + size)
    assert (gcnviz.build_graph(tiny).degrees == size - 1).all()
    result = gcnviz.predict(tiny, partners[1], model)
    assert result.scores.shape == (size, 131)
    assert np.isfinite(result.scores).all()


def test_too_many_residues_are_refused_before_any_work(partners, monkeypatch):
    monkeypatch.setattr(geometry, "MAX_RESIDUES", 100)
    receptor, ligand = map(replace, partners)
    with pytest.raises(gcnviz.GcnvizError, match="131 residues; the limit is 100"):
        gcnviz.predict(receptor, ligand, "node-edge-average")
    assert not receptor.derived


def test_another_model_recomputes_no_feature(partners, monkeypatch):
    fresh = [replace(protein) for protein in partners]
    gcnviz.predict(*fresh, "node-edge-average")
    before = dict(fresh[0].derived)
    monkeypatch.setattr(geometry, "measure", None)
    gcnviz.predict(*fresh, "dtnn")
    assert all(before[key] is value for key, value in fresh[0].derived.items())


def test_long_chains_are_windowed_and_cached(language_model, partners, monkeypatch):
    sequence = partners[1].sequence
    monkeypatch.setattr(language_model, "CONTEXT", 64)
    values = language_model.embed_sequence(f"{sequence}A")
    assert values.shape == (132, 500)
    np.testing.assert_allclose(
        values[:30], language_model.embed_sequence(sequence[:64])[:30], atol=0.01
    )
    monkeypatch.setattr(language_model, "_run", None)
    np.testing.assert_array_equal(language_model.embed_sequence(f"{sequence}A"), values)


def test_the_embedding_is_that_of_the_unmodified_language_model(language_model, partners):
    from transformers import AutoModel, AutoTokenizer

    name, sequence = language_model.MODEL, partners[1].sequence
    tokens = AutoTokenizer.from_pretrained(name, local_files_only=True)(
        sequence, return_tensors="pt"
    )
    hidden = AutoModel.from_pretrained(name, local_files_only=True)(**tokens).last_hidden_state
    ours = language_model.embed_sequence(sequence)[:, : language_model.WIDTH]
    np.testing.assert_allclose(ours, hidden[0, 1:-1].detach().numpy(), rtol=1e-3, atol=1e-4)
