"""Two proteins in, a score for every residue pair out."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from gcnviz.errors import GcnvizError
from gcnviz.graph.geometry import check_predictable
from gcnviz.graph.residue_graph import ResidueGraph, build_graph
from gcnviz.nn.checkpoint import Model
from gcnviz.nn.library import ModelLike, load_model
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.shelf import default_model
from gcnviz.products import FastProducts
from gcnviz.structure.partners import SIDES, read_partners
from gcnviz.structure.protein import Chains, Protein
from gcnviz.structure.read import Source

if TYPE_CHECKING:
    import pandas as pd

Columns = dict[str, np.ndarray]
Residue = int | str  # a row number, or a name such as "H:TYR100A"


@dataclass(frozen=True, eq=False)
class Encoding:
    """One partner's pass through the network. Tensors stay on the model's device."""

    graph: ResidueGraph
    neighbourhood: Neighbourhood
    activations: list[Tensor]  # the standardised input, then each layer's output
    vectors: Tensor  # what the pair head needs of each residue


def graph_for(protein: Protein, model: Model) -> ResidueGraph:
    wanted = model.architecture
    return build_graph(protein, wanted.features, wanted.topology, str(model.network.device))


def encode(graph: ResidueGraph, model: Model) -> Encoding:
    network = model.network
    neighbourhood = Neighbourhood.from_arrays(graph.neighbours, graph.edges, network.device)
    x = network.standardise(torch.as_tensor(graph.nodes, device=network.device))
    with FastProducts():
        activations = network.activations(x, neighbourhood)
        return Encoding(graph, neighbourhood, activations, network.head(activations[-1]))


def pair_scores(model: Model, receptor: Tensor, ligand: Tensor, pairs: int) -> np.ndarray:
    """Probabilities from the head's vectors, for a complex that has ``pairs`` pairs in all."""
    logits = model.network.head.matrix(receptor, ligand)
    return model.calibration.pair_probabilities(logits, pairs).cpu().numpy()


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """``scores[i, j]`` is the probability that receptor residue i touches ligand residue j."""

    model: Model
    encodings: tuple[Encoding, Encoding]
    scores: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def partners(self) -> tuple[Protein, Protein]:
        return self.encodings[0].graph.protein, self.encodings[1].graph.protein

    @property
    def receptor(self) -> Protein:
        return self.partners[0]

    @property
    def ligand(self) -> Protein:
        return self.partners[1]

    @property
    def device(self) -> str:
        return str(self.model.network.device)

    @cached_property
    def site_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """For each partner, each residue's probability of being in the interface."""
        calibrate = self.model.calibration.site_probabilities
        first, second = (calibrate(torch.as_tensor(self.scores.sum(k))).numpy() for k in (1, 0))
        return first, second

    def locate(self, side: int | str, residue: Residue) -> tuple[int, int]:
        """(0 or 1, row number) for a side such as ``"ligand"`` and a residue's name or row."""
        if side not in (0, 1, *SIDES):
            raise GcnvizError(f"a side is 'receptor' or 'ligand', not {side!r}")
        side = SIDES.index(side) if isinstance(side, str) else side
        protein = self.partners[side]
        rows = protein.find(residue) if isinstance(residue, str) else [int(residue)]
        if not rows or not 0 <= rows[0] < len(protein):
            raise GcnvizError(f"the {SIDES[side]} has no residue {residue}")
        if len(rows) > 1:
            names = ", ".join(protein.labels[row] for row in rows[:5])
            raise GcnvizError(f"{residue} could be any of {names}")
        return side, rows[0]

    def top_pairs(self, top: int | None = 20) -> np.ndarray:
        """(top, 2) row numbers, best first. None gives every pair."""
        if top is not None and top < 0:
            raise GcnvizError(f"top must not be negative, but is {top}")
        scores = self.scores
        # The k-th best row maximum bounds the k-th best score, and spares sorting the matrix.
        best = np.sort(self._best_of_each)[::-1]
        floor = best[max(top - 1, 0)] if top is not None and top <= len(best) else -np.inf
        if floor == -np.inf and top is not None and top < scores.size:
            floor = np.partition(scores.ravel(), -top)[-top]
        candidates = np.flatnonzero(scores >= floor)
        order = np.argsort(-scores.ravel()[candidates], kind="stable")[:top]
        return np.stack(np.unravel_index(candidates[order], scores.shape), axis=1)

    @cached_property
    def _best_of_each(self) -> np.ndarray:
        return self.scores.max(axis=int(self.scores.shape[0] >= self.scores.shape[1]))

    def pair_columns(self, top: int | None = 20) -> Columns:
        i, j = self.top_pairs(top).T
        return {
            "rank": np.arange(1, len(i) + 1),
            **self.receptor.identity(i, "receptor_"),
            **self.ligand.identity(j, "ligand_"),
            "score": self.scores[i, j],
            "model": np.full(len(i), self.model.name),
        }

    def site_columns(self) -> Columns:
        first, second = (protein.identity() for protein in self.partners)
        return {
            "partner": np.repeat(SIDES, self.scores.shape),
            **{name: np.concatenate([first[name], second[name]]) for name in first},
            "score": np.concatenate(self.site_scores),
            "model": np.full(sum(self.scores.shape), self.model.name),
        }

    def pairs(self, top: int | None = 20) -> pd.DataFrame:
        """The best pairs first, in the authors' numbering. ``top=None`` gives all."""
        import pandas as pd

        return pd.DataFrame(self.pair_columns(top))

    def sites(self) -> pd.DataFrame:
        """One interface probability for each residue: the receptor's, then the ligand's."""
        import pandas as pd

        return pd.DataFrame(self.site_columns())

    def named_pairs(self, top: int | None = 20) -> list[tuple[str, str, float]]:
        return [
            (self.receptor.labels[i], self.ligand.labels[j], float(self.scores[i, j]))
            for i, j in self.top_pairs(top)
        ]

    def to_py3dmol(self, top: int = 10, width: int = 760, height: int = 480) -> Any:
        """A py3Dmol view to customise: model 0 is the receptor and model 1 the ligand."""
        from gcnviz.views.standalone import to_py3dmol

        return to_py3dmol(self, top, width, height)

    def summary(self) -> str:
        receptor, ligand = (
            f"{p.name} ({', '.join(p.chains)}; {len(p):,} residues)" for p in self.partners
        )
        return f"{receptor} × {ligand}, scored by {self.model.name} on {self.device}"

    def __repr__(self) -> str:
        return f"<Prediction: {self.summary()}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f"<tr><td>{escape(first)}</td><td>{escape(second)}</td><td>{score:.3f}</td></tr>"
            for first, second, score in self.named_pairs(5)
        )
        lines = "<br>".join(escape(line) for line in (self.summary(), *self.notes))
        head = "<tr><th>Receptor</th><th>Ligand</th><th>Contact probability</th></tr>"
        return f"<p>{lines}</p><table>{head}{rows}</table>"


def combine(
    model: Model, receptor: Encoding, ligand: Encoding, notes: Sequence[str] = ()
) -> Prediction:
    """Score two partners that are already encoded."""
    pairs = len(receptor.vectors) * len(ligand.vectors)
    scores = pair_scores(model, receptor.vectors, ligand.vectors, pairs)
    return Prediction(model, (receptor, ligand), scores, tuple(notes))


def predict(
    receptor: Source,
    ligand: Source | None = None,
    model: ModelLike = None,
    device: str = "auto",
    *,
    receptor_chains: Chains = None,
    ligand_chains: Chains = None,
) -> Prediction:
    """Score every pair of a receptor residue and a ligand residue.

    Partners are proteins, paths or Biopython structures; with no ``ligand``, both are taken from
    one complex by their chains. ``model`` is a name from ``list_models()`` or a checkpoint's path.
    Left out, it is ``gcnviz-esm``, or ``gcnviz-structure`` with a warning where the language model
    cannot be downloaded.
    """
    first, second = read_partners(receptor, ligand, receptor_chains, ligand_chains)
    check_predictable(first)
    check_predictable(second)
    notes: tuple[str, ...] = ()
    if model is None:
        model, notes = default_model()
    for note in notes:
        warnings.warn(note, stacklevel=2)
    loaded = load_model(model, device)
    encodings = [encode(graph_for(protein, loaded), loaded) for protein in (first, second)]
    return combine(loaded, encodings[0], encodings[1], notes)
