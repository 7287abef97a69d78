"""From logits to probabilities."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Calibration:
    """Two logistic regressions, each with coefficients (evidence, log size, intercept).

    Size enters because an interface is about as large whatever its proteins are.
    """

    pair: tuple[float, float, float] = (1.0, 0.0, 0.0)
    site: tuple[float, float, float] = (1.0, 0.0, 0.0)

    def pair_probabilities(self, logits: Tensor, pairs: int) -> Tensor:
        """``pairs`` is the number of pairs in the whole complex."""
        slope, size, intercept = self.pair
        return (logits * slope).add_(size * math.log(pairs) + intercept).sigmoid_()

    def site_probabilities(self, expected_contacts: Tensor) -> Tensor:
        """For one partner, from each residue's sum of pair probabilities."""
        slope, size, intercept = self.site
        evidence = site_evidence(expected_contacts)
        return torch.sigmoid(slope * evidence + size * math.log(len(evidence)) + intercept)


def site_evidence(expected_contacts: Tensor) -> Tensor:
    return (expected_contacts + 1e-12).log()
