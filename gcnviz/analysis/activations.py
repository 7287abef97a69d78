"""What a layer's channels hold. Rows are the receptor's residues, then the ligand's."""

import numpy as np
import torch

from gcnviz.analysis.prediction import Prediction
from gcnviz.analysis.receptive_field import checked_layer


def activations(prediction: Prediction, layer: int | None = None) -> np.ndarray:
    """(residues, channels). Layer 0 is the standardised input."""
    layer = checked_layer(prediction, layer)
    return torch.cat([e.activations[layer] for e in prediction.encodings]).cpu().numpy()


def dead_channels(prediction: Prediction, layer: int | None = None) -> np.ndarray:
    """The channels that are zero for every residue of this complex."""
    return np.flatnonzero(~activations(prediction, layer).any(axis=0))


def principal_components(
    prediction: Prediction, layer: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """(residues, 2) coordinates, and the share of the variance on each axis."""
    x = torch.from_numpy(activations(prediction, layer))
    x = x - x.mean(0)
    # Subspace iteration from a fixed start: quick, and the same picture every time.
    basis = torch.randn(x.shape[1], 10, generator=torch.Generator().manual_seed(0))
    for _ in range(5):
        basis = torch.linalg.qr(x.T @ (x @ basis)).Q
    left, values, _ = torch.linalg.svd(x @ basis, full_matrices=False)
    points = (left * values)[:, :2]
    points = points * (points**3).sum(0).sign()
    return points.numpy(), (values[:2] ** 2 / (x**2).sum().clamp(min=1e-12)).numpy()


def followed_features(prediction: Prediction, layer: int, channel: int) -> dict[str, float]:
    """Each input feature's correlation with a channel over the residues, strongest first."""
    layer = checked_layer(prediction, layer)
    inputs = torch.cat([e.activations[0] for e in prediction.encodings])
    values = torch.cat([e.activations[layer][:, channel] for e in prediction.encodings])
    inputs, values = inputs - inputs.mean(0), values - values.mean()
    spread = inputs.square().sum(0).sqrt() * values.norm()
    correlation = torch.where(spread > 1e-4, values @ inputs / spread, 0).cpu().numpy()
    names = prediction.encodings[0].graph.feature_names
    return {names[k]: float(correlation[k]) for k in np.argsort(-np.abs(correlation))}


def smoothing(prediction: Prediction) -> np.ndarray:
    """For the input and each layer, the mean cosine similarity of neighbours' centred vectors.

    Unrelated vectors give 0, and 1 means that neighbours can no longer be told apart.
    """
    edges = sum(float(e.neighbourhood.mask.sum()) for e in prediction.encodings)
    totals = np.zeros(len(prediction.encodings[0].activations))
    for encoding in prediction.encodings:
        graph = encoding.neighbourhood
        for layer, x in enumerate(encoding.activations):
            unit = torch.nn.functional.normalize(x - x.mean(0))
            totals[layer] += float((unit * graph.sum(unit, graph.mask)).sum())
    return totals / max(edges, 1)


def telling_channel(prediction: Prediction, layer: int | None = None) -> int:
    """The channel that rises most with the interface score: a good one to look at first."""
    x = torch.from_numpy(activations(prediction, layer))
    scores = torch.from_numpy(np.concatenate(prediction.site_scores))
    x = x - x.mean(0)
    return int(((scores - scores.mean()) @ x / (x.square().sum(0).sqrt() + 1e-6)).argmax())
