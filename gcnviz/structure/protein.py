"""A protein as plain arrays. Residue identity is defined here and nowhere else."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gcnviz.errors import GcnvizError
from gcnviz.structure.amino_acids import LETTERS

if TYPE_CHECKING:
    import pandas as pd

Chains = str | Sequence[str] | None
MAX_CA_STEP = 4.3  # Å; consecutive alpha carbons further apart are not bonded


@dataclass(frozen=True, eq=False, repr=False)
class Protein:
    """Residues in file order, with the heavy atoms of one conformer. Treat it as read-only."""

    name: str
    chain: np.ndarray
    number: np.ndarray
    insertion: np.ndarray
    residue_name: np.ndarray
    types: np.ndarray  # index of the parent amino acid in LETTERS, or UNKNOWN
    coords: np.ndarray  # (atoms, 3) in Å, grouped by residue
    atom_name: np.ndarray
    atom_residue: np.ndarray
    notes: tuple[str, ...] = ()  # what the reader left out or decided
    frame: str = ""  # equal for proteins from one file, whose relative pose is meaningful
    path: Path | None = None
    derived: dict[Any, Any] = field(default_factory=dict, init=False)  # features, computed once

    def __len__(self) -> int:
        return len(self.types)

    def __repr__(self) -> str:
        return f"<Protein {self.name}: {len(self)} residues in {', '.join(self.chains)}>"

    @property
    def residues(self) -> pd.DataFrame:
        """A row per node, in file order: chain, number, insertion, name."""
        import pandas as pd

        return pd.DataFrame(self.identity())

    def identity(self, rows: Any = slice(None), prefix: str = "") -> dict[str, np.ndarray]:
        """The authors' names for some residues, as table columns."""
        return {
            f"{prefix}chain": self.chain[rows],
            f"{prefix}number": self.number[rows],
            f"{prefix}insertion": self.insertion[rows],
            f"{prefix}name": self.residue_name[rows],
        }

    @cached_property
    def chains(self) -> list[str]:
        return list(dict.fromkeys(self.chain.tolist()))

    @cached_property
    def labels(self) -> list[str]:
        """Residue names such as ``H:TYR100A``."""
        columns = (column.tolist() for column in self.identity().values())
        return [f"{c}:{name}{n}{i}" for c, n, i, name in zip(*columns, strict=True)]

    @cached_property
    def sequence(self) -> str:
        """One letter per residue, all chains in file order; X where the parent is unknown."""
        return "".join(np.array(list(LETTERS + "X"))[self.types])

    def chain_sequences(self) -> list[tuple[np.ndarray, str]]:
        """For each chain, its residue indices and its sequence."""
        members = [np.flatnonzero(self.chain == chain) for chain in self.chains]
        return [(rows, "".join(self.sequence[i] for i in rows)) for rows in members]

    @cached_property
    def elements(self) -> np.ndarray:
        """From atom names, so that a file's element column makes no difference."""
        return np.where(self.atom_name == "SE", "SE", self.atom_name.astype("U1"))

    @cached_property
    def first_atom(self) -> np.ndarray:
        return np.searchsorted(self.atom_residue, np.arange(len(self)))

    @cached_property
    def atom_count(self) -> np.ndarray:
        return np.bincount(self.atom_residue, minlength=len(self))

    @cached_property
    def centres(self) -> np.ndarray:
        return np.add.reduceat(self.coords, self.first_atom) / self.atom_count[:, None]

    @cached_property
    def alpha_carbons(self) -> np.ndarray:
        return self.coords[self.atom_name == "CA"]

    @cached_property
    def bonded_to_next(self) -> np.ndarray:
        """For each residue but the last: does the next one continue its chain?"""
        steps = np.linalg.norm(np.diff(self.alpha_carbons, axis=0), axis=1)
        return (steps < MAX_CA_STEP) & (self.chain[1:] == self.chain[:-1])

    def atom(self, name: str) -> np.ndarray:
        """Where each residue has the named atom; at its CA where the atom is missing."""
        found = self.atom_name == name
        positions = self.alpha_carbons.copy()
        positions[self.atom_residue[found]] = self.coords[found]
        return positions

    def find(self, text: str) -> list[int]:
        """Residues matching ``H:TYR100A``, ``H:100A``, ``H Y100A``, ``tyr100a`` or ``100A``."""
        text = text.strip()
        if text in self.labels:
            return [self.labels.index(text)]
        parts = re.fullmatch(r"(?:(.+?)[:/. ]+)??([A-Za-z]*) *(-?\d{1,9})([A-Za-z]?)", text)
        if not parts:
            return []
        chain, name, number, insertion = parts.groups()
        if not chain and name in self.chains and " " in text:  # "H 100A" is not histidine 100A
            chain, name = name, ""
        hits = (self.number == int(number)) & (np.char.upper(self.insertion) == insertion.upper())
        if chain:
            hits &= self.chain == (chain if chain in self.chains else chain.upper())
        return [
            i
            for i in np.flatnonzero(hits).tolist()
            if name.upper() in ("", self.residue_name[i], self.sequence[i])
        ]

    def moved(self, rotation: np.ndarray, shift: np.ndarray) -> Protein:
        """A rigidly moved copy, which no longer shares a frame with anything."""
        return replace(self, coords=self.coords @ rotation.T + shift, frame="")

    def subset(self, keep: np.ndarray) -> Protein:
        """The residues where the boolean array ``keep`` is true."""
        atoms = keep[self.atom_residue]
        return replace(
            self,
            chain=self.chain[keep],
            number=self.number[keep],
            insertion=self.insertion[keep],
            residue_name=self.residue_name[keep],
            types=self.types[keep],
            coords=self.coords[atoms],
            atom_name=self.atom_name[atoms],
            atom_residue=(np.cumsum(keep) - 1)[self.atom_residue[atoms]],
        )

    def select(self, chains: Chains) -> Protein:
        """The named chains: a list, or text such as ``HL``, ``H,L`` or ``H L``."""
        wanted = self.chains if chains is None else self.parse_chains(chains)
        return self if set(wanted) == set(self.chains) else self.subset(np.isin(self.chain, wanted))

    def parse_chains(self, chains: str | Sequence[str]) -> list[str]:
        present = f"its protein chains are {', '.join(self.chains)}"
        words = list(chains)
        if isinstance(chains, str):
            words = [chains] if chains in self.chains else re.findall(r"[^\s,;+]+", chains)
        wanted = []
        for word in words:
            spelled_out = isinstance(chains, str) and all(c in self.chains for c in word)
            if word in self.chains:
                wanted.append(word)
            elif spelled_out:
                wanted.extend(word)
            else:
                raise GcnvizError(f"{self.name} has no protein chain {word!r}; {present}")
        if not wanted:
            raise GcnvizError(f"no chain of {self.name} was named; {present}")
        return wanted
