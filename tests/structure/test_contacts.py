from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import gcnviz
from gcnviz.structure.contacts import known_contacts
from tests.builders import COMPLEX, piece, rechained


def test_contacts_are_heavy_atoms_within_six_angstroms(partners):
    receptor, ligand = partners
    i, j = np.nonzero(cdist(receptor.coords, ligand.coords) <= 6)
    expected = set(zip(receptor.atom_residue[i], ligand.atom_residue[j], strict=True))
    assert set(map(tuple, gcnviz.contacts(*partners))) == expected


def test_a_reference_maps_across_names_gaps_and_poses(partners):
    receptor, ligand = partners
    moved = piece(ligand, 10, 131).moved(Rotation.random(rng=1).as_matrix(), np.full(3, 50))
    unbound = replace(rechained(moved, "X"), number=moved.number + 500)
    expected = gcnviz.contacts(*partners) - [0, 10]
    found = gcnviz.reference_contacts(receptor, unbound, gcnviz.read_protein(COMPLEX))
    np.testing.assert_array_equal(found, expected[expected[:, 1] >= 0])
    with pytest.raises(gcnviz.GcnvizError, match="align to both"):
        gcnviz.reference_contacts(*gcnviz.example("4IZ7"), gcnviz.read_protein(COMPLEX))


def test_an_arbitrary_pose_gives_no_contacts(partners, files):
    assert len(known_contacts(*partners)) > 50
    assert known_contacts(*map(gcnviz.read_protein, files)) is None
    assert known_contacts(partners[0], partners[0]) is None
