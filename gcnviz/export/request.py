"""What every exporter is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcnviz.analysis.prediction import Prediction

Files = dict[str, str | bytes]  # by file name; names never hold a user's text
PATCH_RESIDUES = 12


@dataclass(frozen=True)
class Request:
    prediction: Prediction
    top: int | None = 20  # pairs to list or draw
    picked: Sequence[tuple[int, int]] = ()  # pairs that the user wants as hard restraints

    def patch(self, side: int) -> list[int]:
        """The residues most likely to be in the interface, in file order."""
        return sorted(np.argsort(-self.prediction.site_scores[side])[:PATCH_RESIDUES].tolist())

    def drawn_pairs(self) -> list[tuple[int, int]]:
        best = self.prediction.top_pairs(min(500, 500 if self.top is None else self.top))
        return [(i, j) for i, j in best.tolist()]
