"""Discrete actions, and their translation to and from moves.

Spider: 10 * source + target moves as many cards as fit the target, or the whole run to an empty
column; then come the splits of a run onto the first empty column; the last action deals.
Maria family: 11 * source + target, where source 10 is the waste and target 10 a foundation; the
last action deals.
"""

from solitaire_gym.envs.engine import spider
from solitaire_gym.envs.engine.cards import rank_of
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    Table,
    first_empty_pile,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER, Variant
from solitaire_gym.envs.jit.compiled import inlined

FIRST_SPLIT, SPLITS_PER_COLUMN = 100, 11
SPIDER_DEAL = FIRST_SPLIT + spider.COLUMNS * SPLITS_PER_COLUMN
MARIA_PLACES = 11
MARIA_DEAL = MARIA_PLACES * MARIA_PLACES
MAX_ACTIONS = SPIDER_DEAL + 1
NO_ACTION = -1


def action_count(variant: Variant) -> int:
    """The size of a variant's action space."""
    return 1 + (SPIDER_DEAL if variant.family == SPIDER else MARIA_DEAL)


@inlined
def action_of(table: Table, move: int) -> int:
    """The action for a legal move; NO_ACTION for a split onto any but the first empty column."""
    source, target, count = unpack(move)
    if table.family != SPIDER:
        return MARIA_DEAL if move == DEAL else MARIA_PLACES * source + min(target, MARIA_PLACES - 1)
    if move == DEAL:
        return SPIDER_DEAL
    if height(table, target) > 0 or count == spider.run_length(table, source):
        return spider.COLUMNS * source + target
    if target == first_empty_pile(table):
        return FIRST_SPLIT + SPLITS_PER_COLUMN * source + count - 1
    return NO_ACTION


@inlined
def move_of(table: Table, action: int) -> int:
    """The move for a legal action."""
    if table.family != SPIDER:
        source, target = action // MARIA_PLACES, action % MARIA_PLACES
        if action == MARIA_DEAL:
            return DEAL
        return pack(source, HOME if target == MARIA_PLACES - 1 else target, 1)
    if action == SPIDER_DEAL:
        return DEAL
    if action >= FIRST_SPLIT:
        source, extra = divmod(action - FIRST_SPLIT, SPLITS_PER_COLUMN)
        return pack(source, first_empty_pile(table), extra + 1)
    source, target = action // spider.COLUMNS, action % spider.COLUMNS
    if height(table, target) == 0:
        return pack(source, target, spider.run_length(table, source))
    return pack(source, target, rank_of(top_card(table, target)) - rank_of(top_card(table, source)))
