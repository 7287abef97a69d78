"""The effective receptive field: how much each input moves one score."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.polynomial.legendre import leggauss

from gcnviz.analysis.prediction import Prediction, Residue
from gcnviz.analysis.receptive_field import dependencies
from gcnviz.errors import GcnvizError
from gcnviz.graph.features import FEATURE_SETS
from gcnviz.nn.neighbourhood import Neighbourhood

PARTNERS = 200  # the likeliest partners that one residue's score is summed over
POINTS = 8  # at which the integral is taken


@dataclass(frozen=True)
class Influence:
    """Integrated gradients, in log-odds. Each feature of each residue gets its share of how much
    higher the score is than if every input had its training average."""

    rows: dict[int, np.ndarray]  # by side: the residues in the exact field
    values: dict[int, np.ndarray]  # by side: (those residues, features)
    sizes: tuple[int, ...]
    features: str

    def by_residue(self, side: int) -> np.ndarray:
        total = np.zeros(self.sizes[side])
        if side in self.rows:
            total[self.rows[side]] = self.values[side].sum(1)
        return total

    def by_feature(self) -> dict[str, float]:
        """A language model's dimensions mean nothing one by one, so they are summed."""
        totals = iter(sum(values.sum(0) for values in self.values.values()).tolist())  # type: ignore[union-attr]
        named: dict[str, float] = {}
        for group in FEATURE_SETS[self.features]:
            columns = {column: next(totals) for column in group.columns}
            named |= {group.name: sum(columns.values())} if len(columns) > 100 else columns
        return named


def _path() -> np.ndarray:
    """Shares of the way from the average input to the real one, and their quadrature weights.

    A score tends to rise at the start and then lie flat, most of all behind a layer norm, where a
    plain gradient sees next to nothing. So the points crowd towards the start.
    """
    roots, weights = leggauss(POINTS)
    roots = (roots + 1) / 2
    return np.array([roots**2, weights * roots])


def influence(
    prediction: Prediction, receptor: Residue | None = None, ligand: Residue | None = None
) -> Influence:
    """On a pair's score; or, given one residue, on its total over its best partners, held fixed."""
    given = [(side, name) for side, name in enumerate((receptor, ligand)) if name is not None]
    if not given:
        raise GcnvizError("name a receptor residue, a ligand residue, or both")
    network = prediction.model.network
    located = dict(prediction.locate(*residue) for residue in given)
    vectors = [encoding.vectors[None] for encoding in prediction.encodings]
    if len(located) == 1:
        ((side, row),) = located.items()
        best = np.argsort(-prediction.scores.take(row, axis=side))[:PARTNERS]
        vectors[1 - side] = vectors[1 - side][:, best]
    # Work on the fields alone, so that the cost does not grow with the proteins.
    inputs: list[torch.Tensor] = []
    fields, parts, wanted = {}, [], []
    for side, row in located.items():
        needed = dependencies(prediction, side, row, len(network.layers))
        start = sum(map(len, inputs))
        fields[side] = field = np.unique(np.concatenate(needed))
        wanted.append([start + np.searchsorted(field, rows) for rows in needed[1:]])
        encoding, index = prediction.encodings[side], torch.as_tensor(field, device=network.device)
        parts.append(encoding.neighbourhood.subgraph(index))
        inputs.append(encoding.activations[0][index])
    # One graph holds a copy of them for each point of the path.
    x, graph = torch.cat(inputs), Neighbourhood.union([Neighbourhood.union(parts)] * POINTS)
    shares, weights = x.new_tensor(_path())
    copies = len(x) * np.arange(POINTS)[:, None]
    by_layer = [
        torch.as_tensor(copies + np.concatenate(rows), device=x.device).flatten()
        for rows in zip(*wanted, strict=True)
    ]
    points = (shares[:, None, None] * x).flatten(0, 1).requires_grad_()
    unread = [x.new_zeros(len(points), layer.outputs) for layer in network.layers]
    with torch.enable_grad():
        last = network.rerun(points, graph, [points, *unread], by_layer)[-1]
        own = network.head(last[by_layer[-1]]).unflatten(0, (POINTS, -1)).split(1, dim=1)
        for side, vector in zip(fields, own, strict=True):
            vectors[side] = vector
        logits = prediction.model.calibration.pair[0] * network.head.pairs(*vectors)
        (gradient,) = torch.autograd.grad(logits.logsumexp(1) @ weights, points)
    effects = (gradient.unflatten(0, (POINTS, -1)).sum(0) * x).cpu().numpy()
    values = dict(zip(fields, np.split(effects, [len(inputs[0])]), strict=False))
    return Influence(
        fields, values, prediction.scores.shape, prediction.model.architecture.features
    )
