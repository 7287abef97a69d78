"""Each operator against its equation, written out node by node."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from torch_geometric import nn as pyg

import gcnviz
from gcnviz.analysis.recorded import SWEPT
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import find_operator

ALL = [*SWEPT, "attention"]
WIDTH = 8


def case(name, size=12, seed=0):
    """A layer, features, and an undirected graph in which node 0 is isolated."""
    torch.manual_seed(seed)
    layer = find_operator(name)(WIDTH, WIDTH, 2).eval().requires_grad_(False)
    for parameter in layer.parameters():
        parameter.normal_(0, 0.3)
    adjacency = np.triu(np.random.default_rng(seed).random((size, size)) < 0.4, 1)
    adjacency[0] = False
    adjacency = adjacency | adjacency.T
    graph = Neighbourhood.from_adjacency(adjacency)
    graph = Neighbourhood(graph.index, graph.mask, 3 * torch.rand(*graph.index.shape, 2))
    return layer, torch.randn(size, WIDTH), graph, torch.tensor(adjacency).float()


def literal_node(name, layer, x, i, neighbours):
    """``neighbours`` holds (rank, j, A_ij)."""
    p = dict(layer.named_parameters())

    def mean(message):
        return sum(message(k, x[j], a) for k, j, a in neighbours) / max(len(neighbours), 1)

    if name == "dtnn":
        return x[i] + mean(lambda k, xj, a: torch.tanh(layer.mix(layer.node(xj) * layer.edge(a))))
    if name == "attention":
        n = layer.norm(x)
        total = x[i] + layer.centre(n[i]) + p["bias"]
        if neighbours:
            hidden = [
                layer.ends(n[i])[:16] + layer.ends(n[j])[16:] + layer.between(a)
                for _, j, a in neighbours
            ]
            alphas = layer.score(torch.stack(hidden).relu()).softmax(0)
            for alpha, (_, j, a) in zip(alphas, neighbours, strict=True):
                total = total + layer.neighbour(alpha.repeat_interleave(2) * n[j])
                total = total + layer.edge(torch.outer(alpha, a).flatten())
        return total.relu()
    message = {
        "no-convolution": lambda k, xj, a: 0,
        "single-weight": lambda k, xj, a: p["centre.weight"] @ xj,
        "node-average": lambda k, xj, a: p["neighbour.weight"] @ xj,
        "node-edge-average": lambda k, xj, a: p["neighbour.weight"] @ xj + p["edge.weight"] @ a,
        "order-dependent": lambda k, xj, a: xj @ p["neighbour"][k] + a @ p["edge"][k],
    }[name]
    return (p["centre.weight"] @ x[i] + mean(message) + p["bias"]).relu()


def literal_diffusion(layer, x, kernel):
    p = kernel / kernel.sum(1, keepdim=True)
    return torch.cat([w * (p.matrix_power(h) @ x) for h, w in enumerate(layer.weights)], 1).relu()


def literal(name, layer, x, graph, a):
    hat = a + torch.eye(len(a))
    d = torch.diag(hat.sum(1))
    mixing = {"sum": a, "self-sum": hat, "mean": d.inverse() @ hat}
    mixing["spectral"] = d.inverse().sqrt() @ hat @ d.inverse().sqrt()
    if name in mixing:
        return (mixing[name] @ x @ layer.linear.weight.T).relu()
    lists = [
        [(k, j, graph.edges[i, k]) for k, j in enumerate(graph.index[i]) if graph.mask[i, k]]
        for i in range(len(x))
    ]
    if name.startswith("diffusion"):
        kernel = torch.eye(len(x))
        for i, neighbours in enumerate(lists):
            for _, j, edge in neighbours:
                kernel[i, j] = torch.exp(-(edge[0] ** 2) / 8)
        return literal_diffusion(layer, x, kernel)
    return torch.stack([literal_node(name, layer, x, i, n) for i, n in enumerate(lists)])


def close(ours, theirs):
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", ALL)
@given(size=st.integers(1, 20), seed=st.integers(0, 1000))
def test_equals_its_equation(name, size, seed):
    layer, x, graph, adjacency = case(name, size, seed)
    close(layer(x, graph), literal(name, layer, x, graph, adjacency))


@pytest.mark.parametrize("name", ALL)
def test_only_order_dependent_minds_the_order(name):
    layer, x, graph, _ = case(name)
    reverse = Neighbourhood(graph.index.flip(1), graph.mask.flip(1), graph.edges.flip(1))
    same = torch.allclose(layer(x, graph), layer(x, reverse), atol=1e-4)
    assert same == (name != "order-dependent")


@pytest.mark.parametrize("name", ALL)
def test_separate_terms_add_up(name):
    layer, x, graph, _ = case(name)
    rows = torch.tensor([0, 3, 7])
    terms = layer.terms(x, graph.at(rows, separate=True))
    assert terms.neighbours is None or terms.neighbours.shape[:2] == (3, graph.index.shape[1])
    close(layer.activate(terms.total()), layer(x, graph)[rows])


def test_diffusion_on_a_protein_equals_the_kernel_of_all_distances(partners):
    graph = gcnviz.build_graph(partners[1], topology="diffusion")
    layer, x = find_operator("diffusion-5")(WIDTH, 0, 1), torch.randn(131, WIDTH)
    kernel = torch.tensor(np.exp(-(cdist(*[partners[1].centres] * 2) ** 2) / 8)).float()
    ours = layer(x, Neighbourhood.from_arrays(graph.neighbours, graph.edges))
    close(ours, literal_diffusion(layer, x, kernel))


PYG = {
    "spectral": lambda: pyg.GCNConv(WIDTH, WIDTH, bias=False),
    "sum": lambda: pyg.SimpleConv("sum"),
    "self-sum": lambda: pyg.SimpleConv("sum", "self_loop"),
    "mean": lambda: pyg.SimpleConv("mean", "self_loop"),
    "node-average": lambda: pyg.SAGEConv(WIDTH, WIDTH),
    "single-weight": lambda: pyg.SAGEConv(WIDTH, WIDTH),
}


@pytest.mark.parametrize("name", PYG)
def test_equals_pytorch_geometric(name):
    layer, x, graph, adjacency = case(name)
    theirs = PYG[name]()
    if isinstance(theirs, pyg.SAGEConv):
        theirs.lin_r, theirs.lin_l.bias = layer.centre, layer.bias
        theirs.lin_l.weight = getattr(layer, "neighbour", layer.centre).weight
    elif name == "spectral":
        theirs.lin = layer.linear
    output = theirs(x, adjacency.nonzero().T)
    output = layer.linear(output) if isinstance(theirs, pyg.SimpleConv) else output
    close(layer(x, graph), output.relu())
