"""Fitting a model's probabilities to predictions on complexes that it has not seen."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gcnviz.analysis.metrics import flat
from gcnviz.nn.calibration import Calibration, site_evidence

_BEST, _RANDOM = 1000, 2000  # false pairs kept of each complex


def _logistic(rows: list[np.ndarray]) -> tuple[float, float, float]:
    """Weighted logistic regression on rows of (evidence, log size, label, weight)."""
    table = torch.from_numpy(np.concatenate(rows)).double()
    centre, label, weight = table[:, :2].mean(0), table[:, 2], table[:, 3] / table[:, 2].sum()
    inputs = table[:, :2] - centre
    values = torch.tensor([1.0, 0.0, 0.0], dtype=torch.double, requires_grad=True)
    optimiser = torch.optim.LBFGS([values], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = inputs @ values[:2] + values[2]
        total = binary_cross_entropy_with_logits(logits, label, weight, reduction="sum")
        total = total + 1e-3 * ((values[0] - 1) ** 2 + values[1] ** 2)  # for tiny data sets
        total.backward()
        return total

    optimiser.step(loss)
    fitted = values.detach()
    fitted[0].clamp_(min=0.05)  # calibration must never reverse a ranking
    return float(fitted[0]), float(fitted[1]), float(fitted[2] - centre @ fitted[:2])


def _rows(
    evidence: np.ndarray, size: int, label: int | np.ndarray, weight: float = 1
) -> np.ndarray:
    return np.stack(np.broadcast_arrays(evidence, math.log(size), label, weight), axis=1)


def calibrate(predictions: Sequence[tuple[Tensor, np.ndarray]]) -> Calibration:
    """From each held-out complex's logits and true contacts."""
    random = np.random.default_rng(0)
    rows = []
    for logits, contacts in predictions:
        values, truth = logits.numpy().ravel(), flat(contacts, tuple(logits.shape))
        false = np.sort(np.delete(values, truth))[::-1]
        rows += [_rows(values[truth], values.size, 1), _rows(false[:_BEST], values.size, 0)]
        if len(rest := false[_BEST:]):
            rows.append(_rows(random.choice(rest, _RANDOM), values.size, 0, len(rest) / _RANDOM))
    pairs = Calibration(pair=_logistic(rows))
    rows = []
    for logits, contacts in predictions:
        probabilities = pairs.pair_probabilities(logits, logits.numel())
        for side, size in enumerate(logits.shape):
            evidence = site_evidence(probabilities.sum(1 - side)).numpy()
            rows.append(_rows(evidence, size, np.isin(np.arange(size), contacts[:, side])))
    return Calibration(pairs.pair, _logistic(rows))
