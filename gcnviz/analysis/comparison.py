"""How several models differ on one complex."""

from collections.abc import Iterable, Sequence

import numpy as np

from gcnviz.analysis.prediction import Prediction, predict
from gcnviz.graph.residue_graph import build_graph
from gcnviz.nn.library import ModelLike
from gcnviz.structure.partners import read_partners
from gcnviz.structure.read import Source


def compare(
    receptor: Source, ligand: Source, models: Iterable[ModelLike], device: str = "auto"
) -> list[Prediction]:
    """A prediction for each model; features are computed once."""
    partners = read_partners(receptor, ligand)
    return [predict(*partners, model, device) for model in models]


def site_ranks(prediction: Prediction) -> np.ndarray:
    """Each residue's percentile within its partner by interface score; 100 is the best."""
    return np.concatenate(
        [100 * (s.argsort().argsort() + 1) / len(s) for s in prediction.site_scores]
    )


def rank_difference(first: Prediction, second: Prediction) -> np.ndarray:
    """For each residue, how many percentiles higher the second model ranks it."""
    return site_ranks(second) - site_ranks(first)


def top_overlap(predictions: Sequence[Prediction], top: int = 100) -> np.ndarray:
    """(models, models): the share of their best pairs that two models have in common."""
    best = [set(map(tuple, prediction.top_pairs(top).tolist())) for prediction in predictions]
    return np.array([[len(a & b) / len(a) for b in best] for a in best])


def magnitude_by_degree(prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
    """Degrees in the 8 Å contact graph, and for each the mean length of the first convolution's
    output, relative to the mean over all residues."""
    layers = prediction.model.network.layers
    layer = next((k for k, operator in enumerate(layers, 1) if operator.hops), 1)
    degrees = np.concatenate(
        [build_graph(p, topology="contact").degrees for p in prediction.partners]
    )
    lengths = np.concatenate(
        [e.activations[layer].norm(dim=1).cpu().numpy() for e in prediction.encodings]
    )
    counts = np.bincount(degrees)
    seen = np.flatnonzero(counts >= min(3, counts.max()))
    return seen, np.bincount(degrees, lengths)[seen] / counts[seen] / max(lengths.mean(), 1e-12)
