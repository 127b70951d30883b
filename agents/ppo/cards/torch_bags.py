"""The sums of bags of rows, for a table that learns."""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from solitaire_gym.agents.ppo.cards.bags import spread, sums_of
from solitaire_gym.envs.engine.table import Array


def bag_sums(table: Tensor, rows: Array, bags: Array) -> Tensor:
    """`sums_of`, with a gradient, on the table's device."""
    if table.is_cpu:
        return cast(Tensor, _CompiledSums.apply(table, rows, bags))  # type: ignore[no-untyped-call]
    return sums_in_torch(table, rows, bags)


def sums_in_torch(table: Tensor, rows: Array, bags: Array) -> Tensor:
    """The added rows of a bag are one of torch's bags, and those taken away are the next."""
    sizes = np.diff(bags).ravel()
    firsts, count = sizes.cumsum() - sizes, int(sizes.sum())
    numbers, shifts, lengths, offsets = (
        torch.from_numpy(each).to(table.device, non_blocking=True)
        for each in (rows.view(np.int16), bags[:, :2].ravel() - firsts, sizes, firsts)
    )
    places = shifts.repeat_interleave(lengths, output_size=count)
    places += torch.arange(count, device=table.device)
    sums = embedding_bag(numbers[places].int(), table, offsets.int(), mode="sum")
    return sums[0::2] - sums[1::2]


class _CompiledSums(torch.autograd.Function):
    """Faster on a CPU, where torch's own bags sort all their rows to go backward."""

    @staticmethod
    def forward(saved: Any, table: Tensor, rows: Array, bags: Array) -> Tensor:
        saved.bags, saved.shape = (rows, bags), table.shape
        return torch.from_numpy(sums_of(table.detach().numpy(), rows, bags))

    @staticmethod
    def backward(saved: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (rows, bags), table = saved.bags, torch.zeros(saved.shape)
        spread(gradient.contiguous().numpy(), rows, bags, table.numpy())
        return table, None, None
