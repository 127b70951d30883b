"""Spider's actions and their mask.

10 * source + target moves as many cards as fit the target, or the whole run to an empty column.
Then come the splits of a run onto the first empty column. The last action deals.
"""

import numpy as np

from solitaire_gym.envs.engine.cards import rank_of
from solitaire_gym.envs.engine.masks import AS_FITS, FIRST_EMPTY, NO_ACTION, WORDS, add, spread
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.table import STOCK, Array, Record, Table, first_empty_pile, height
from solitaire_gym.envs.games.spider.rules import COLUMNS, run_length
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import scratch

FIRST_SPLIT, SPLITS_PER_COLUMN = COLUMNS * COLUMNS, 11
DEAL_ACTION = FIRST_SPLIT + COLUMNS * SPLITS_PER_COLUMN
COUNT = DEAL_ACTION + 1
MEANINGS = np.array(
    [(source, target, AS_FITS) for source in range(COLUMNS) for target in range(COLUMNS)]
    + [(source, FIRST_EMPTY, n + 1) for source in range(COLUMNS) for n in range(SPLITS_PER_COLUMN)]
    + [(STOCK, STOCK, 1)],
    np.uint8,
)
"""Each action's source, target and count."""


@inlined
def action_of(table: Table, move: int) -> int:
    """The action for a legal move; NO_ACTION for a split onto any but the first empty column."""
    source, target, count = unpack(move)
    if move == DEAL:
        return DEAL_ACTION
    if height(table, target) > 0 or count == run_length(table, source):
        return COLUMNS * source + target
    if target == first_empty_pile(table):
        return FIRST_SPLIT + SPLITS_PER_COLUMN * source + count - 1
    return NO_ACTION


@inlined
def move_of(table: Table, found: Record, action: int) -> int:
    """The move for a legal action, given the survey of the position's piles."""
    said = MEANINGS[np.uint64(action)]
    source, target, split = said[0], said[1], said[2]
    fitting = rank_of(found.tops[target]) - rank_of(found.tops[source])
    count = fitting if fitting > 0 else found.movable[source]
    move = pack(source, first_empty_pile(table), split) if split else pack(source, target, count)
    return DEAL if action == DEAL_ACTION else move


@inlined
def find_legal(table: Table, found: Record, actions: Array) -> None:
    """Write the bit set of the legal actions, given the position's survey."""
    words = scratch(WORDS, np.int64)  # These stay in registers.
    for source in range(COLUMNS):
        add(words, COLUMNS * source, found.targets[source])
    if found.empty:
        for source in range(COLUMNS):
            splits = (1 << found.movable[source]) - 1 >> 1
            add(words, FIRST_SPLIT + SPLITS_PER_COLUMN * source, splits)
    add(words, DEAL_ACTION, int(found.can_deal))
    for index in range(WORDS):
        actions[index] = words[index]


@inlined
def write_mask(table: Table, actions: Array, mask: Array) -> None:
    spread(actions, COUNT, mask)
