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


@cached(
    LRUCache(_KEPT_RESIDUES, getsizeof=lambda encoding: len(encoding.vectors)),
    key=lambda path, *rest: (path, path.is_file() and path.stat().st_mtime_ns, *rest),
    lock=threading.Lock(),
)
def _recent(path: Path, chains: str | None, model: Model, folder: Path) -> Encoding:
    return encode(_shared_graph(read_protein(path, chains), model, folder), model)


def encode_partners(
    paths: Sequence[Path | None],
    chains: Sequence[str | None],
    model: Model,
    reused: Collection[Path],
    folder: Path,
) -> list[Encoding]:
    """The graphs of ``reused`` files are kept in ``folder``, which all workers can see."""

    def encoded(protein: Protein) -> Encoding:
        if protein.path in reused:
            return encode(_shared_graph(protein, model, folder), model)
        return encode(graph_for(protein, model), model)

    if paths[1] is None:
        return [encoded(protein) for protein in read_partners(paths[0], None, *chains)]
    return [
        _recent(path, own, model, folder)
        if path and path in reused
        else encoded(read_protein(path, own))
        for path, own in zip(paths, chains, strict=True)
    ]
