"""Who is whose neighbour, and what each edge carries."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gcnviz.graph.geometry import geometry, unit
from gcnviz.structure.protein import Protein

NEIGHBOURS = 20
CONTACT_CUTOFF = 8.0  # Å between residue centres
DIFFUSION_CUTOFF = 11.0  # where a Gaussian of width 2 Å has fallen below 3e-7
_SHELLS = np.linspace(4, 14, 6, dtype=np.float32)


def _paper(protein: Protein, others: np.ndarray, distances: np.ndarray) -> np.ndarray:
    normals = geometry(protein).normals
    cosine = np.einsum("ikx,ix->ik", normals[others], normals)
    closeness = np.exp(-(distances**2) / (2 * 18.0**2))
    return np.stack([closeness, np.arccos(np.clip(cosine, -1, 1)) / np.pi], axis=-1)


def _distance(protein: Protein, others: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return distances[..., None]


def _oriented(protein: Protein, others: np.ndarray, distances: np.ndarray) -> np.ndarray:
    shape = geometry(protein)
    direction = unit(shape.centres[others] - shape.centres[:, None])
    same_chain = protein.chain[others] == protein.chain[:, None]
    apart = np.abs(others - np.arange(len(protein))[:, None])
    columns = [
        np.exp(-(((distances[..., None] - _SHELLS) / 2) ** 2)),
        direction @ shape.frames.transpose(0, 2, 1),
        np.einsum("ikx,ikx->ik", direction, shape.side_chain[others]),
        np.einsum("ikx,ix->ik", shape.side_chain[others], shape.side_chain),
        np.einsum("ikx,ix->ik", shape.frames[others, 0], shape.frames[:, 0]),
        np.einsum("ikx,ix->ik", shape.normals[others], shape.normals),
        same_chain & (apart == 1),
        same_chain & (apart > 1) & (apart < 5),
        ~same_chain,
    ]
    return np.concatenate([np.atleast_3d(column) for column in columns], axis=-1)


@dataclass(frozen=True)
class Topology:
    columns: tuple[str, ...]
    compute: Callable[[Protein, np.ndarray, np.ndarray], np.ndarray]
    cutoff: float | None = None  # None: the NEIGHBOURS nearest, however far

    def build(self, protein: Protein) -> tuple[np.ndarray, np.ndarray]:
        """Neighbour indices (residues, slots), -1 in empty slots, and their edge features."""
        shape = geometry(protein)
        within = shape.distances <= (self.cutoff or np.inf)
        slots = max(int(within.sum(1).max()), 1) if self.cutoff else NEIGHBOURS
        others, within = shape.nearest[:, :slots], within[:, :slots]
        values = self.compute(protein, others, shape.distances[:, :slots]) * within[..., None]
        padding = ((0, 0), (0, slots - others.shape[1]))
        return (
            np.pad(np.where(within, others, -1), padding, constant_values=-1),
            np.pad(values.astype(np.float32), (*padding, (0, 0))),
        )


_ORIENTED_COLUMNS = (
    *(f"near {shell:.0f} Å" for shell in _SHELLS),
    "x", "y", "z", "facing", "side chains", "strands", "peptide planes",
    "bonded", "close in sequence", "other chain",
)  # fmt: skip
TOPOLOGIES = {
    "nearest": Topology(("closeness", "angle"), _paper),
    "oriented": Topology(_ORIENTED_COLUMNS, _oriented),
    "contact": Topology(("distance",), _distance, CONTACT_CUTOFF),
    "diffusion": Topology(("distance",), _distance, DIFFUSION_CUTOFF),
}
