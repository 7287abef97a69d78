"""How well scores rank the true contacts. ``contacts`` is (pairs, 2): receptor row, ligand row."""

import numpy as np

from gcnviz.errors import GcnvizError

TOP_K = (1, 10, 50, 100)


def rivals(scores: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, int]:
    """For each true item, best first, how many false ones beat it (ties count half); and how many
    false ones there are. ``truth`` holds flat indices. Every curve follows from these."""
    false = np.delete(scores.ravel(), truth)
    false.sort()
    true = np.sort(scores.ravel()[truth])[::-1]
    below = (np.searchsorted(false, true) + np.searchsorted(false, true, "right")) / 2
    return len(false) - below, len(false)


def roc_auc(scores: np.ndarray, truth: np.ndarray) -> float:
    ahead, false = rivals(scores, truth)
    return float(1 - ahead.mean() / false) if false and len(ahead) else float("nan")


def flat(contacts: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.ravel_multi_index(tuple(contacts.T), shape)


def curves(scores: np.ndarray, contacts: np.ndarray) -> dict[str, np.ndarray]:
    """A point for each true contact: its rank, and the rates at the threshold that admits it."""
    if not len(contacts):
        raise GcnvizError("there are no contacts to score against")
    ahead, false = rivals(scores, flat(contacts, scores.shape))
    found = np.arange(1, len(ahead) + 1)
    return {
        "rank": found + ahead,
        "false_positive_rate": ahead / max(false, 1),
        "recall": found / len(found),
        "precision": found / (found + ahead),
    }


def accuracy(
    scores: np.ndarray, contacts: np.ndarray, curve: dict[str, np.ndarray] | None = None
) -> dict[str, float]:
    """The figures for one complex, over all of its pairs. ``curve`` saves computing it again."""
    curve = curve or curves(scores, contacts)
    sites = [roc_auc(scores.sum(1 - side), np.unique(contacts[:, side])) for side in (0, 1)]
    defined = [auc for auc in sites if not np.isnan(auc)]  # a peptide can be all interface
    return {
        "auc": float(1 - curve["false_positive_rate"].mean()),
        "average_precision": float(curve["precision"].mean()),
        **{f"top_{k}": float((curve["rank"] <= k).sum() / min(k, scores.size)) for k in TOP_K},
        "first_true_rank": float(np.ceil(curve["rank"][0])),
        "residue_auc": float(np.mean(defined)) if defined else float("nan"),
    }


def chance(pairs: int, contacts: int) -> dict[str, float]:
    """What ``accuracy`` expects of a random ranking."""
    rate = contacts / pairs
    return {
        "auc": 0.5,
        "average_precision": rate,
        **{f"top_{k}": rate for k in TOP_K},
        "first_true_rank": (pairs + 1) / (contacts + 1),
        "residue_auc": 0.5,
    }
