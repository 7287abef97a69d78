"""SMILES to a graph of heavy atoms, with RDKit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from gcnviz.errors import GcnvizError
from gcnviz.nn.neighbourhood import Neighbourhood

try:
    from rdkit import Chem, rdBase
    from rdkit.Chem import rdMolDescriptors
except ImportError as error:
    raise GcnvizError('molecules need RDKit: pip install ".[molecules]"') from error

MAX_ATOMS = 200
_ELEMENTS = ("C", "N", "O", "S", "F", "Cl", "Br", "P")
FEATURES = (
    *_ELEMENTS, "other element", *(f"{k} bonds" for k in range(5)), *(f"{k} H" for k in range(4)),
    "charge", "aromatic", "in a ring", "sp3", "logP share", "polar area",
)  # fmt: skip


@dataclass(frozen=True)
class Molecule:
    structure: Any  # an RDKit Mol
    features: torch.Tensor  # (atoms, FEATURES)
    graph: Neighbourhood

    @property
    def labels(self) -> list[str]:
        return [f"{atom.GetSymbol()}{atom.GetIdx() + 1}" for atom in self.structure.GetAtoms()]


def read_smiles(smiles: str) -> Molecule:
    smiles = smiles.strip()
    shown = repr(smiles if len(smiles) <= 60 else f"{smiles[:60]}…")
    if len(smiles) > 10 * MAX_ATOMS:
        raise GcnvizError(f"{shown} is too long; the limit is {MAX_ATOMS} atoms")
    with rdBase.BlockLogs():
        # RDKit would stop at a space or a stray character, and silently read the part before it.
        plain = smiles.isascii() and len(smiles.split()) == 1
        structure = Chem.MolFromSmiles(smiles, sanitize=False) if plain else None
        if structure is None:
            raise GcnvizError(f"{shown} is not valid SMILES")
        if problems := Chem.DetectChemistryProblems(structure):
            raise GcnvizError(f"{shown} is not a valid molecule: {problems[0].Message().strip()}")
        structure = Chem.MolFromSmiles(smiles)
    if structure.GetNumAtoms() > MAX_ATOMS:
        raise GcnvizError(f"{shown} has {structure.GetNumAtoms()} atoms; the limit is {MAX_ATOMS}")
    shares = zip(
        rdMolDescriptors._CalcCrippenContribs(structure),
        rdMolDescriptors._CalcTPSAContribs(structure),
        strict=True,
    )
    rows = [
        [
            *(atom.GetSymbol() == element for element in _ELEMENTS),
            atom.GetSymbol() not in _ELEMENTS,
            *(min(atom.GetDegree(), 4) == k for k in range(5)),
            *(min(atom.GetTotalNumHs(), 3) == k for k in range(4)),
            atom.GetFormalCharge(),
            atom.GetIsAromatic(),
            atom.IsInRing(),
            atom.GetHybridization() == Chem.HybridizationType.SP3,
            2 * logp,
            polar / 10,
        ]
        for atom, ((logp, _), polar) in zip(structure.GetAtoms(), shares, strict=True)
    ]
    graph = Neighbourhood.from_adjacency(Chem.GetAdjacencyMatrix(structure))
    return Molecule(structure, torch.from_numpy(np.array(rows, np.float32)), graph)
