"""The summary of a position of any variant."""

import numpy as np

from solitaire_gym.agents.features import maria, spider
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.envs.engine.jit.compiled import compiled
from solitaire_gym.envs.engine.jit.intrinsics import scratch
from solitaire_gym.envs.engine.table import Array, Table
from solitaire_gym.envs.engine.variants import SPIDER, Variant

_SPIDER_UNIT, _MARIA_UNIT = spider.LAYOUT.unit, maria.LAYOUT.unit


@compiled
def summarise(table: Table, memos: Array, summary: Array) -> None:
    """Write the features of the visible position. `memos` is a cache of MEMO_SIZE MEMOs."""
    counts = scratch(SUMMARY_SIZE, np.int16)
    if table.family == SPIDER:
        spider.describe(table, memos, counts)
    else:
        maria.describe(table, counts)
    unit = _SPIDER_UNIT if table.family == SPIDER else _MARIA_UNIT
    for index in range(SUMMARY_SIZE):
        summary[index] = np.float32(counts[index]) * unit[index]


def summary_scale(variant: Variant) -> Array:
    """The factors that bring each feature to a size of about 1."""
    return (spider.LAYOUT if variant.family == SPIDER else maria.LAYOUT).scale
