"""The summary of a position of any variant."""

import numpy as np

from solitaire_gym.agents.features import maria, spider
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.envs.engine.cards import KING
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.jit.intrinsics import scratch
from solitaire_gym.envs.engine.table import Array, Table
from solitaire_gym.envs.engine.variants import SPIDER, Variant

_SPIDER_UNIT, _MARIA_UNIT = spider.LAYOUT.unit, maria.LAYOUT.unit
_SPIDER_SITUATION = np.array(
    [
        spider.SUIT_LINKS,
        spider.OFF_SUIT_LINKS,
        spider.GAPS,
        spider.INVERSIONS,
        spider.SEQUENCES_OVER_HIDDEN,
        *range(spider.EMPTY_AT_LEAST, spider.EMPTY_AT_LEAST + 2),
        *range(spider.LOOSE_RANKS, spider.LOOSE_RANKS + KING),
    ]
)
_MARIA_SITUATION = np.array([maria.CARDS_HOME, maria.WASTE_SIZE, maria.LINKS, maria.BREAKS])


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


@inlined
def achievement(table: Table, summary: Array) -> float:
    """A count of lasting gains, which is highest in a won game."""
    if table.family == SPIDER:
        return float(summary[spider.SUIT_LINKS])
    return float(summary[maria.CARDS_HOME] - summary[maria.WASTE_SIZE])


@inlined
def situations(table: Table, summary: Array) -> tuple[int, int]:
    """A number that positions share when alike in all but the placing of some cards, and one that
    they share when they have merely got as far."""
    key = 0
    for feature in _SPIDER_SITUATION if table.family == SPIDER else _MARIA_SITUATION:
        key = key * 1_000_003 + int(summary[feature])
    if table.family == SPIDER:
        breaks = summary[spider.GAPS] + summary[spider.INVERSIONS]
    else:
        breaks = summary[maria.BREAKS]
    return key, int(7 * achievement(table, summary) + 131 * breaks)


def summary_scale(variant: Variant) -> Array:
    """The factors that bring each feature to a size of about 1."""
    return (spider.LAYOUT if variant.family == SPIDER else maria.LAYOUT).scale
