"""Measurements of one protein that several features share."""

from dataclasses import dataclass

import numpy as np
from rust_sasa_python import calculate_sasa_internal
from scipy.spatial import KDTree

from gcnviz.errors import GcnvizError
from gcnviz.structure.protein import Protein

MAX_RESIDUES = 10_000
SURROUNDINGS = 48  # nearest residues kept for each one: all within 11 Å, even in a packed core
_RADII = {"N": 1.65, "O": 1.4, "S": 1.85, "SE": 1.85, "P": 1.9}
_CARBON_RADIUS = 1.87


@dataclass(frozen=True)
class Geometry:
    """Everything is in the protein's own frame, so nothing here depends on its pose."""

    coords: np.ndarray  # (atoms, 3)
    centres: np.ndarray  # (residues, 3)
    backbone: np.ndarray  # (3, residues, 3): N, CA and C
    frames: np.ndarray  # (residues, 3, 3), a unit axis per row
    side_chain: np.ndarray  # (residues, 3), unit vector from CA to an ideal CB
    normals: np.ndarray  # (residues, 3), unit normal of the peptide plane
    nearest: np.ndarray  # (residues, up to SURROUNDINGS), nearest first, itself left out
    distances: np.ndarray  # the same shape, between residue centres
    areas: np.ndarray  # (atoms,), solvent accessible area in Å²


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-8)


def check_predictable(protein: Protein) -> None:
    """Refuse, before any work is done, what cannot be made into a graph."""
    if len(protein) > MAX_RESIDUES:
        raise GcnvizError(
            f"{protein.name} has {len(protein):,} residues; the limit is {MAX_RESIDUES:,} "
            "a partner, so choose fewer chains"
        )
    if (protein.atom_count < 3).mean() > 0.5:
        raise GcnvizError(
            f"{protein.name} has CA atoms only; surface and backbone features need all heavy atoms"
        )


def surface_areas(coords: np.ndarray, elements: np.ndarray) -> np.ndarray:
    """Shrake-Rupley areas, with a 1.4 Å probe and 64 points an atom."""
    radii = np.full(len(coords), _CARBON_RADIUS)
    for element, radius in _RADII.items():
        radii[elements == element] = radius
    points = zip(*coords.T.tolist(), strict=True)
    atoms = list(zip(points, radii.tolist(), range(len(radii)), strict=True))
    areas = calculate_sasa_internal(atoms, 1.4, 64, 1)  # type: ignore[call-arg]
    return np.array(areas)


def measure(protein: Protein) -> Geometry:
    check_predictable(protein)
    n, ca, c, o = (protein.atom(name) for name in ("N", "CA", "C", "O"))
    x = unit(c - ca)
    z = unit(np.cross(x, n - ca))
    frames = np.stack([x, np.cross(z, x), z], axis=1)
    # Surface points are fixed in space, so turn the protein into the frame of its first whole
    # residue. Principal axes would not do: in a symmetric oligomer they are not unique.
    whole = np.flatnonzero(np.linalg.det(frames) > 0.99)
    if not len(whole):
        raise GcnvizError(f"{protein.name} has no residue with a whole backbone (N, CA and C)")
    turn, origin = frames[whole[0]].T, protein.centres.mean(0)

    def placed(points: np.ndarray) -> np.ndarray:
        return ((points - origin) @ turn).astype(np.float32)

    coords, centres = placed(protein.coords), placed(protein.centres)
    k = min(SURROUNDINGS + 1, len(protein))
    distances, nearest = (a.reshape(-1, k) for a in KDTree(centres).query(centres, k))
    if np.ptp(coords, axis=0).max() > 3000:
        raise GcnvizError(f"{protein.name} spans over 3,000 Å; some coordinates must be wrong")
    if k > 1 and (distances[:, 1] < 1).mean() > 0.2:
        raise GcnvizError(f"{protein.name} has residues on top of each other; choose one copy")
    to_ca, to_c = ca - n, c - ca
    beta = -0.583 * np.cross(to_ca, to_c) + 0.568 * to_ca - 0.541 * to_c  # tetrahedral geometry
    return Geometry(
        coords=coords,
        centres=centres,
        backbone=placed(np.stack([n, ca, c])),
        frames=(frames @ turn).astype(np.float32),
        side_chain=(unit(beta) @ turn).astype(np.float32),
        normals=(unit(np.cross(ca - c, o - c)) @ turn).astype(np.float32),
        nearest=nearest[:, 1:],
        distances=distances[:, 1:].astype(np.float32),
        areas=surface_areas(coords, protein.elements),
    )


def geometry(protein: Protein) -> Geometry:
    if "geometry" not in protein.derived:
        protein.derived["geometry"] = measure(protein)
    found: Geometry = protein.derived["geometry"]
    return found
