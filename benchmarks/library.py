"""Paths through the Python library."""

import shutil
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import torch

import gcnviz
from benchmarks.inputs import Result, assembly, timed
from benchmarks.usual_recipe import usual_recipe
from gcnviz.analysis.prediction import Encoding, combine, encode
from gcnviz.products import FastProducts
from gcnviz.storage import cache_folder

Inputs = dict[str, list[Path]]
EQ2 = "node-edge-average"


def forget_embeddings() -> None:
    shutil.rmtree(cache_folder("embeddings"), ignore_errors=True)


def full_prediction(paths: list[Path], model: str | None, repeats: int = 7) -> float:
    return timed(lambda: gcnviz.predict(*paths, model, "cpu"), repeats, forget_embeddings)


def scores(inputs: Inputs) -> Iterator[Result]:
    for model in (EQ2, None):
        gcnviz.predict(*gcnviz.example(), model, "cpu")  # loads the weights
    for name, paths in inputs.items():
        usual = timed(partial(usual_recipe, paths, gcnviz.load_model(EQ2, "cpu").network), 1)
        for label, model, repeats, target in (("Eq. 2", EQ2, 7, 50), ("default", None, 3, 10)):
            ours = full_prediction(paths, model, repeats)
            goal = f"{target}, from 600 residues"
            yield Result(f"File to scores, {label}", name, ours, "usual recipe", usual, goal)


def graphs(inputs: Inputs) -> Iterator[Result]:
    if find_spec("graphein") is None:
        return
    from graphein.protein import ProteinGraphConfig, construct_graph
    from graphein.protein.edges.distance import add_k_nn_edges
    from graphein.protein.features.nodes.amino_acid import amino_acid_one_hot

    config = ProteinGraphConfig(
        edge_construction_functions=[partial(add_k_nn_edges, k=20)],
        node_metadata_functions=[amino_acid_one_hot],
    )

    def ours(paths: list[Path]) -> object:
        return [gcnviz.build_graph(gcnviz.read_protein(path)) for path in paths]

    def theirs(paths: list[Path]) -> object:
        return [construct_graph(config, path=str(path), verbose=False) for path in paths]

    for name, paths in inputs.items():
        times = timed(partial(ours, paths)), timed(partial(theirs, paths), 1)
        yield Result("Graph with features", name, times[0], "Graphein", times[1], "10")


def layers(inputs: Inputs) -> Iterator[Result]:
    from torch_geometric.nn import SAGEConv

    model = gcnviz.load_model("node-average", "cpu")
    convolutions = []
    for layer in model.network.layers:
        convolution = SAGEConv(*layer.get_parameter("centre.weight").shape[::-1])
        convolution.lin_r.weight = layer.get_parameter("centre.weight")
        convolution.lin_l.weight = layer.get_parameter("neighbour.weight")
        convolution.lin_l.bias = layer.get_parameter("bias")
        convolutions.append(convolution)

    def ours(encoding: Encoding) -> object:
        with FastProducts():  # as in a prediction
            return model.network.activations(encoding.activations[0], encoding.neighbourhood)

    def theirs(x: torch.Tensor, adjacency: torch.Tensor) -> torch.Tensor:
        for convolution in convolutions:
            x = convolution(x, adjacency).relu()
        return x

    for name, paths in inputs.items():
        encoding = encode(gcnviz.build_graph(gcnviz.read_protein(paths[0])), model)
        x, edges = encoding.activations[0], torch.tensor(encoding.graph.edge_list().T)
        adjacency = torch.sparse_coo_tensor(edges, torch.ones(edges.shape[1]), (len(x), len(x)))
        adjacency = adjacency.to_sparse_csr()
        torch.testing.assert_close(
            theirs(x, adjacency), encoding.activations[-1], atol=1e-3, rtol=1e-3
        )
        times = timed(partial(ours, encoding), 51), timed(partial(theirs, x, adjacency), 51)
        yield Result("Eq. 1 layers", name, times[0], "PyG, CSR", times[1], "1")


def reuse(inputs: Inputs) -> Iterator[Result]:
    name, paths = list(inputs.items())[-3]
    for label, model in (("default", None), ("Eq. 2", EQ2)):
        full, result = full_prediction(paths, model, 3), gcnviz.predict(*paths, model, "cpu")
        ours = timed(partial(gcnviz.what_if, result, [("receptor", 100)]))
        yield Result(f"What-if, {label}", name, ours, "full prediction", full, "5")
    ours = timed(lambda: gcnviz.predict(*result.partners, "node-average", "cpu"))
    yield Result("Another model", name, ours, "first prediction", full, "features reused")


def gpu(inputs: Inputs) -> Iterator[Result]:
    if gcnviz.load_model(EQ2).network.device.type == "cpu":
        return
    graph = gcnviz.build_graph(assembly(1000))

    def score(device: str) -> None:  # the scores come back to the CPU, so the GPU has finished
        model = gcnviz.load_model(EQ2, device)
        combine(model, encode(graph, model), encode(graph, model))

    ours, theirs = (timed(partial(score, device), 15) for device in ("auto", "cpu"))
    yield Result(
        "Network and scores, GPU", "1,000 + 1,000", ours, "CPU", theirs, "10 ms on an H100"
    )
