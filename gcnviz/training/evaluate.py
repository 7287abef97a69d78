"""A model's figures on a set of complexes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm.auto import tqdm

from gcnviz.analysis.metrics import accuracy
from gcnviz.nn.calibration import Calibration
from gcnviz.nn.checkpoint import Model
from gcnviz.training.benchmark import Benchmark
from gcnviz.training.loop import logits_of
from gcnviz.training.samples import load_samples

_BINS = {
    "pairs": np.array([0, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1.001]),
    "residues": np.array([0, 0.03, 0.1, 0.2, 0.4, 0.6, 1.001]),
}


def summarise(rows: Sequence[dict[str, float]]) -> dict[str, Any]:
    """Over complexes, with 95% bootstrap intervals."""
    columns = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    draws = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    statistics = {
        "median_auc": (np.median, "auc"),
        "mean_auc": (np.mean, "auc"),
        **{name: (np.mean, name) for name in columns if name.startswith("top_")},
        "average_precision": (np.mean, "average_precision"),
        "first_true_rank": (np.median, "first_true_rank"),
        "residue_auc": (np.nanmean, "residue_auc"),
    }
    summary: dict[str, Any] = {"complexes": len(rows)}
    for name, (statistic, column) in statistics.items():
        summary[name] = round(float(statistic(columns[column])), 4)  # type: ignore[operator]
        spread = statistic(columns[column][draws], axis=1)  # type: ignore[operator]
        summary[f"{name}_interval"] = np.percentile(spread, [2.5, 97.5]).round(4).tolist()
    return summary


def score(
    predictions: Iterable[tuple[str, Tensor, np.ndarray]], calibration: Calibration
) -> dict[str, Any]:
    """Per-complex figures, their summary, and predicted against observed frequencies."""
    rows = {}
    tallies = {kind: np.zeros((3, len(edges) - 1)) for kind, edges in _BINS.items()}

    def tally(kind: str, predicted: np.ndarray, true: np.ndarray) -> None:
        edges = _BINS[kind]
        tallies[kind] += [
            np.histogram(predicted, edges)[0],
            np.histogram(predicted, edges, weights=predicted.astype(float))[0],
            np.histogram(true, edges)[0],
        ]

    for code, logits, contacts in predictions:
        scores = calibration.pair_probabilities(logits, logits.numel()).cpu().numpy()
        rows[code] = {k: round(v, 4) for k, v in accuracy(scores, contacts).items()}
        tally("pairs", scores, scores[tuple(contacts.T)])
        for side in (0, 1):
            sites = calibration.site_probabilities(torch.as_tensor(scores.sum(1 - side))).numpy()
            tally("residues", sites, sites[np.unique(contacts[:, side])])
    reliability = {
        kind: [
            {"from": low, "count": int(n), "predicted": total / n, "observed": true / n}
            for low, n, total, true in zip(_BINS[kind].tolist(), *table.tolist(), strict=False)
            if n
        ]
        for kind, table in tallies.items()
    }
    return {
        "summary": summarise(list(rows.values())),
        "complexes": rows,
        "calibration": reliability,
    }


def evaluate(
    model: Model, benchmark: Benchmark, codes: Sequence[str], progress: bool = True
) -> dict[str, Any]:
    """Over all pairs of each complex, from its unbound structures."""
    network = model.network
    samples = load_samples(benchmark, codes, model.architecture, network.device, progress=progress)
    bar = tqdm(samples, "evaluating", unit="complex", leave=False, disable=not progress)
    return score(((s.code, logits_of(network, s), s.contacts) for s in bar), model.calibration)
