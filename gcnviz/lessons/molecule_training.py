"""Training the molecule network on MoleculeNet's BBBP (Martins et al., 2012)."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm.auto import tqdm, trange

from gcnviz.analysis.metrics import roc_auc
from gcnviz.errors import GcnvizError
from gcnviz.lessons.molecule_graph import Molecule, read_smiles
from gcnviz.lessons.molecule_network import NAMES, MoleculeNetwork
from gcnviz.nn.checkpoint import pack, read_record, unpack, write_weights
from gcnviz.nn.devices import pick_device
from gcnviz.storage import PathLike, write_atomically
from gcnviz.structure.download import cached_download
from gcnviz.tables import csv_text, read_table
from gcnviz.training.loop import Schedule

_URL = "https://deepchemdata.s3-us-west-1.amazonaws.com/datasets/BBBP.csv"
_BATCH = 64
_SCHEDULE: dict[str, Any] = {"epochs": 40, "learning_rate": 0.01, "weight_decay": 0.05}


@dataclass(frozen=True)
class Dataset:
    molecules: list[Molecule]
    labels: np.ndarray
    unreadable: list[str]  # a line for each row left out


def read_bbbp(source: PathLike) -> Dataset:
    """A table with columns ``smiles`` and ``p_np``, or ``download``."""
    if source == "download":
        source = cached_download(os.environ.get("GCNVIZ_BBBP_URL", _URL), "BBBP.csv")
    molecules, labels, unreadable = [], [], []
    for row in read_table(source, ["smiles", "p_np"]):
        try:
            label = row.cells.get("p_np", "")
            if row.surplus or label not in ("0", "1", "0.0", "1.0"):
                raise GcnvizError("p_np must be 0 or 1, in a row as long as the header")
            molecules.append(read_smiles(row.cells.get("smiles", "")))
            labels.append(float(label))
        except GcnvizError as error:
            unreadable.append(
                f"line {row.line} ({row.cells.get('name', 'unnamed')}) left out: {error}"
            )
    if len(molecules) < 10:
        raise GcnvizError(f"{source} has {len(molecules)} usable molecules; training needs 10")
    return Dataset(molecules, np.array(labels, np.float32), unreadable)


def split_rows(molecules: Sequence[Molecule], split: str, seed: int) -> list[np.ndarray]:
    """80% training, 10% validation, 10% test. By scaffold, the commonest go to training."""
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    size = len(molecules)
    if split == "random":
        return np.split(
            np.random.default_rng(seed).permutation(size), [size * 8 // 10, size * 9 // 10]
        )
    groups: dict[str, list[int]] = {}
    for k, molecule in enumerate(molecules):
        groups.setdefault(MurckoScaffoldSmiles(mol=molecule.structure), []).append(k)
    parts: list[list[int]] = [[], [], []]
    for group in sorted(groups.values(), key=lambda rows: (len(rows), rows[0]), reverse=True):
        fits = [
            len(parts[0]) + len(group) <= 0.8 * size,
            sum(map(len, parts[:2])) + len(group) <= 0.9 * size,
            True,
        ]
        parts[fits.index(True)] += group
    return [np.array(part, int) for part in parts]


def train_molecules(
    data: PathLike | Dataset,
    out: PathLike,
    device: str = "auto",
    operator: str = "sum",
    layers: int = 3,
    width: int = 64,
    split: str = "scaffold",
    **settings: Any,
) -> dict[str, Any]:
    """Train, save, and return the card. ``settings`` are those of ``Schedule``."""
    schedule, place = Schedule(**_SCHEDULE | settings), pick_device(device)
    data = data if isinstance(data, Dataset) else read_bbbp(data)
    training, *held_out = split_rows(data.molecules, split, schedule.seed)
    torch.manual_seed(schedule.seed)
    network = MoleculeNetwork(operator, layers, width, schedule.dropout).to(place)
    batches = -(-len(training) // _BATCH)
    optimiser, rate = schedule.optimiser(network, schedule.epochs * batches)
    random, labels = (
        np.random.default_rng(schedule.seed),
        torch.as_tensor(data.labels, device=place),
    )
    for _ in trange(schedule.epochs, desc="training", unit="epoch", leave=False):
        for rows in np.array_split(random.permutation(training), batches):
            logits = network([data.molecules[k] for k in rows])
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows]).backward()
            optimiser.step()
            rate.step()
    network.load_state_dict(unpack(pack(network.state_dict())))
    network.requires_grad_(False).eval()
    card: dict[str, Any] = {
        "split": split,
        "schedule": asdict(schedule),
        "unreadable": data.unreadable,
    }
    for name, rows in zip(("validation", "test"), held_out, strict=True):
        scores = (
            network([data.molecules[k] for k in rows]).cpu().numpy() if len(rows) else np.empty(0)
        )
        card[name] = round(roc_auc(scores, np.flatnonzero(data.labels[rows])), 4)
    architecture = {"operator": operator, "layers": layers, "width": width}
    write_weights(
        out, network.state_dict(), {"task": "molecules", "architecture": architecture, "card": card}
    )
    return card


def sweep_molecules(
    source: PathLike, out: PathLike, seeds: Sequence[int], device: str = "auto", **settings: Any
) -> Path:
    """Each aggregation on both splits. Checkpoints already in ``out`` are not trained again."""
    data, rows = read_bbbp(source), []
    for operator, split, seed in tqdm(list(product(NAMES, ("scaffold", "random"), seeds)), "sweep"):
        path = Path(out, f"{operator}-{split}-seed{seed}.safetensors")
        if not path.exists():
            train_molecules(data, path, device, operator, split=split, seed=seed, **settings)
        card = read_record(path, "molecules")["card"]
        rows.append((operator, split, seed, card["validation"], card["test"]))
    columns = zip(
        ("operator", "split", "seed", "validation", "test"), zip(*rows, strict=True), strict=True
    )
    return write_atomically(Path(out, "sweep.csv"), csv_text(dict(columns)))
