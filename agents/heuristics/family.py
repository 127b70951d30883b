"""The heuristics of any variant: each function hands over to the module of its family.

The searches call these, and so never ask which family they are playing.
"""

from functools import lru_cache
from types import ModuleType

import numpy as np

from solitaire_gym.agents.heuristics import maria, spider
from solitaire_gym.envs.engine.table import Array, Table
from solitaire_gym.envs.engine.variants import FAMILIES, MARIA, SPIDER, Variant
from solitaire_gym.envs.jit.compiled import inlined

_SPIDER, _MARIA = FAMILIES.index(SPIDER), FAMILIES.index(MARIA)
_MODULES = {SPIDER: spider, MARIA: maria}


def heuristics_of(variant: Variant) -> ModuleType:
    """The module of a variant's family, for its `BEAM`, `HINT_NODES` and `Costs`."""
    return _MODULES[variant.family]


@lru_cache(maxsize=8)
def scorers(
    variant: Variant, costs: spider.Costs | maria.Costs | None = None
) -> tuple[Array, Array]:
    """The arrays that `score_moves` reads, one for each family. Only the variant's is filled in.

    Args:
        variant: The game to be solved.
        costs: Numbers to use in place of the family's tuned ones.
    """
    own = heuristics_of(variant)
    for_spider, for_maria = (
        own.scorer(variant, costs or own.Costs()) if module is own else np.zeros(1, module.SCORER)
        for module in (spider, maria)
    )
    return for_spider, for_maria


@inlined
def score_moves(
    table: Table, moves: Array, for_spider: Array, for_maria: Array, points: Array, groups: Array
) -> None:
    """Write, for each move, how far from a win it leaves the game and the group that it leads to.

    This sees every card. The positions of a group differ only in where fitting cards lie, so one
    can usually be shuffled into another.
    """
    if table.family == _SPIDER:
        spider.score_moves(table, moves, for_spider[0], points, groups)
    else:
        maria.score_moves(table, moves, for_maria[0], points, groups)


@inlined
def piles_differ(table: Table) -> bool:
    """Whether swapping two piles could change the rest of the game."""
    return table.family == _SPIDER and spider.piles_differ(table)


@inlined
def is_forced(table: Table, move: int) -> bool:
    """Whether a legal move can never spoil a win, so that no other need be tried."""
    return table.family == _MARIA and maria.is_forced(table, move)


@inlined
def can_deal(table: Table) -> bool:
    """Whether the rules allow a deal from the stock."""
    return spider.can_deal(table) if table.family == _SPIDER else maria.can_deal(table)


@inlined
def turned_a_card(table: Table, move: int) -> bool:
    """Whether the move just made in a visible position uncovered a hidden card."""
    return table.family == _SPIDER and spider.turned_a_card(table, move)


@inlined
def splits_run(table: Table, head: int, beneath: int) -> bool:
    """Whether lifting a card off the one beneath parts cards that could move together."""
    return table.family == _SPIDER and spider.splits_run(head, beneath)


@inlined
def achievement(table: Table, summary: Array) -> float:
    """A count of lasting gains, which is highest in a won game."""
    return spider.achievement(summary) if table.family == _SPIDER else maria.achievement(summary)


@inlined
def visible_groups(table: Table, summary: Array) -> tuple[int, int]:
    """The two groups of a visible position, each as a hash.

    The first holds the positions that are alike in all but the placing of some cards. The second
    holds those that have merely got as far.
    """
    key = 0
    for feature in spider.GROUP_FEATURES if table.family == _SPIDER else maria.GROUP_FEATURES:
        key = key * 1_000_003 + int(summary[feature])
    breaks = spider.breaks(summary) if table.family == _SPIDER else maria.breaks(summary)
    return key, int(7 * achievement(table, summary) + 131 * breaks)


@inlined
def progress(table: Table, memos: Array) -> float:
    """How far a game has got, from 0 to 1. It guides learning while wins are rare."""
    return spider.progress(table, memos) if table.family == _SPIDER else maria.progress(table)
