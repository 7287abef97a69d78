"""A teaching model of blood-brain barrier penetration: graph layers, then a read-out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from gcnviz.errors import GcnvizError
from gcnviz.lessons.molecule_graph import FEATURES, Molecule, read_smiles
from gcnviz.nn.checkpoint import blaming, read_record, read_weights
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import find_operator
from gcnviz.nn.operators.aggregations import AGGREGATIONS
from gcnviz.storage import PathLike, shipped

NAMES = [operator.name for operator in AGGREGATIONS]


class MoleculeNetwork(nn.Module):
    """The read-out joins each channel's maximum over the atoms with its sum."""

    def __init__(self, operator: str, layers: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        if operator not in NAMES or not (1 <= layers <= 8 and 1 <= width <= 1024):
            raise GcnvizError(f"molecules take {', '.join(NAMES)}; 1 to 8 layers; width 1 to 1024")
        widths = [len(FEATURES)] + [width] * (layers - 1)
        self.layers = nn.ModuleList(find_operator(operator)(k, width, 0) for k in widths)
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * width, 1))

    def activations(self, x: Tensor, graph: Neighbourhood) -> list[Tensor]:
        outputs = [x]
        for layer in self.layers:
            outputs.append(layer(outputs[-1], graph))
        return outputs

    def read_out(self, hidden: Tensor, sizes: Sequence[int]) -> Tensor:
        owner = torch.repeat_interleave(torch.tensor(sizes, device=hidden.device))
        empty = hidden.new_zeros(len(sizes), hidden.shape[1])
        peak = empty.scatter_reduce(0, owner[:, None].expand_as(hidden), hidden, "amax")
        return self.output(torch.cat([peak, empty.index_add(0, owner, hidden) / 10], dim=1))[:, 0]

    def forward(self, molecules: Sequence[Molecule]) -> Tensor:
        """A logit for each molecule."""
        device = next(self.parameters()).device
        graph = Neighbourhood.union([molecule.graph for molecule in molecules])
        graph = Neighbourhood(graph.index.to(device), graph.mask.to(device), graph.edges.to(device))
        x = torch.cat([molecule.features for molecule in molecules]).to(device)
        return self.read_out(self.activations(x, graph)[-1], [len(m.features) for m in molecules])


def load_network(path: Path) -> MoleculeNetwork:
    record = read_record(path, "molecules")
    with blaming(path):
        network = MoleculeNetwork(**record["architecture"])
        network.load_state_dict(read_weights(path))
    return network.requires_grad_(False).eval()


@cache
def _shipped(name: str) -> MoleculeNetwork:
    return load_network(shipped("models") / "molecules" / f"{name}.safetensors")


@dataclass(frozen=True)
class MoleculePrediction:
    molecule: Molecule
    probability: float  # of crossing the barrier
    activations: list[np.ndarray]  # the input, then each layer: (atoms, channels)
    influence: np.ndarray  # for each atom, gradient × input in log-odds


def predict_molecule(smiles: str, model: PathLike = "sum") -> MoleculePrediction:
    """``model`` is one of the four aggregations, or a checkpoint's path."""
    network = _shipped(str(model)) if model in NAMES else load_network(Path(model))
    molecule = read_smiles(smiles)
    with torch.enable_grad():
        x = molecule.features.clone().requires_grad_()
        outputs = network.activations(x, molecule.graph)
        logit = network.read_out(outputs[-1], [len(x)])[0]
        (gradient,) = torch.autograd.grad(logit, x)
    return MoleculePrediction(
        molecule,
        float(logit.detach().sigmoid()),
        [output.detach().numpy() for output in outputs],
        (gradient * molecule.features).sum(1).numpy(),
    )
