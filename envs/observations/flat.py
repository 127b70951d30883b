"""The default observation: small floats from which a stock multilayer perceptron learns.

It opens with facts about each pile at fixed places, which is what such a network can use. All the
cards follow, so that nothing visible is lost. A network learns fastest from its largest inputs, so
what can move is written large, and single cards small, or they would drown the rest.
"""

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, NO_CARD, rank_of, suit_of
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.jit.intrinsics import scratch
from solitaire_gym.envs.engine.jit.vectors import (
    as_floats,
    below,
    chosen,
    load,
    load_from,
    store_from,
)
from solitaire_gym.envs.engine.table import (
    CHUNK,
    HALF_ROW,
    HOME,
    PLACES,
    SECOND_HALF,
    STOCK,
    WASTE,
    Array,
    Record,
    Table,
    card_at,
    face_down_count,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER

(
    HEIGHT,
    HIDDEN,
    IS_EMPTY,
    TOP_RANK,
    RUN_LENGTH,
    RUN_COVERS_HIDDEN,
    RUN_IS_WHOLE_PILE,
    RUN_IS_SEATED,
    RUN_CAN_MOVE,
    RUN_CAN_GO_HOME,
    TAKES_A_RUN,
    TOP_SUIT,
) = range(12)
PILE_FACTS = TOP_SUIT + 4

STOCK_SIZE = (WASTE + 1) * PILE_FACTS
NOTHING_MOVES = STOCK_SIZE + 1
BUILT = NOTHING_MOVES + 1
CARD_RANKS = BUILT + 12
CARD_SUITS = CARD_RANKS + DECK_SIZE
FLAT_SIZE = CARD_SUITS + DECK_SIZE
# Sizes that floats hold exactly.
LARGE, UNIT, SMALL, TINY = (np.float32(size) for size in (4, 1 / 16, 1 / 64, 1 / 256))
UNCOVERING = np.float32(2)
"""Added where moving a run would turn a card or empty the pile."""
FLAT_HIGH = DECK_SIZE * UNIT

_FACT_UNITS = np.ones(CHUNK, np.float32)
_FACT_UNITS[[HEIGHT, HIDDEN, RUN_LENGTH, *range(TOP_SUIT, PILE_FACTS)]] = UNIT
_FACT_UNITS[[TOP_RANK, RUN_CAN_MOVE, RUN_CAN_GO_HOME]] = SMALL, UNCOVERING, LARGE
_CAN_MOVE = int(LARGE / UNCOVERING)
_ALL_COUNTS = (WASTE + 1) * CHUNK
_SUIT_BITS = 3 * 16


@compiled
def write_flat(table: Table, reveal: bool, found: Record, flat: Array) -> None:
    """Write the observation, given the position's survey."""
    counts = scratch(_ALL_COUNTS, np.int8)
    movable = _count_facts(table, found, counts)
    for pile in range(WASTE + 1):
        facts = as_floats(load(counts, pile, CHUNK)) * load(_FACT_UNITS, 0, CHUNK)
        store_from(flat, pile * PILE_FACTS, facts)
    flat[STOCK_SIZE] = height(table, STOCK) * SMALL
    flat[NOTHING_MOVES] = 0 if movable else LARGE
    for suit in range(4):
        flat[BUILT + 3 * suit] = table.foundations[suit, 0] * UNIT
        flat[BUILT + 3 * suit + 1] = table.foundations[suit, 1] * UNIT
        flat[BUILT + 3 * suit + 2] = table.runs[suit] * UNIT
    for half in (0, SECOND_HALF):
        cards = load_from(table.cards, half, HALF_ROW)
        shown = below(load_from(PLACES, half, HALF_ROW), table.start[HOME])
        shown &= -1 if reveal else below(cards, FACE_DOWN)
        ranks, suits = chosen(shown, cards & 15, 0), chosen(shown, (cards & _SUIT_BITS) + 16, 0)
        store_from(flat, CARD_RANKS + half, as_floats(ranks) * TINY)
        store_from(flat, CARD_SUITS + half, as_floats(suits) * (TINY / 16))


@inlined
def _count_facts(table: Table, found: Record, counts: Array) -> bool:
    """Write each pile's facts in whole _FACT_UNITS. Returns whether any run is marked to move.

    Filling an empty pile counts only as a last resort.
    """
    to_home = to_card = taking = covering = whole = 0  # Bit sets of piles.
    for pile in range(WASTE + 1):
        first, top, run = pile * CHUNK, top_card(table, pile), found.movable[pile]
        beneath, goes_home = card_at(table, pile, run), found.targets[pile] >> HOME
        covers, is_whole = beneath >= FACE_DOWN, (beneath == NO_CARD) & (run > 0)
        counts[first + HEIGHT] = height(table, pile)
        counts[first + HIDDEN] = face_down_count(table, pile) if table.family == SPIDER else 0
        counts[first + IS_EMPTY] = (run == 0) & ((pile < table.piles) | (pile == WASTE))
        counts[first + TOP_RANK] = rank_of(top)
        counts[first + RUN_LENGTH] = run
        counts[first + RUN_COVERS_HIDDEN] = covers
        counts[first + RUN_IS_WHOLE_PILE] = is_whole
        seated = rules.fits_on(table, top + run - 1, beneath)
        counts[first + RUN_IS_SEATED] = seated & (run > 0)
        counts[first + RUN_CAN_GO_HOME] = goes_home
        counts[first + TOP_SUIT + suit_of(top)] = run > 0
        to_home |= goes_home
        to_card |= int(found.whole_targets[pile] != 0) << pile
        taking |= found.whole_targets[pile]
        covering |= int(covers) << pile
        whole |= int(is_whole) << pile
    held = below(load(found.movable, 0, CHUNK) - 1, DECK_SIZE)
    to_empty = held & ~whole if found.empty else 0
    turning = to_empty & covering
    movable = to_card if to_card | to_home else turning if turning else to_empty
    for pile in range(WASTE + 1):
        mark = _CAN_MOVE + ((covering | whole) >> pile & 1)
        counts[pile * CHUNK + RUN_CAN_MOVE] = mark * (movable >> pile & 1)
        counts[pile * CHUNK + TAKES_A_RUN] = taking >> pile & 1
    return bool(movable | to_home)
