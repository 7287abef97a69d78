"""Has a model seen this complex, or one like it, in training?"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gcnviz.nn.checkpoint import Model
from gcnviz.structure.alignment import aligner
from gcnviz.structure.protein import Protein

SAME, RELATED = 0.95, 0.4  # the share of identical residues, in the less similar partner


@dataclass(frozen=True)
class Relative:
    code: str
    identity: float


def _words(sequence: str) -> np.ndarray:
    """A number for the four letters that start at each position."""
    letters = np.frombuffer(f"{sequence}@@@".encode("ascii", "replace"), np.uint8) % 32
    return sliding_window_view(letters, 4) @ 32 ** np.arange(4)


def _identity(protein: Protein, other: str) -> float:
    """Chain by chain, since their order may differ; over the shorter of the two."""
    chains = {sequence for _, sequence in protein.chain_sequences()}
    alignments = (next(iter(aligner().align(chain, other)), None) for chain in chains)
    same = sum(found.counts().identities for found in alignments if found and found.score >= 50)
    return min(same / min(sum(map(len, chains)), len(other)), 1.0)


def training_relative(model: Model, receptor: Protein, ligand: Protein) -> Relative | None:
    """The training complex most like this one in both partners, if any is ``RELATED``."""
    training = model.card.get("training")
    if not training:
        return None
    sequences = [sequence for pair in training.values() for sequence in pair]
    lengths, words = np.array([len(s) for s in sequences]), _words("".join(sequences))
    # Shared words, less those expected by chance, choose what is worth aligning.
    shared = []
    for protein in (receptor, ligand):
        own = np.unique(_words(protein.sequence))
        hits = np.add.reduceat(np.isin(words, own, kind="table"), np.cumsum(lengths) - lengths)
        shared.append((hits - lengths * len(own) / 60_000) / np.minimum(lengths, len(own)))
    other = np.arange(len(sequences)) ^ 1
    both, codes = np.minimum(shared[0], shared[1][other]), list(training)
    found = [
        Relative(
            codes[k // 2],
            min(_identity(receptor, sequences[k]), _identity(ligand, sequences[other[k]])),
        )
        for k in np.argsort(-both)[:3]
        if both[k] > 0.025
    ]
    best = max(found, key=lambda relative: relative.identity, default=None)
    return best if best and best.identity >= RELATED else None


def training_note(model: Model, receptor: Protein, ligand: Protein) -> str:
    relative = training_relative(model, receptor, ligand)
    if relative is None:
        return "No close relative of this complex was found in the model's training data."
    if relative.identity >= SAME:
        return f"This complex was in the training data (as {relative.code}): scores flatter it."
    return (
        f"A relative, {relative.code}, was in the training data "
        f"(both partners at least {relative.identity:.0%} identical)."
    )
