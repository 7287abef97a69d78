import numpy as np
import pytest
import torch

import gcnviz
from gcnviz.analysis import activations, comparison
from gcnviz.analysis.recorded import SWEPT


@pytest.fixture(scope="module", params=[*SWEPT, "gcnviz-structure"])
def result(request, partners):
    return gcnviz.predict(*partners, request.param)


def log_odds(result, inputs):
    network = result.model.network
    receptor, ligand = (
        network.head(network.activations(x, encoding.neighbourhood)[-1])
        for x, encoding in zip(inputs, result.encodings, strict=True)
    )
    return result.model.calibration.pair[0] * network.head.pairs(receptor[51], ligand)


def test_no_gradient_or_influence_reaches_outside_the_field(result):
    receptor, x = (encoding.activations[0].clone() for encoding in result.encodings)
    (gradient,) = torch.autograd.grad(log_odds(result, [receptor, x.requires_grad_()])[0], x)
    field = gcnviz.receptive_field(result, "ligand", 0)
    for effect in (gradient.numpy(), gcnviz.influence(result, 51, 0).by_residue(1)):
        assert not effect[field < 0].any()
        assert effect[field == field.max()].any()


def test_influence_equals_the_integral_on_the_whole_graphs(result):
    inputs = [encoding.activations[0] for encoding in result.encodings]
    roots, weights = np.polynomial.legendre.leggauss(8)
    expected = 0
    for t, weight in zip(((roots + 1) / 2).tolist(), (weights / 2).tolist(), strict=True):
        scaled = [(t**2 * x).requires_grad_() for x in inputs]
        gradients = torch.autograd.grad(log_odds(result, scaled)[0], scaled)
        expected += 2 * t * weight * (torch.cat(gradients) * torch.cat(inputs)).sum(1).numpy()
    found = gcnviz.influence(result, 51, 0)
    np.testing.assert_allclose(np.r_[found.by_residue(0), found.by_residue(1)], expected, atol=1e-4)


def test_influences_add_up_to_the_rise_over_average_inputs(result):
    receptor, ligand = (encoding.activations[0] for encoding in result.encodings)
    real = log_odds(result, [receptor, ligand])
    pair = real[85] - log_odds(result, [0 * receptor, 0 * ligand])[85]
    site = real.logsumexp(0) - log_odds(result, [0 * receptor, ligand]).logsumexp(0)
    for residues, rise in (((51, 85), pair), ((51, None), site)):
        found = gcnviz.influence(result, *residues)
        total = found.by_residue(0).sum() + found.by_residue(1).sum()
        assert total == pytest.approx(rise.item(), rel=0.12, abs=0.05)
        assert sum(found.by_feature().values()) == pytest.approx(total, abs=1e-3)


def test_the_field_grows_by_one_hop_a_layer(prediction):
    network = prediction.encodings[1].graph.to_networkx()
    import networkx as nx

    for layer in (0, 1, 2):
        hops = gcnviz.receptive_field(prediction, "ligand", "B:PHE86", layer)
        found = {k: hop for k, hop in enumerate(hops) if hop >= 0}
        assert found == nx.single_source_shortest_path_length(network, 85, layer)


def test_terms_add_up_to_the_activation(result):
    for layer in range(1, len(result.model.network.layers) + 1):
        step = gcnviz.convolution_step(result, "receptor", "A:TYR54", layer)
        np.testing.assert_allclose(sum(step.terms.values()), step.total, atol=1e-3)
        np.testing.assert_allclose(step.output, gcnviz.activations(result, layer)[51], atol=1e-3)


def test_what_if_equals_a_full_rerun(result):
    neighbour = int(result.encodings[1].graph.neighbours[0, 0])
    before = result.scores.copy()
    masked = gcnviz.what_if(result, [("receptor", "A:TYR54"), ("ligand", 0, neighbour)])
    network = result.model.network
    assert not masked.encodings[0].neighbourhood.mask[51].any()
    assert masked.encodings[1].neighbourhood.mask[0, 0] == 0
    hidden = [network.activations(e.activations[0], e.neighbourhood)[-1] for e in masked.encodings]
    logits = network.head.matrix(*map(network.head, hidden))
    expected = result.model.calibration.pair_probabilities(logits, logits.numel())
    np.testing.assert_allclose(masked.scores, expected, rtol=2e-3, atol=1e-8)
    assert not np.allclose(masked.scores[51], before[51])
    np.testing.assert_array_equal(result.scores, before)


def test_channel_statistics(prediction):
    values = gcnviz.activations(prediction, 1)
    singular = np.linalg.svd(values - values.mean(0), compute_uv=False) ** 2
    _, shares = activations.principal_components(prediction, 1)
    np.testing.assert_allclose(shares, singular[:2] / singular.sum(), rtol=0.01)
    assert not values[:, activations.dead_channels(prediction, 1)].any()
    assert next(iter(activations.followed_features(prediction, 0, 20))) == "relative exposure"
    assert activations.smoothing(prediction)[-1] > activations.smoothing(prediction)[0]


def test_comparisons(partners):
    summed, mean = gcnviz.compare(*partners, ["self-sum", "mean"])
    overlap = comparison.top_overlap([summed, mean])
    assert overlap[0, 0] == 1 > overlap[0, 1] == overlap[1, 0]
    assert comparison.rank_difference(summed, mean).sum() == pytest.approx(0, abs=1e-6)
    slopes = [np.polyfit(*comparison.magnitude_by_degree(p), 1)[0] for p in (summed, mean)]
    assert slopes[0] > slopes[1]


def test_the_recorded_sweep_is_whole():
    table = gcnviz.benchmark_table()
    assert (len(table), table.paper.notna().sum()) == (42, 26)
    assert table.seed_deviation.notna().all()
