"""The node features of Fout et al. Each function returns (residues, columns)."""

import numpy as np
from Bio.Data.PDBData import residue_sasa_scales
from scipy.spatial import KDTree

from gcnviz.graph.geometry import geometry
from gcnviz.structure.amino_acids import LETTERS, NAMES
from gcnviz.structure.protein import Protein

_FULL_AREA = np.array([residue_sasa_scales["Wilke"].get(name, 200.0) for name in NAMES])
_KYTE_DOOLITTLE = np.array(
    [1.8, -4.5, -3.5, -3.5, 2.5, -3.5, -3.5, -0.4, -3.2, 4.5,
     3.8, -3.9, 1.9, 2.8, -1.6, -0.8, -0.7, -0.9, -1.3, 4.2, 0.0]
)  # fmt: skip
BACKBONE = ["N", "CA", "C", "O", "OXT"]
HALF_SPHERE = 11.0  # Å between residue centres


def identity(protein: Protein) -> np.ndarray:
    """One-hot residue type, standing in for the paper's PSI-BLAST profile."""
    return np.eye(len(NAMES))[protein.types, : len(LETTERS)]


def exposure(protein: Protein) -> np.ndarray:
    area = np.add.reduceat(geometry(protein).areas, protein.first_atom)
    return np.minimum(area / _FULL_AREA[protein.types], 1.2)[:, None]


def depth(protein: Protein) -> np.ndarray:
    """Distance to the nearest exposed atom: the mean over the residue's atoms, and its CA's."""
    shape = geometry(protein)
    buried = shape.areas < 3
    below = np.zeros(len(buried))
    if not buried.all():
        tree = KDTree(shape.coords[~buried], balanced_tree=False)
        below[buried] = np.minimum(tree.query(shape.coords[buried])[0], 10)
    mean = np.add.reduceat(below, protein.first_atom) / protein.atom_count
    return np.stack([mean, below[protein.atom_name == "CA"]], axis=1)


def protrusion(protein: Protein) -> np.ndarray:
    """Statistics of the CX index: empty over filled volume within 10 Å of each atom.

    A neighbouring residue counts as a ball of its atoms, fading out between 8 and 12 Å. That is
    several times faster than counting atoms one by one.
    """
    shape, owner, first = geometry(protein), protein.atom_residue, protein.first_atom
    offsets = shape.centres[shape.nearest] - shape.centres[:, None]
    own = shape.coords - shape.centres[owner]
    squared = (shape.distances**2)[owner] + (own**2).sum(1, keepdims=True)
    squared -= 2 * (offsets[owner] @ own[:, :, None])[..., 0]
    inside = np.clip((12 - np.sqrt(np.abs(squared))) / 4, 0, 1)
    sizes = protein.atom_count.astype(np.float32)
    filled = 20.1 * (np.einsum("ak,ak->a", inside, sizes[shape.nearest][owner]) + sizes[owner])
    cx = np.log1p(np.maximum(4 / 3 * np.pi * 1000 - filled, 0) / filled)
    side = ~np.isin(protein.atom_name, BACKBONE)
    side |= (protein.atom_name == "CA") & (np.add.reduceat(side, first) == 0)[owner]
    columns = []
    for weight in (np.ones(len(cx)), side):
        count = np.add.reduceat(weight, first)
        mean = np.add.reduceat(cx * weight, first) / count
        columns += [mean, np.sqrt(np.add.reduceat((cx - mean[owner]) ** 2 * weight, first) / count)]
    return np.stack([*columns, np.maximum.reduceat(cx, first), np.minimum.reduceat(cx, first)], 1)


def hydrophobicity(protein: Protein) -> np.ndarray:
    return _KYTE_DOOLITTLE[protein.types, None]


def half_spheres(protein: Protein) -> np.ndarray:
    """Counts of each amino acid on the side chain's side of the residue, then on the other."""
    shape = geometry(protein)
    rows, ranks = np.nonzero(shape.distances < HALF_SPHERE)
    others = shape.nearest[rows, ranks]
    outward = shape.centres[others] - shape.backbone[1][rows]
    below = np.einsum("ij,ij->i", outward, shape.side_chain[rows]) < 0
    cells = (rows * 2 + below) * len(NAMES) + protein.types[others]
    counts = np.bincount(cells, minlength=len(protein) * 2 * len(NAMES))
    return counts.reshape(len(protein), 2, -1)[..., : len(LETTERS)].reshape(len(protein), -1)
