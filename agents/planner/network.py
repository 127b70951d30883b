"""The value network: rows that are summed, one small dense layer, and two outputs.

Each feature of a position names a row. A move changes few features, so the sum is cheap to update,
as in the NNUE networks of chess programs.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import add_weighted_rows, row_size
from solitaire_gym.envs.jit.vectors import larger, load, store, total

NNUE = "nnue"
"""This network's name in a config."""
TORCH_NETWORKS = {
    "plain": "solitaire_gym.agents.plain:PlainValue",
    "summary": "solitaire_gym.agents.planner.summary_value:SummaryValue",
}
"""The other built-in ones."""
MAX_ROWS = 13_312
BIAS_ROW = 1
"""Every position has this row. Row 0 stays zero, and stands for no feature."""
PLAYING_ON, DEALING = 0, 1
"""The two outputs: the log-odds of a position's value, and of its value if one deals now."""
STAGES = 8
"""A position's stage follows the stock, and is below this."""
ROW_UNIT = 1 / 1024
"""Rows are whole multiples of this, so that their sums are exact in any order."""
CACHE_LINE = 64


FeatureTable: TypeAlias = tuple[int, ...]
"""Its first row and then its sizes, as `row_of` takes it."""


class Shape(NamedTuple):
    """A network's sizes. Compiled code reads them from the type of its record."""

    width: int = 128
    hidden: int = 32
    stages: int = STAGES
    """The output weights are a shared set, which comes last, plus one of so many."""

    @property
    def dense(self) -> dict[str, tuple[int, ...]]:
        """The sizes of all but the rows."""
        heads = (self.stages + 1, 2)
        return {
            "hidden": (self.width, self.hidden),
            "hidden_bias": (self.hidden,),
            "skip": (*heads, self.width),  # From the first layer straight to the outputs.
            "output": (*heads, self.hidden),
            "output_bias": (*heads, 8),  # One is used; the rest keep the alignment.
        }

    def record(self, rows: int = MAX_ROWS, kind: type[np.generic] = np.int16) -> np.dtype[np.void]:
        dense = [(name, np.float32, sizes) for name, sizes in self.dense.items()]
        return np.dtype([("rows", kind, (rows, self.width)), *dense])

    @classmethod
    def of(cls, networks: Array) -> "Shape":
        _, width, hidden = networks["hidden"].shape
        return cls(width, hidden, networks["skip"].shape[1] - 1)


WIDTHS, HIDDEN_WIDTHS = (32, 64, 128, 256, 512), (16, 32, 64, 128)
"""Vectors are summed by halves."""


class Tables:
    """Hands out the network's rows to tables of features."""

    def __init__(self) -> None:
        self._rows, self._all = BIAS_ROW + 1, list[FeatureTable]()

    def add(self, *sizes: int) -> FeatureTable:
        """A table with a row for each cell."""
        self._all.append((self._rows, *sizes))
        self._rows += math.prod(sizes)
        assert self._rows <= MAX_ROWS
        return self._all[-1]

    def named(self, constants: Mapping[str, Any]) -> dict[str, FeatureTable]:
        """Each by the name of its constant, which configs and weights files use."""
        names = {id(value): name.lower() for name, value in constants.items()}
        return {names[id(table)]: table for table in self._all}


def rows_of(table: FeatureTable) -> slice:
    return slice(table[0], table[0] + math.prod(table[1:]))


def aligned_zeros(count: int, kind: DTypeLike) -> Array:
    """An array that starts on a cache line, so that no vector is read from two."""
    dtype = np.dtype(kind)
    raw = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    first = -raw.ctypes.data % CACHE_LINE
    return raw[first : first + count * dtype.itemsize].view(dtype)


def network_name(config: Mapping[str, Any]) -> str:
    """The `self_play.network` of a stored config."""
    section = config.get("self_play")
    return str(section.get("network", NNUE)) if isinstance(section, dict) else NNUE


@inlined
def activate(network: Record, first: Array, second: Array) -> None:
    """Turn the sum of rows in `first` into the two layers' activations."""
    width, hidden = row_size(network.rows), row_size(network.hidden)
    store(first, 0, larger(load(first, 0, width), 0))
    store(second, 0, load(network.hidden_bias, 0, hidden))
    add_weighted_rows(second, first, network.hidden)
    store(second, 0, larger(load(second, 0, hidden), 0))


@inlined
def heads_of(network: Record, stage: int, which: int) -> tuple[int, int]:
    """The two sets of weights that make an output: the stage's own, and the shared one."""
    stages = len(network.skip) - 1
    return 2 * (stage * stages // STAGES) + which, 2 * stages + which


@inlined
def output(network: Record, first: Array, second: Array, stage: int, which: int) -> float:
    """One of the two outputs, from the activations."""
    width, hidden = row_size(network.rows), row_size(network.hidden)
    own, shared = heads_of(network, stage, which)
    skip = load(network.skip, own, width) + load(network.skip, shared, width)
    deep = load(network.output, own, hidden) + load(network.output, shared, hidden)
    bias = network.output_bias[own // 2, which, 0] + network.output_bias[shared // 2, which, 0]
    return float(total(skip * load(first, 0, width)) + total(deep * load(second, 0, hidden)) + bias)


@inlined
def probability(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))
