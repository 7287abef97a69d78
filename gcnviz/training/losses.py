"""What training minimises for one complex."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from gcnviz.nn.network import PairNetwork
from gcnviz.training.samples import Sample

NEGATIVES = 10  # for each positive, as in the paper
_POOL = 40  # residues of each partner that negatives are drawn among
_POSITIVES = 64


def _sampled_logits(
    network: PairNetwork, x: Tensor, sample: Sample, random: np.random.Generator
) -> tuple[Tensor, ...]:
    """The logits of some true pairs, and of ten false ones for each.

    Negatives come from a small pool of residues, so the widest layers run on few rows.
    """
    receptor, ligand = sample.shape
    positives = random.permutation(sample.contacts)[:_POSITIVES]
    pools = [random.permutation(size)[:_POOL] for size in sample.shape]
    drawn = np.stack([random.choice(pool, NEGATIVES * len(positives)) for pool in pools], axis=1)
    negatives = drawn[~np.isin(drawn @ [ligand, 1], sample.contacts @ [ligand, 1])]
    pairs = np.concatenate([positives, negatives]) + np.array([0, receptor])
    rows, where = torch.as_tensor(pairs, device=network.device).unique(return_inverse=True)
    hidden = network.activations(x, sample.graph, rows)[-1]
    vectors = network.head(hidden)
    logits = network.head.pairs(*(vectors.index_select(0, column) for column in where.T))
    return logits.split([len(positives), len(negatives)])


def paper_loss(
    network: PairNetwork, x: Tensor, sample: Sample, random: np.random.Generator
) -> Tensor:
    """Cross-entropy, with the negatives weighted a tenth."""
    true, false = _sampled_logits(network, x, sample, random)
    return (softplus(-true).sum() + softplus(false).sum() / NEGATIVES) / (2 * len(true))


def pairwise_loss(
    network: PairNetwork, x: Tensor, sample: Sample, random: np.random.Generator
) -> Tensor:
    """Each true pair should outrank each false one. Unlike cross-entropy, this spends nothing on
    making scores comparable between complexes, which calibration does afterwards."""
    true, false = _sampled_logits(network, x, sample, random)
    margins = softplus(false - true[:, None])
    return margins.sum() / max(margins.numel(), 1)


def matrix_loss(
    network: PairNetwork, x: Tensor, sample: Sample, random: np.random.Generator
) -> Tensor:
    """Three views of the whole matrix: true pairs against random ones (the AUC), against all at
    once (the top of the list), and each residue's chance of being in the interface."""
    hidden = network.activations(x, sample.graph)[-1]
    logits = network.head.matrix(*network.head(hidden).split(sample.shape))
    i, j = torch.as_tensor(sample.contacts, device=network.device).T
    true = logits[i, j]
    others = logits.flatten()[torch.as_tensor(random.integers(logits.numel(), size=1024))]
    loss = softplus(others - true[:, None]).mean()
    weights = (logits - logits.max().detach()).exp()
    loss = loss + 0.1 * (weights.sum().log() + logits.max().detach() - true.mean())
    for side, members in enumerate((i, j)):
        share = weights.sum(1 - side) / weights.sum()
        inside = torch.zeros_like(share).index_fill_(0, members, 1)
        odds = (share * inside.sum() + 1e-6).log()
        loss = loss + 0.5 * binary_cross_entropy_with_logits(odds, inside)
    return loss
