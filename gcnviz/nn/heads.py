"""From two residues' vectors to the logit that they touch. Both heads are symmetric."""

import torch
from torch import Tensor, nn

_CPU_BLOCK = 1 << 20  # elements of (rows, columns, hidden) at a time; stays in cache
_GPU_BLOCK = 1 << 26


class PairHead(nn.Module):
    """``forward`` does the work for each residue once; ``pairs`` and ``matrix`` combine two."""

    def pairs(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        """Logits of row k of one with row k of the other. Leading dimensions broadcast."""
        raise NotImplementedError

    def matrix(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        """Logits of every row of one with every row of the other."""
        raise NotImplementedError


class DenseHead(PairHead):
    """The paper's head: w · σ(W [x ‖ y] + b) + c, averaged over both orders of x and y.

    W [x ‖ y] = W_1 x + W_2 y, so the products are taken for each residue and a pair costs a sum.
    """

    hidden = 512

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.halves = nn.Linear(inputs, 2 * self.hidden, bias=False)  # W_1 above W_2
        self.bias = nn.Parameter(torch.zeros(self.hidden))
        self.output = nn.Linear(self.hidden, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.halves(x) + self.bias.repeat(2) / 2

    def _other_order(self, ligand: Tensor) -> tuple[Tensor, Tensor]:
        return ligand.roll(self.hidden, dims=-1), self.output.weight[0].repeat(2) / 2

    def pairs(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        ligand, weight = self._other_order(ligand)
        return (receptor + ligand).relu_() @ weight + self.output.bias

    def matrix(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        ligand, weight = self._other_order(ligand)
        # About half the hidden units are off for every pair of a complex, and add exactly zero.
        live = receptor.amax(0) + ligand.amax(0) > 0
        # w σ(a + b) = ± max(|w| a, -|w| b) + w b, so a block takes one maximum and one sum.
        first, second = receptor * weight.abs(), ligand * -weight.abs()
        linear = ligand @ (weight * live) + self.output.bias
        block = _CPU_BLOCK if receptor.is_cpu else _GPU_BLOCK
        while True:
            try:
                logits = linear.repeat(len(receptor), 1)
                for sign in (1, -1):
                    units = live & (weight.sign() == sign)
                    _add_maxima(logits, first[:, units], second[:, units], sign, block)
                return logits
            except torch.OutOfMemoryError:
                if block <= len(weight):
                    raise
                block //= 8


@torch.no_grad()
def _add_maxima(total: Tensor, first: Tensor, second: Tensor, sign: int, block: int) -> None:
    """total[i, j] += sign × Σ max(first[i], second[j]), ``block`` elements at a time."""
    side = int((block / (first.shape[1] + 1)) ** 0.5) + 1
    columns, scratch = second.contiguous().split(side), first.new_empty(0)
    for rows, band in zip(first.contiguous()[:, None].split(side), total.split(side), strict=True):
        cells = [torch.maximum(rows, part, out=scratch.resize_(0)).sum(-1) for part in columns]
        band.add_(torch.cat(cells, dim=1), alpha=sign)


class ProductHead(PairHead):
    """s(x) + s(y) + u(x) · v(y) + v(x) · u(y): two site terms and a low-rank match.

    A residue's vector is [s ‖ u] [1 ‖ v], so a pair is one dot product with the halves exchanged.
    """

    rank = 32

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(inputs),
            nn.Linear(inputs, inputs),
            nn.ReLU(),
            nn.Linear(inputs, 1 + 2 * self.rank),
        )

    def forward(self, x: Tensor) -> Tensor:
        site, u, v = self.layers(x).split([1, self.rank, self.rank], dim=1)
        return torch.cat([site, u / self.rank**0.25, torch.ones_like(site), v / self.rank**0.25], 1)

    def _exchanged(self, x: Tensor) -> Tensor:
        return x.roll(self.rank + 1, dims=-1)

    def pairs(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        return (receptor * self._exchanged(ligand)).sum(-1)

    def matrix(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        return receptor @ self._exchanged(ligand).T


HEADS: dict[str, type[DenseHead] | type[ProductHead]] = {"dense": DenseHead, "product": ProductHead}
