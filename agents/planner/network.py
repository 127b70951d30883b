"""The value network: rows that are summed, one small dense layer, and two outputs.

Each feature of a position names a row. A move changes few features, so the sum is cheap to update,
as in the NNUE networks of chess programs.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from solitaire_gym.agents.weights import Tensors, Weights
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import add_weighted_rows
from solitaire_gym.envs.jit.vectors import larger, load, store, total

NNUE = "nnue"
"""This network's name in a config."""
TORCH_NETWORKS = {
    "plain": "solitaire_gym.agents.plain:PlainValue",
    "summary": "solitaire_gym.agents.planner.summary_value:SummaryValue",
}
"""The other built-in ones."""
WIDTH, HIDDEN = 128, 32
MAX_ROWS = 13_312
BIAS_ROW = 1
"""Every position has this row. Row 0 stays zero, and stands for no feature."""
PLAYING_ON, DEALING = 0, 1
"""The two outputs: the log-odds of a position's value, and of its value if one deals now."""
STAGES = 8
"""The output weights are a shared set plus one for the stage, which follows the stock."""
SHARED = STAGES

DENSE = [
    ("hidden", np.float32, (WIDTH, HIDDEN)),
    ("hidden_bias", np.float32, HIDDEN),
    ("skip", np.float32, (STAGES + 1, 2, WIDTH)),  # From the first layer straight to the outputs.
    ("output", np.float32, (STAGES + 1, 2, HIDDEN)),
    ("output_bias", np.float32, (STAGES + 1, 2, 8)),  # One is used; the rest keep the alignment.
]
NETWORK = np.dtype([("rows", np.int16, (MAX_ROWS, WIDTH)), *DENSE])
ROW_UNIT = 1 / 1024
"""Rows are whole multiples of this, so that their sums are exact in any order."""
CACHE_LINE = 64


class Tables:
    """Hands out the network's rows to tables of features."""

    def __init__(self) -> None:
        self._rows = BIAS_ROW + 1
        self.all: list[tuple[int, ...]] = []

    def add(self, *sizes: int) -> tuple[int, ...]:
        """A table with a row for each cell, in the form that `row_of` takes."""
        first = self._rows
        self._rows += math.prod(sizes)
        assert self._rows <= MAX_ROWS
        self.all.append((first, *sizes))
        return self.all[-1]


def aligned_zeros(count: int, dtype: np.dtype[np.void]) -> Array:
    """An array that starts on a cache line, so that no vector is read from two."""
    raw = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    first = -raw.ctypes.data % CACHE_LINE
    return raw[first : first + count * dtype.itemsize].view(dtype)


def network_name(config: Mapping[str, Any]) -> str:
    """The `self_play.network` of a stored config."""
    section = config.get("self_play")
    return str(section.get("network", NNUE)) if isinstance(section, dict) else NNUE


def tensors_of(network: Array) -> Tensors:
    return {name: network[name][0].copy() for name in NETWORK.names or ()}


def network_from(weights: Weights) -> Array:
    """An array of one network. Raises `InputError` if a tensor is missing or misshapen."""
    network = aligned_zeros(1, NETWORK)
    for name in NETWORK.names or ():
        network[name] = weights.tensor(name, *NETWORK[name].shape)
    return network


@inlined
def activate(network: Record, first: Array, second: Array) -> None:
    """Turn the sum of rows in `first` into the two layers' activations."""
    store(first, 0, larger(load(first, 0, WIDTH), 0))
    store(second, 0, load(network.hidden_bias, 0, HIDDEN))
    add_weighted_rows(second, first, network.hidden)
    store(second, 0, larger(load(second, 0, HIDDEN), 0))


@inlined
def output(network: Record, first: Array, second: Array, stage: int, which: int) -> float:
    """One of the two outputs, from the activations."""
    own, shared = 2 * stage + which, 2 * SHARED + which
    skip = load(network.skip, own, WIDTH) + load(network.skip, shared, WIDTH)
    deep = load(network.output, own, HIDDEN) + load(network.output, shared, HIDDEN)
    bias = network.output_bias[stage, which, 0] + network.output_bias[SHARED, which, 0]
    return float(total(skip * load(first, 0, WIDTH)) + total(deep * load(second, 0, HIDDEN)) + bias)


@inlined
def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))
