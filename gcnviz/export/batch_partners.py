"""The partners of a batch's rows. A protein that several rows name is worked on once."""

import hashlib
import threading
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached
from filelock import FileLock
from safetensors.numpy import load_file, save

from gcnviz.analysis.prediction import Encoding, encode, graph_for
from gcnviz.graph.residue_graph import ResidueGraph
from gcnviz.nn.checkpoint import Model
from gcnviz.storage import write_atomically
from gcnviz.structure.partners import read_partners
from gcnviz.structure.protein import Protein
from gcnviz.structure.read import read_protein

_KEPT_RESIDUES = 15_000  # in each worker's memory; about 200 MB


def _shared_graph(protein: Protein, model: Model, folder: Path) -> ResidueGraph:
    """Whichever worker meets the protein first computes its graph for all of them."""
    kind = model.architecture.features, model.architecture.topology
    path = folder / hashlib.sha256(repr((kind, protein.frame, protein.labels)).encode()).hexdigest()
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            graph = graph_for(protein, model)
            parts = {"nodes": graph.nodes, "neighbours": graph.neighbours, "edges": graph.edges}
            write_atomically(path, save({k: np.ascontiguousarray(v) for k, v in parts.items()}))
    parts = load_file(path)
    return ResidueGraph(protein, *kind, parts["nodes"], parts["neighbours"], parts["edges"])


def _encode(protein: Protein, model: Model, shared: Path | None = None) -> Encoding:
    graph = _shared_graph(protein, model, shared) if shared else graph_for(protein, model)
    return encode(graph, model)


@cached(
    LRUCache(_KEPT_RESIDUES, getsizeof=lambda encoding: len(encoding.vectors)),
    key=lambda path, *rest: (path, path.is_file() and path.stat().st_mtime_ns, *rest),
    lock=threading.Lock(),
)
def _recent(path: Path, chains: str | None, model: Model, folder: Path) -> Encoding:
    return _encode(read_protein(path, chains), model, folder)


def encode_partners(
    paths: Sequence[Path | None],
    chains: Sequence[str | None],
    model: Model,
    reused: Collection[Path],
    folder: Path,
) -> list[Encoding]:
    """The graphs of ``reused`` files are kept in ``folder``, which all workers can see."""
    if paths[1] is None:
        shared = folder if paths[0] in reused else None
        return [_encode(p, model, shared) for p in read_partners(paths[0], None, *chains)]
    return [
        _recent(path, own, model, folder)
        if path and path in reused
        else _encode(read_protein(path, own), model)
        for path, own in zip(paths, chains, strict=True)
    ]
