"""The atom records of a structure file as columns, with no decision yet about residues."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from gcnviz.errors import GcnvizError
from gcnviz.structure.amino_acids import residue_type


@dataclass(frozen=True)
class Atoms:
    """One entry per atom. All but ``model``, ``hetero`` and ``coords`` are text."""

    model: np.ndarray
    hetero: np.ndarray
    chain: np.ndarray
    number: np.ndarray
    insertion: np.ndarray
    residue_name: np.ndarray
    name: np.ndarray
    altloc: np.ndarray
    coords: np.ndarray

    def __len__(self) -> int:
        return len(self.name)

    def __getitem__(self, rows: Any) -> Atoms:
        return Atoms(*(getattr(self, column.name)[rows] for column in fields(self)))


UNNAMED = "\t"  # starts the placeholder of a chain with no ID, which no real ID can


def parse_atoms(data: bytes) -> Atoms:
    """Read PDB, mmCIF or BinaryCIF, told apart by content, since names mislead."""
    if data[:1] and data[0] in range(0x81, 0x90) and b"dataBlocks" in data:  # a MessagePack map
        return _from_binary_cif(data)
    data = data.removeprefix(b"\xef\xbb\xbf")
    if b"_atom_site." in data and re.search(rb"(?im)^\s*data_", data):
        return _from_cif(data)
    return _from_pdb(data)


def _from_pdb(data: bytes) -> Atoms:
    """NumPy reads the fixed columns.

    The structure libraries cut four-letter residue names, reject text in columns 73-80, or merge
    residues whose numbers repeat, and none of that can be undone afterwards.
    """
    lines = data.splitlines()
    table = np.array([line for line in lines if line[:3] in _RECORDS], dtype="S80")
    is_atom = np.isin(table.astype("S4"), [b"ATOM", b"HETA"]) & (np.char.str_len(table) > 12)
    if not is_atom.any():
        raise GcnvizError("it has no atom records; expected PDB, mmCIF or BinaryCIF")
    rows = table[is_atom]
    lengths = np.char.str_len(rows)
    ends_in_atom = lines[-1].startswith((b"ATOM", b"HETATM"))
    mid_line = not data.endswith((b"\n", b"\r")) and lengths[-1] < min(lengths[-3:-1], default=0)
    deposited = data.startswith(b"HEADER") and b"\nSEQRES" in data  # these always close with END
    if lengths.min() < 54 or (ends_in_atom and (mid_line or deposited)):
        raise GcnvizError("it is cut short: its atom records stop before they are complete")
    cells = rows.view(np.uint8).reshape(-1, 80)

    def column(start: int, stop: int) -> np.ndarray:
        codes = np.ascontiguousarray(cells[:, start:stop], dtype=np.uint32)
        return np.char.strip(codes.view(f"U{stop - start}").ravel())

    chain, residue_name = column(21, 22), column(17, 21)
    two_letters = (cells[:, 20] != 32) & (cells[:, 21] != 32)  # or a four-letter name before an ID
    if two_letters.any():
        two_letters &= _holds_wide_chain(residue_name)
        chain = np.where(two_letters, column(20, 22), chain)
        residue_name = np.where(two_letters, column(17, 20), residue_name)
    if (chain == "").any():
        # Old entries keep their code and a line number where the segid now goes.
        segid = np.where(np.char.isdigit(column(76, 80)), "", column(72, 76))
        molecule = np.cumsum(table.astype("S3") == b"TER")[is_atom]
        model_start = np.cumsum(table.astype("S5") == b"MODEL")[is_atom]
        molecule -= molecule[np.searchsorted(model_start, model_start)]
        unnamed = np.char.add(UNNAMED, molecule.astype("U7"))
        chain = np.where(chain != "", chain, np.where(segid != "", segid, unnamed))
    starts_model = (table.astype("S5") == b"MODEL") | (table.astype("S3") == b"END")
    return Atoms(
        model=np.cumsum(starts_model)[is_atom],
        hetero=cells[:, 0] == ord("H"),
        chain=chain,
        number=column(22, 26),
        insertion=column(26, 27),
        residue_name=residue_name,
        name=column(12, 16),
        altloc=column(16, 17),
        coords=np.ascontiguousarray(cells[:, 30:54]).view("S8").astype(float),
    )


_RECORDS = frozenset([b"ATO", b"HET", b"TER", b"MOD", b"END"])


def _holds_wide_chain(names: np.ndarray) -> np.ndarray:
    """Is column 21 the start of a two-letter chain ID, rather than the end of a residue name?"""
    unique, where = np.unique(names, return_inverse=True)
    wide = [residue_type(n) is None and residue_type(n[:3]) is not None for n in unique.tolist()]
    return np.array(wide)[where]


def _from_cif(data: bytes) -> Atoms:
    from gemmi import cif

    document = cif.read_string(data.decode(errors="replace"))
    block = next(block for block in document if block.find_values("_atom_site.Cartn_x"))

    def column(name: str) -> np.ndarray | None:
        values = list(block.find_values(f"_atom_site.{name}"))
        if not name.startswith("Cartn"):
            unquoted = {value: cif.as_string(value) for value in set(values)}
            values = [unquoted[value] for value in values]
        return np.array(values) if values else None

    return _from_atom_site(column)


def _from_binary_cif(data: bytes) -> Atoms:
    from biotite.structure.io.pdbx import BinaryCIFFile

    site = BinaryCIFFile.read(io.BytesIO(data)).block["atom_site"]
    return _from_atom_site(lambda name: site[name].as_array(str, "") if name in site else None)


def _from_atom_site(column: Callable[[str], np.ndarray | None]) -> Atoms:
    coords = np.array([column(f"Cartn_{axis}") for axis in "xyz"]).T.astype(float)

    def first_of(*names: str) -> np.ndarray:
        values = np.full(len(coords), "")
        for name in names:
            if (values == "").any() and (found := column(name)) is not None:
                values = np.where(values == "", found, values)
        return values

    chain, model = first_of("auth_asym_id", "label_asym_id"), first_of("pdbx_PDB_model_num")
    return Atoms(
        model=np.cumsum(np.r_[False, model[1:] != model[:-1]]),
        hetero=first_of("group_PDB") == "HETATM",
        chain=np.where(np.char.strip(chain) == "", UNNAMED, chain),
        number=first_of("auth_seq_id", "label_seq_id"),
        insertion=first_of("pdbx_PDB_ins_code"),
        residue_name=first_of("auth_comp_id", "label_comp_id"),
        name=first_of("auth_atom_id", "label_atom_id"),
        altloc=first_of("label_alt_id"),
        coords=coords,
    )


def from_biopython(entity: Any) -> Atoms:
    """The atoms of a Biopython structure, model or chain."""
    rows = []
    for residue in entity.get_residues():
        chain = residue.get_parent()
        model = chain.get_parent()
        flag, number, insertion = residue.id
        site = (
            0 if model is None else model.id,
            bool(flag.strip()),
            chain.id.strip() or residue.segid.strip() or UNNAMED,
            str(number),
            insertion.strip(),
            residue.get_resname().strip(),
        )
        # Every conformer, so that one rule picks among them for files and objects alike.
        rows += [(*site, a.name, a.altloc.strip(), a.coord) for a in residue.get_unpacked_list()]
    if not rows:
        raise GcnvizError("it has no atoms")
    *columns, coords = (np.array(column) for column in zip(*rows, strict=True))
    return Atoms(*columns, coords.astype(float).round(3))  # type: ignore[call-arg]
