"""Node features beyond the paper's: surface chemistry, shape at several scales, backbone."""

import numpy as np
from scipy.sparse import coo_array
from scipy.spatial import KDTree

from gcnviz.graph.geometry import geometry, unit
from gcnviz.graph.paper_features import BACKBONE
from gcnviz.structure.amino_acids import LETTERS
from gcnviz.structure.protein import Protein

ATOM_CLASSES = (
    "backbone C", "backbone N", "backbone O", "aliphatic", "aromatic",
    "sulfur", "polar N", "polar O", "positive", "negative",
)  # fmt: skip
SCALES = (9, 13, 18, 26)  # Å
SHAPE_MEASURES = ("density", "convexity", "side chain outward", "mean convexity")
PATCH_MEASURES = ("area", "apolar", "aromatic", "backbone", "positive", "negative")
BACKBONE_MEASURES = (
    "sin phi", "cos phi", "sin psi", "cos psi", "span i±2", "span i±4",
    "near N end", "near C end", "disulfide", "other chain near",
)  # fmt: skip


def chemistry(protein: Protein) -> np.ndarray:
    """The square root of the residue's exposed area in each of ``ATOM_CLASSES``."""
    return np.sqrt(_class_areas(protein))


def _class_areas(protein: Protein) -> np.ndarray:
    element, kind = protein.elements, protein.types[protein.atom_residue]
    backbone = np.isin(protein.atom_name, BACKBONE)
    nitrogen, oxygen = element == "N", element == "O"

    def among(letters: str) -> np.ndarray:
        return np.isin(kind, [LETTERS.index(letter) for letter in letters])

    rules = {
        "backbone N": backbone & nitrogen,
        "backbone O": backbone & oxygen,
        "backbone C": backbone,
        "positive": nitrogen & among("KR"),
        "negative": oxygen & among("DE"),
        "polar N": nitrogen,
        "polar O": oxygen,
        "sulfur": np.isin(element, ["S", "SE"]),
        "aromatic": among("FWYH") & (protein.atom_name != "CB"),
    }
    choices = [ATOM_CLASSES.index(name) for name in rules]
    classes = np.select(list(rules.values()), choices, ATOM_CLASSES.index("aliphatic"))
    cells = protein.atom_residue * len(ATOM_CLASSES) + classes
    total = np.bincount(cells, geometry(protein).areas, len(protein) * len(ATOM_CLASSES))
    return total.reshape(len(protein), -1)


def _patch_areas(protein: Protein) -> np.ndarray:
    areas = _class_areas(protein)
    groups = [slice(None), slice(3, 6), slice(4, 5), slice(1, 3), slice(8, 9), slice(9, 10)]
    return np.stack([areas[:, group].sum(1) for group in groups], axis=1)


def surroundings(protein: Protein) -> np.ndarray:
    """``SHAPE_MEASURES`` and ``PATCH_MEASURES`` in a soft sphere of each of ``SCALES``."""
    shape, size = geometry(protein), len(protein)
    centres, areas = shape.centres, _patch_areas(protein)
    i, j = KDTree(centres).query_pairs(SCALES[-1], output_type="ndarray").T
    squared = ((centres[i] - centres[j]) ** 2).sum(1)
    columns = []
    for scale in SCALES:
        near = squared < scale**2
        half = coo_array(((1 - squared[near] / scale**2), (i[near], j[near])), (size, size))

        def summed(values: np.ndarray, half: coo_array = half) -> np.ndarray:
            return half @ values + half.T @ values + values

        mass = protein.atom_count[:, None].astype(float)
        density, moment, patch = np.split(summed(np.c_[mass, mass * centres, areas]), [1, 4], 1)
        offset = (centres - moment / density) / scale
        convexity = np.linalg.norm(offset, axis=1, keepdims=True)
        total = patch[:, :1] + 30  # Å²; keeps the fractions of a buried patch near zero
        columns += [
            density / scale**3,
            convexity,
            (offset * shape.side_chain).sum(1, keepdims=True),
            summed(convexity * areas[:, :1]) / total,
            patch[:, :1] / scale**2,
            patch[:, 1:] / total,
        ]
    return np.hstack(columns)


def backbone(protein: Protein) -> np.ndarray:
    """``BACKBONE_MEASURES``. Torsions across a chain break are zero."""
    shape, size = geometry(protein), len(protein)
    n, ca, c = shape.backbone
    joined = protein.bonded_to_next
    phi = _torsion(np.roll(c, 1, 0), n, ca, c) * np.r_[False, joined][:, None]
    psi = _torsion(n, ca, c, np.roll(n, -1, 0)) * np.r_[joined, False][:, None]
    index, segment = np.arange(size), np.r_[0, np.cumsum(~joined)]
    first, last = np.searchsorted(segment, segment), np.searchsorted(segment, segment, "right") - 1
    spans = [
        np.linalg.norm(ca[np.minimum(index + k, last)] - ca[np.maximum(index - k, first)], axis=1)
        for k in (2, 4)
    ]
    sulfur = np.flatnonzero(protein.atom_name == "SG")
    bridges = KDTree(shape.coords[sulfur]).query_pairs(2.6, output_type="ndarray")
    foreign = (protein.chain[shape.nearest] != protein.chain[:, None]) & (shape.distances < 11)
    return np.column_stack(
        [
            phi,
            psi,
            *spans,
            np.exp((first - index) / 5),
            np.exp((index - last) / 5),
            np.isin(index, protein.atom_residue[sulfur[bridges.ravel()]]),
            np.sqrt(foreign.sum(1)),
        ]
    )


def _torsion(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    first, second = unit(np.cross(b - a, c - b)), unit(np.cross(c - b, d - c))
    return np.stack([(np.cross(first, second) * unit(c - b)).sum(1), (first * second).sum(1)], 1)
