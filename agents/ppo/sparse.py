"""The move scorer's first layer, on moves that are stored without their zeros.

A move changes about a fifth of the features, and a rollout of whole rows would not fit in a
processor's cache.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from solitaire_gym.agents.features.choices import MOVE_SIZE, Choices
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import lowest_bit
from solitaire_gym.envs.jit.vectors import differences, load, store

_LANES = 16
_THIRD = MOVE_SIZE // 3
_ENTRY = np.dtype([("feature", np.uint32), ("amount", np.float32)])


@dataclass(frozen=True)
class SparseChoices(Choices):
    """Each row of `moves` says where a move's entries begin and end."""

    entries: Array


def without_zeros(choices: Choices) -> SparseChoices:
    moves = choices.moves
    bounds, entries = np.empty((len(moves), 2), np.int64), np.empty(moves.size, _ENTRY)
    used = _compress(moves, moves.view(np.int32), bounds, entries)
    kept = entries.view(np.int64)[:used].copy().view(_ENTRY)
    return SparseChoices(choices.summaries, bounds, choices.positions, choices.actions, kept)


def first_layer(choices: SparseChoices, weight: Tensor, context: Tensor) -> Tensor:
    """`moves @ weight.T`, plus the row of `context` for each move's position."""
    spare = -len(weight) % _LANES
    columns, context = (torch.nn.functional.pad(each, (0, spare)) for each in (weight.T, context))
    sums: Tensor = _FirstLayer.apply(columns.contiguous(), context.contiguous(), choices)  # type: ignore[no-untyped-call]
    return sums[:, :-spare] if spare else sums


class _FirstLayer(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, columns: Tensor, context: Tensor, choices: SparseChoices) -> Tensor:
        saved.moves = choices.moves, choices.entries, choices.positions
        saved.shapes = columns.shape, context.shape
        sums = torch.empty(len(choices.moves), columns.shape[1])
        _sum(saved.moves, columns.detach().numpy(), context.detach().numpy(), sums.numpy())
        return sums

    @staticmethod
    def backward(saved: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        columns, context = map(torch.zeros, saved.shapes)
        _spread(saved.moves, columns.numpy(), context.numpy(), gradient.contiguous().numpy())
        return columns, context, None


@compiled
def _compress(moves: Array, bits: Array, bounds: Array, entries: Array) -> int:
    used = 0
    for move in range(len(moves)):
        bounds[move, 0] = used
        for third in range(3):
            found = differences(load(bits[move], third, _THIRD), 0)
            while found:
                feature, entry = np.uint32(third * _THIRD + lowest_bit(found)), entries[used]
                entry.feature, entry.amount = feature, moves[move, feature]
                used, found = used + 1, found & found - 1
        bounds[move, 1] = used
    return used


@compiled
def _sum(moves: tuple[Array, ...], columns: Array, context: Array, sums: Array) -> None:
    (bounds, entries, positions), blocks = moves, columns.shape[1] // _LANES
    for move in range(len(bounds)):
        for block in range(blocks):
            total = load(context, positions[move] * blocks + block, _LANES)
            for index in range(bounds[move, 0], bounds[move, 1]):
                entry = entries[np.uint64(index)]
                total += load(columns, entry.feature * blocks + block, _LANES) * entry.amount
            store(sums, move * blocks + block, total)


@compiled
def _spread(moves: tuple[Array, ...], columns: Array, context: Array, sums: Array) -> None:
    """The reverse of `_sum`, with a gradient in place of each array of numbers."""
    (bounds, entries, positions), blocks = moves, columns.shape[1] // _LANES
    for move in range(len(bounds)):
        for block in range(blocks):
            gradient = load(sums, move * blocks + block, _LANES)
            place = positions[move] * blocks + block
            store(context, place, load(context, place, _LANES) + gradient)
            for index in range(bounds[move, 0], bounds[move, 1]):
                entry = entries[np.uint64(index)]
                place = entry.feature * blocks + block
                store(columns, place, load(columns, place, _LANES) + gradient * entry.amount)
