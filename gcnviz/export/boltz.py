"""A Boltz-2 input: the observed sequences, and constraints by position in them."""

from dataclasses import replace
from itertools import chain, product
from string import ascii_uppercase
from typing import Any

import numpy as np

from gcnviz.export.naming import residue_map
from gcnviz.export.request import Files, Request
from gcnviz.structure.contacts import CONTACT_DISTANCE


def boltz(request: Request) -> Files:
    import yaml

    prediction = request.prediction
    ids = map("".join, chain(*(product(ascii_uppercase, repeat=k) for k in (1, 2, 3))))
    sequences, partners = [], []
    for protein in prediction.partners:
        names, positions = np.empty(len(protein), "U3"), np.empty(len(protein), int)
        for (rows, sequence), name in zip(protein.chain_sequences(), ids, strict=False):
            names[rows], positions[rows] = name, np.arange(1, len(rows) + 1)
            sequences.append({"protein": {"id": name, "sequence": sequence}})
        blank = np.full(len(protein), "")
        partners.append(replace(protein, chain=names, number=positions, insertion=blank))

    def token(side: int, row: int) -> list[Any]:
        return [str(partners[side].chain[row]), int(partners[side].number[row])]

    # A pocket says that a chain comes near some residues, without saying which touches which.
    constraints: list[dict[str, Any]] = [
        {
            "pocket": {
                "binder": token(1 - side, int(prediction.site_scores[1 - side].argmax()))[0],
                "contacts": [token(side, row) for row in request.patch(side)],
                "max_distance": 2 * CONTACT_DISTANCE,
            }
        }
        for side in (0, 1)
    ]
    constraints += [
        {
            "contact": {
                "token1": token(0, i),
                "token2": token(1, j),
                "max_distance": CONTACT_DISTANCE,
            }
        }
        for i, j in request.picked
    ]
    content = {"version": 1, "sequences": sequences, "constraints": constraints}
    files: Files = {"boltz.yaml": yaml.safe_dump(content, sort_keys=False, default_flow_style=None)}
    return files | residue_map(prediction.partners, partners, always=True)
