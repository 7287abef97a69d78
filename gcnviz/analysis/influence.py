"""The effective receptive field: how much each input moves one score."""

from dataclasses import dataclass

import numpy as np
import torch

from gcnviz.analysis.prediction import Prediction, Residue
from gcnviz.analysis.receptive_field import dependencies
from gcnviz.errors import GcnvizError
from gcnviz.graph.features import FEATURE_SETS


@dataclass(frozen=True)
class Influence:
    """Gradient × standardised input, in log-odds: to first order, how much higher the score is
    than if that feature of that residue had its training average."""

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


def influence(
    prediction: Prediction, receptor: Residue | None = None, ligand: Residue | None = None
) -> Influence:
    """On a pair's score; or, given one residue, on its total over the other partner, held fixed."""
    given = [(side, name) for side, name in enumerate((receptor, ligand)) if name is not None]
    if not given:
        raise GcnvizError("name a receptor residue, a ligand residue, or both")
    network = prediction.model.network
    vectors = [encoding.vectors for encoding in prediction.encodings]
    rows, inputs = {}, {}
    with torch.enable_grad():
        for side, row in (prediction.locate(*residue) for residue in given):
            encoding = prediction.encodings[side]
            needed = dependencies(prediction, side, row, len(network.layers))
            # Work on the field alone, so that the cost does not grow with the protein.
            kept = np.unique(np.concatenate(needed))
            local = [
                torch.as_tensor(np.searchsorted(kept, r), device=network.device) for r in needed
            ]
            index = torch.as_tensor(kept, device=network.device)
            earlier = [activation[index] for activation in encoding.activations]
            rows[side], inputs[side] = kept, earlier[0].requires_grad_()
            graph = encoding.neighbourhood.subgraph(index)
            last = network.rerun(inputs[side], graph, earlier, local[1:])[-1]
            vectors[side] = network.head(last[local[-1]])
        logits = network.head.pairs(*torch.broadcast_tensors(*vectors))
        target = (prediction.model.calibration.pair[0] * logits).logsumexp(0)
        gradients = torch.autograd.grad(target, list(inputs.values()))
    values = {
        side: (gradient * x).detach().cpu().numpy()
        for (side, x), gradient in zip(inputs.items(), gradients, strict=True)
    }
    return Influence(rows, values, prediction.scores.shape, prediction.model.architecture.features)
