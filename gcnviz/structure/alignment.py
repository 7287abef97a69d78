"""Matching residues between structures of one protein, whatever their chain IDs and numbers."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from gcnviz.structure.protein import Protein

if TYPE_CHECKING:
    from Bio.Align import PairwiseAligner


@cache
def aligner() -> PairwiseAligner:
    """Local alignment with BLAST's protein defaults."""
    from Bio.Align import PairwiseAligner, substitution_matrices

    return PairwiseAligner(
        mode="local",
        substitution_matrix=substitution_matrices.load("BLOSUM62"),
        open_gap_score=-11,
        extend_gap_score=-1,
    )


def superposition(moving: np.ndarray, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation and shift that best lay one set of points on another (Kabsch)."""
    u, _, vt = np.linalg.svd((fixed - fixed.mean(0)).T @ (moving - moving.mean(0)))
    rotation = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
    return rotation, fixed.mean(0) - rotation @ moving.mean(0)


def map_residues(source: Protein, target: Protein) -> np.ndarray:
    """For each residue of ``source`` its index in ``target``, or -1.

    Sequence says which chains correspond; position tells identical chains apart.
    """
    matches = []
    for rows, sequence in source.chain_sequences():
        for columns, other in target.chain_sequences():
            alignment = next(iter(aligner().align(sequence, other)), None)
            if alignment is None:
                continue
            i, j = alignment.indices[:, (alignment.indices >= 0).all(axis=0)]
            same = int((source.types[rows[i]] == target.types[columns[j]]).sum())
            if same >= 0.4 * len(i) and same >= min(25, 0.5 * min(len(rows), len(columns))):
                matches.append((same, rows[i], columns[j]))
    mapping = np.full(len(source), -1)
    if not matches:
        return mapping
    points = source.alpha_carbons

    def distance(match: tuple[int, np.ndarray, np.ndarray]) -> float:
        gaps = points[match[1]] - target.alpha_carbons[match[2]]
        return float(np.median(np.linalg.norm(gaps, axis=1)))

    if min(map(distance, matches)) > 8:  # not superposed yet
        _, i, j = max(matches, key=lambda match: match[0])
        rotation, shift = superposition(points[i], target.alpha_carbons[j])
        points = points @ rotation.T + shift
    for _, i, j in sorted(matches, key=lambda match: -match[0] / (10 + distance(match))):
        free = (mapping[i] < 0) & ~np.isin(j, mapping)
        if free.mean() > 0.5:
            mapping[i[free]] = j[free]
    return mapping
