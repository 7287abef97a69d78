"""The yardstick: Biopython's features, the same layers, and the paper's concatenating head."""

from pathlib import Path

import numpy as np
import torch
from Bio.PDB import HSExposureCB, NeighborSearch, PDBParser
from Bio.PDB.SASA import ShrakeRupley

from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.network import PairNetwork

BATCH = 2000


def _encode(path: Path, network: PairNetwork) -> torch.Tensor:
    """Only three of the 70 features are filled in, which flatters the yardstick."""
    structure = PDBParser(QUIET=True).get_structure("protein", path)[0]
    ShrakeRupley().compute(structure, level="R")
    HSExposureCB(structure)
    residues = [residue for residue in structure.get_residues() if "CA" in residue]
    rows = {id(residue["CA"]): k for k, residue in enumerate(residues)}
    search = NeighborSearch([residue["CA"] for residue in residues])
    nodes, neighbours = torch.zeros(len(residues), 70), np.full((len(residues), 20), -1)
    for k, residue in enumerate(residues):
        exposure = [residue.xtra.get(f"EXP_HSE_B_{half}", 0) for half in "UD"]
        nodes[k, :3] = torch.tensor([residue.sasa, *exposure])
        centre = residue["CA"]
        near = sorted(search.search(centre.coord, 12), key=lambda atom: atom - centre)[1:21]
        neighbours[k, : len(near)] = [rows.get(id(atom), k) for atom in near]
    graph = Neighbourhood.from_arrays(neighbours, np.zeros((*neighbours.shape, 2)))
    return network.activations(network.standardise(nodes), graph)[-1]


def usual_recipe(paths: list[Path], network: PairNetwork) -> torch.Tensor:
    receptor, ligand = (_encode(path, network) for path in paths)
    weights = network.head.state_dict()
    dense = torch.cat(weights["halves.weight"].chunk(2), dim=1)
    scores = torch.zeros(len(receptor) * len(ligand))
    for batch in torch.arange(len(scores)).split(BATCH):
        pair = [receptor[batch // len(ligand)], ligand[batch % len(ligand)]]
        for order in (pair, pair[::-1]):
            hidden = torch.nn.functional.linear(torch.cat(order, 1), dense, weights["bias"]).relu()
            scores[batch] += (hidden @ weights["output.weight"][0] + weights["output.bias"]) / 2
    return scores
