"""A complex as the training loop needs it, cached on disk."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors.numpy import load_file, save
from torch import Tensor
from tqdm.auto import tqdm

from gcnviz.errors import GcnvizError
from gcnviz.graph.features import FEATURE_VERSION
from gcnviz.graph.residue_graph import build_graph
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.network import Architecture
from gcnviz.storage import cache_folder, write_atomically
from gcnviz.structure.contacts import mapped_contacts
from gcnviz.training.benchmark import Benchmark


@dataclass(frozen=True)
class Sample:
    """Both partners as one graph with no edge between them, the receptor's residues first."""

    code: str
    nodes: Tensor
    graph: Neighbourhood
    shape: tuple[int, int]
    contacts: np.ndarray  # (pairs, 2): receptor row, ligand row


def _arrays(
    benchmark: Benchmark, code: str, bound: bool, architecture: Architecture, device: str
) -> dict[str, np.ndarray]:
    features, topology = architecture.features, architecture.topology
    digest = hashlib.sha256(f"{FEATURE_VERSION} {features} {topology}".encode())
    for source in benchmark.paths(code, bound) + benchmark.paths(code, bound=True):
        digest.update(source.read_bytes())
    path = cache_folder("features") / f"{code}-{digest.hexdigest()[:20]}.safetensors"
    if not path.exists():
        partners = benchmark.partners(code, bound)
        arrays = {"contacts": mapped_contacts(*partners, *benchmark.partners(code, bound=True))}
        if not len(arrays["contacts"]):
            raise GcnvizError(f"the bound partners of {code} do not touch")
        for side, protein in zip("rl", partners, strict=True):
            graph = build_graph(protein, features, topology, device)
            arrays[f"{side}.nodes"], arrays[f"{side}.edges"] = graph.nodes, graph.edges
            arrays[f"{side}.neighbours"] = graph.neighbours.astype(np.int32)
        write_atomically(path, save({k: np.ascontiguousarray(v) for k, v in arrays.items()}))
    return load_file(path)


def load_samples(
    benchmark: Benchmark,
    codes: Sequence[str],
    architecture: Architecture,
    device: torch.device,
    bound: bool = False,
    progress: bool = True,
) -> list[Sample]:
    benchmark.require(codes)
    samples = []
    for code in tqdm(codes, "features", unit="complex", leave=False, disable=not progress):
        arrays = _arrays(benchmark, code, bound, architecture, str(device))
        nodes = [torch.from_numpy(arrays[f"{side}.nodes"]) for side in "rl"]
        graph = Neighbourhood.union(
            [
                Neighbourhood.from_arrays(arrays[f"{s}.neighbours"], arrays[f"{s}.edges"], device)
                for s in "rl"
            ]
        )
        shape = len(nodes[0]), len(nodes[1])
        samples.append(Sample(code, torch.cat(nodes).to(device), graph, shape, arrays["contacts"]))
    return samples
