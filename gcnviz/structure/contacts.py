"""Which residues touch in a complex."""

import numpy as np
from scipy.spatial import KDTree

from gcnviz.errors import GcnvizError
from gcnviz.structure.alignment import map_residues
from gcnviz.structure.protein import Protein

CONTACT_DISTANCE = 6.0  # Å between heavy atoms


def touching_residues(first: np.ndarray, second: np.ndarray, distance: float) -> np.ndarray:
    """Index pairs, shape (pairs, 2), of points within ``distance`` of each other."""
    near = KDTree(first).sparse_distance_matrix(KDTree(second), distance, output_type="ndarray")
    return np.stack([near["i"], near["j"]], axis=1)


def contacts(receptor: Protein, ligand: Protein, distance: float = CONTACT_DISTANCE) -> np.ndarray:
    """The (receptor index, ligand index) of residues that touch in the given coordinates."""
    i, j = touching_residues(receptor.coords, ligand.coords, distance).T
    return np.unique(np.stack([receptor.atom_residue[i], ligand.atom_residue[j]], axis=1), axis=0)


def mapped_contacts(
    receptor: Protein, ligand: Protein, bound_receptor: Protein, bound_ligand: Protein
) -> np.ndarray:
    """The contacts of a bound complex, carried over to other structures of its partners."""
    i, j = contacts(bound_receptor, bound_ligand).T
    pairs = np.stack(
        [map_residues(bound_receptor, receptor)[i], map_residues(bound_ligand, ligand)[j]], axis=1
    )
    return pairs[(pairs >= 0).all(axis=1)]


def reference_contacts(receptor: Protein, ligand: Protein, reference: Protein) -> np.ndarray:
    """Contacts from a bound complex whose chains are assigned to the partners by alignment."""
    best = np.empty((0, 2), int)
    # A crystal often holds several copies. Anchor one partner, and let any other chain be the
    # second: its copies are tried nearest first.
    for flip, (anchor, other) in enumerate([(receptor, ligand), (ligand, receptor)]):
        taken = np.isin(reference.chain, reference.chain[map_residues(reference, anchor) >= 0])
        if not taken.any() or taken.all():
            continue
        held, rest = reference.subset(taken), reference.subset(~taken)
        near = np.isin(rest.chain, rest.chain[contacts(held, rest)[:, 1]])
        if near.any():
            pairs = mapped_contacts(anchor, other, held, rest.subset(near))
            if len(pairs) > len(best):
                best = pairs[:, ::-1].copy() if flip else pairs
    if not len(best):
        raise GcnvizError(
            f"{reference.name} has no touching chains that align to both partners; "
            f"its chains are {', '.join(reference.chains)}"
        )
    return best


def known_contacts(receptor: Protein, ligand: Protein) -> np.ndarray | None:
    """The contacts of partners read from one file, or None where their pose says nothing."""
    if not receptor.frame or receptor.frame != ligand.frame:
        return None
    pairs = contacts(receptor, ligand)
    overlapping = len(contacts(receptor, ligand, 1.5)) > 0.1 * min(len(receptor), len(ligand))
    return pairs if len(pairs) and not overlapping else None
