"""Deciding which chains are the receptor and which the ligand."""

import numpy as np

from gcnviz.errors import GcnvizError
from gcnviz.structure.contacts import touching_residues
from gcnviz.structure.protein import Chains, Protein
from gcnviz.structure.read import Source, read_protein

SIDES = ("receptor", "ligand")


def read_partners(
    receptor: Source,
    ligand: Source | None = None,
    receptor_chains: Chains = None,
    ligand_chains: Chains = None,
) -> tuple[Protein, Protein]:
    """Two partners from two structures, or from one complex.

    In one complex, a side left unnamed takes the remaining chains, and two chains need no names.
    """
    if ligand is not None:
        return read_protein(receptor, receptor_chains), read_protein(ligand, ligand_chains)
    whole = read_protein(receptor)
    first, second = (
        [] if chains is None else whole.parse_chains(chains)
        for chains in (receptor_chains, ligand_chains)
    )
    present = ", ".join(whole.chains)
    if len(whole.chains) == 1:
        raise GcnvizError(f"{whole.name} has one protein chain, {present}; give a second structure")
    if not first and not second:
        if len(whole.chains) > 2:
            raise GcnvizError(
                f"{whole.name} has chains {present}; name the receptor chains and the ligand "
                "chains (--receptor-chains, --ligand-chains)"
            )
        first = whole.chains[:1]
    if both := [chain for chain in first if chain in second]:
        raise GcnvizError(f"chain {', '.join(both)} cannot be in both partners")
    rest = [chain for chain in whole.chains if chain not in first + second]
    if not (first or rest) or not (second or rest):
        raise GcnvizError(f"no chain is left for the other partner; the chains are {present}")
    return whole.select(first or rest), whole.select(second or rest)


def guess_partners(whole: Protein) -> tuple[list[str], list[str]]:
    """A starting point for the chain picker.

    The two chains with most contacts (an antibody's, typically) are the receptor, and the chain
    that touches them most is the ligand.
    """
    chains = whole.chains
    if len(chains) <= 2:
        return chains[:1], chains[-1:]
    owner = np.array([chains.index(chain) for chain in whole.chain.tolist()])
    pairs = owner[touching_residues(whole.centres, whole.centres, 8.0)]
    counts = np.zeros((len(chains), len(chains)))
    np.add.at(counts, tuple(pairs.T), 1)
    np.fill_diagonal(counts, -1)
    pair = list(np.unravel_index(counts.argmax(), counts.shape))
    touch = counts[pair].sum(0)
    touch[pair] = -np.inf
    return [chains[i] for i in pair], [chains[touch.argmax()]]


def reading_notes(receptor: Protein, ligand: Protein) -> list[str]:
    """What the reader left out or decided, once for each file."""
    if receptor.frame == ligand.frame and receptor.notes:
        note = "; ".join(receptor.notes)
        return [f"{note[0].upper()}{note[1:]}."]
    return [f"{p.name}: {'; '.join(p.notes)}." for p in (receptor, ligand) if p.notes]
