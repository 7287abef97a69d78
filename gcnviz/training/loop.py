"""Fitting one network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR

from gcnviz.errors import GcnvizError
from gcnviz.graph.features import column_weights, language_columns
from gcnviz.nn.checkpoint import pack, unpack
from gcnviz.nn.network import Architecture, PairNetwork
from gcnviz.training.losses import matrix_loss, pairwise_loss, paper_loss
from gcnviz.training.samples import Sample

Family = Sequence[Sequence[Sample]]  # related complexes, each in one or more conformations


@dataclass(frozen=True)
class Schedule:
    """AdamW, with a short warm-up and then a linear decay to zero."""

    epochs: int = 10
    learning_rate: float = 2e-3
    weight_decay: float = 0.5
    dropout: float = 0.1
    seed: int = 0
    noise: float = 0.0  # on standardised inputs: once for each residue, and once for the complex
    language_dropout: float = 0.0  # the share of steps that see no language-model features
    pairwise: bool = False  # train the dense head to rank, in place of the paper's cross-entropy

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.learning_rate <= 0 or not 0 <= self.dropout < 1 or self.seed < 0:
            raise GcnvizError(
                "epochs and learning rate must be positive, dropout in [0, 1), the seed 0 or more"
            )

    def optimiser(self, network: torch.nn.Module, steps: int) -> tuple[AdamW, LambdaLR]:
        adam = AdamW(
            network.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        return adam, LambdaLR(adam, lambda step: min((step + 1) / (0.05 * steps), 1 - step / steps))


def feature_statistics(samples: Sequence[Sample], features: str) -> tuple[Tensor, Tensor]:
    scale, mean = torch.std_mean(torch.cat([sample.nodes for sample in samples]), dim=0)
    return mean, torch.where(scale > 1e-6, scale, 1) / scale.new_tensor(column_weights(features))


def visits(families: Sequence[Family]) -> list[Family]:
    """An epoch visits a family of n near copies √n times, so that no protein dominates."""
    return [family for family in families for _ in range(round(len(family) ** 0.5))]


def fit(
    architecture: Architecture,
    schedule: Schedule,
    families: Sequence[Family],
    statistics: tuple[Tensor, Tensor],
    on_epoch: Callable[[float], object] = lambda loss: None,
) -> PairNetwork:
    """Train from a seeded start. The result has exactly the precision of a checkpoint."""
    torch.manual_seed(schedule.seed)
    random = np.random.default_rng(schedule.seed)
    network = PairNetwork(architecture, schedule.dropout).to(statistics[0].device)
    network.feature_mean, network.feature_scale = statistics
    spread = torch.tensor(column_weights(architecture.features), device=network.device)
    language = torch.tensor(language_columns(architecture.features), device=network.device)
    sampled = pairwise_loss if schedule.pairwise else paper_loss
    loss_of = matrix_loss if architecture.head == "product" else sampled
    epoch = visits(families)
    optimiser, rate = schedule.optimiser(network, schedule.epochs * len(epoch))
    for _ in range(schedule.epochs):
        total = torch.zeros((), device=network.device)
        for choice in random.permutation(len(epoch)):
            conformations = epoch[choice][random.integers(len(epoch[choice]))]
            sample = conformations[random.integers(len(conformations))]
            x = network.standardise(sample.nodes)
            if schedule.noise:
                x += schedule.noise * spread * (torch.randn_like(x) + torch.randn_like(x[0]))
            if schedule.language_dropout and random.random() < schedule.language_dropout:
                x.masked_fill_(language, 0)
            loss = loss_of(network, x, sample, random)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            rate.step()
            total += loss.detach()
        if not total.isfinite():
            raise GcnvizError("training diverged; lower the learning rate")
        on_epoch(float(total) / len(epoch))
    network.load_state_dict(unpack(pack(network.state_dict())))
    return network.requires_grad_(False).eval()


def logits_of(network: PairNetwork, sample: Sample) -> Tensor:
    hidden = network.activations(network.standardise(sample.nodes), sample.graph)[-1]
    return network.head.matrix(*network.head(hidden).split(sample.shape))
