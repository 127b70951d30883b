"""The summary of a position of any variant."""

import numpy as np

from solitaire_gym.agents.features import maria, spider
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.envs.engine.families import by_family, for_each_family
from solitaire_gym.envs.engine.table import CHUNK, Array, Table
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.jit.vectors import as_floats, load, store

_LAYOUTS = for_each_family(spider=spider.LAYOUT, maria=maria.LAYOUT)
_UNITS = np.array([layout.unit for layout in _LAYOUTS.values()])
_describe = by_family(spider=spider.describe, maria=maria.describe)


@inlined
def summarise(table: Table, memos: Array, summary: Array) -> None:
    """Write the features of the visible position. `memos` is a cache of MEMO_SIZE MEMOs."""
    summarise_with_keys(table, memos, scratch(CHUNK, np.uint64), summary)


@compiled
def summarise_with_keys(table: Table, memos: Array, keys: Array, summary: Array) -> None:
    """`keys` spares work on the piles that an earlier call saw. Set those that changed to 0."""
    counts = scratch(SUMMARY_SIZE, np.int16)
    _describe(table, memos, keys, counts)
    unit = load(_UNITS, table.family, SUMMARY_SIZE)
    store(summary, 0, as_floats(load(counts, 0, SUMMARY_SIZE)) * unit)


def summary_scale(variant: Variant) -> Array:
    """The factors that bring each feature to a size of about 1."""
    return _LAYOUTS[variant.family].scale
