"""Where to draw the partners. None of this is docking, and none of it reaches the model."""

import numpy as np
from scipy.spatial import KDTree

from gcnviz.analysis.prediction import Prediction
from gcnviz.graph.geometry import unit
from gcnviz.structure.contacts import known_contacts
from gcnviz.structure.protein import Protein

_GAP = 6.0  # Å left between partners that have no known pose


def _turn_to_x(direction: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The rotation that takes ``direction`` to +x and the points' longest extent across it to y."""
    x = unit(direction) if np.linalg.norm(direction) > 1e-3 else np.array([1.0, 0, 0])
    across = np.linalg.svd(x[None])[2][1:]
    flat = (points - points.mean(0)) @ across.T
    y = np.linalg.eigh(flat.T @ flat)[1][:, -1] @ across
    return np.array([x, y, np.cross(x, y)])


def _patch(protein: Protein, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre of the best-scoring patch, and the direction that it faces."""
    centres = protein.centres
    best = np.argsort(-scores)[:40]
    near = np.linalg.norm(centres[best, None] - centres[best], axis=2) < 13
    members = best[near[(near @ scores[best] ** 2).argmax()]]
    centre = np.average(centres[members], axis=0, weights=scores[members] + 1e-9)
    return centre, centre - centres[np.linalg.norm(centres - centre, axis=1) < 30].mean(0)


def facing(prediction: Prediction) -> tuple[Protein, Protein]:
    """The partners with their best patches facing along x, the receptor on the left."""
    placed = []
    for sign, protein, scores in zip(
        (1, -1), prediction.partners, prediction.site_scores, strict=True
    ):
        centre, outward = _patch(protein, scores)
        turn = _turn_to_x(sign * outward, protein.centres)
        placed.append(protein.moved(turn, -turn @ centre))
    receptor, ligand = placed
    tree, shift = KDTree(receptor.centres), np.array([_GAP, 0, 0])
    while np.isfinite(tree.query(ligand.centres + shift, distance_upper_bound=_GAP + 4)[0]).any():
        shift[0] += 2
    return receptor.moved(np.eye(3), -shift / 2), ligand.moved(np.eye(3), shift / 2)


def side_by_side(receptor: Protein, ligand: Protein) -> tuple[Protein, Protein]:
    """A known pose, turned as one body so that the receptor is left of the ligand."""
    middle = (receptor.centres.mean(0) + ligand.centres.mean(0)) / 2
    turn = _turn_to_x(ligand.centres.mean(0) - middle, np.r_[receptor.centres, ligand.centres])
    return receptor.moved(turn, -turn @ middle), ligand.moved(turn, -turn @ middle)


def scene_pose(prediction: Prediction) -> tuple[Protein, Protein]:
    """The file's own coordinates where they show the complex, else ``facing``."""
    known = known_contacts(*prediction.partners) is not None
    return prediction.partners if known else facing(prediction)
