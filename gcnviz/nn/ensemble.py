"""Several trained networks as one wider network, so that every view can look inside."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gcnviz.nn.heads import PairHead
from gcnviz.nn.neighbourhood import Neighbourhood
from gcnviz.nn.operator import Operator, Terms


class ParallelLayer(Operator):
    """The members' layers side by side: their channels are concatenated and never mix."""

    def __init__(self, members: Sequence[Operator], shared_input: bool) -> None:
        super().__init__(0, sum(member.outputs for member in members), 0)
        self.members = nn.ModuleList(members)
        self.shared_input = shared_input
        self.hops, self.reads_centre = members[0].hops, members[0].reads_centre
        self.activate = members[0].activate  # type: ignore[method-assign]

    def terms(self, x: Tensor, graph: Neighbourhood) -> Terms:
        count = len(self.members)
        inputs = [x] * count if self.shared_input else x.chunk(count, dim=1)
        parts = [m.terms(own, graph) for m, own in zip(self.members, inputs, strict=True)]  # type: ignore[operator]
        return Terms(
            *(None if t[0] is None else torch.cat(t, -1) for t in zip(*parts, strict=True))
        )


class ParallelHead(PairHead):
    """The mean of the members' logits."""

    def __init__(self, members: Sequence[PairHead]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def _each(self, *tensors: Tensor) -> zip:
        chunks = (tensor.chunk(len(self.members), dim=-1) for tensor in tensors)
        return zip(self.members, *chunks, strict=True)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([member(own) for member, own in self._each(x)], dim=1)

    def pairs(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        return torch.stack([m.pairs(r, s) for m, r, s in self._each(receptor, ligand)]).mean(0)

    def matrix(self, receptor: Tensor, ligand: Tensor) -> Tensor:
        total = receptor.new_zeros(len(receptor), len(ligand))
        for member, first, second in self._each(receptor, ligand):
            total += member.matrix(first, second)
        return total.div_(len(self.members))
