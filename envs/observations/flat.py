"""The default observation: small floats from which a stock multilayer perceptron learns.

It opens with facts about each pile at fixed places, which is what such a network can use. All the
cards follow, so that nothing visible is lost. A network learns fastest from its largest inputs, so
what can move is written large, and single cards small, or they would drown the rest.
"""

import numpy as np

from solitaire_gym.envs.engine.cards import (
    DECK_SIZE,
    FACE_DOWN,
    RANK_BITS,
    SUIT_BITS,
)
from solitaire_gym.envs.engine.table import (
    CHUNK,
    HOME,
    PLACES,
    STOCK,
    WASTE,
    Array,
    Record,
    Table,
    height,
    heights,
)
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.jit.vectors import (
    as_bytes,
    as_floats,
    below,
    chosen,
    differences,
    load,
    load_from,
    lower_halves,
    matches,
    store,
    store_from,
    upper_halves,
)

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
_SQUARE = CHUNK * CHUNK
_CARD_BLOCKS = (*range(0, DECK_SIZE - CHUNK, CHUNK), DECK_SIZE - CHUNK)


@compiled
def write_flat(table: Table, reveal: bool, found: Record, flat: Array) -> None:
    """Write the observation, given the position's survey."""
    counts = scratch(_SQUARE, np.int8)
    moves = _count_facts(table, found, counts)
    for first in _CARD_BLOCKS:
        cards = load_from(table.cards, first, CHUNK)
        shown = below(load_from(PLACES, first, CHUNK), table.start[HOME])
        shown &= below(cards, 2 * FACE_DOWN if reveal else FACE_DOWN)
        ranks, suits = cards & RANK_BITS, (cards & SUIT_BITS) + 16
        store_from(flat, CARD_RANKS + first, as_floats(chosen(shown, ranks, 0)) * TINY)
        store_from(flat, CARD_SUITS + first, as_floats(chosen(shown, suits, 0)) * (TINY / 16))
    _transpose(counts)
    for pile in range(WASTE + 1):
        facts = as_floats(load(counts, pile, CHUNK)) * load(_FACT_UNITS, 0, CHUNK)
        store_from(flat, pile * PILE_FACTS, facts)
    flat[STOCK_SIZE] = height(table, STOCK) * SMALL
    flat[NOTHING_MOVES] = 0 if moves else LARGE
    for suit in range(4):
        flat[BUILT + 3 * suit] = table.foundations[suit, 0] * UNIT
        flat[BUILT + 3 * suit + 1] = table.foundations[suit, 1] * UNIT
        flat[BUILT + 3 * suit + 2] = table.runs[suit] * UNIT


@inlined
def _transpose(square: Array) -> None:
    """Four perfect shuffles of the rows. One wide shuffle would be slow without AVX-512."""
    spare = scratch(_SQUARE, np.int8)
    _shuffle_rows(square, spare)
    _shuffle_rows(spare, square)
    _shuffle_rows(square, spare)
    _shuffle_rows(spare, square)


@inlined
def _shuffle_rows(source: Array, target: Array) -> None:
    for row in range(CHUNK // 2):
        upper, lower = load(source, row, CHUNK), load(source, row + CHUNK // 2, CHUNK)
        store(target, 2 * row, lower_halves(upper, lower))
        store(target, 2 * row + 1, upper_halves(upper, lower))


@inlined
def _count_facts(table: Table, found: Record, counts: Array) -> bool:
    """Write each fact for all piles, in whole _FACT_UNITS. Returns whether a run is marked to move.

    Filling an empty pile counts only as a last resort.
    """
    tops, runs = load(found.tops, 0, CHUNK), load(found.movable, 0, CHUNK)
    held = differences(runs, 0)  # A bit set of piles, as are the next few.
    covering = differences(load(found.beneath, 0, CHUNK) & FACE_DOWN, 0)
    whole, to_card = matches(runs, heights(table)) & held, found.to_card
    to_home = differences(load(found.targets, 0, CHUNK) & 1 << HOME, 0)
    to_empty = held & ~whole if found.empty else 0
    turning = to_empty & covering
    movable = to_card if to_card | to_home else turning if turning else to_empty

    store(counts, HEIGHT, heights(table))
    store(counts, HIDDEN, load(found.hidden, 0, CHUNK))
    store(counts, IS_EMPTY, as_bytes(found.empty | ~held & 1 << WASTE, CHUNK))
    store(counts, TOP_RANK, tops & RANK_BITS)
    store(counts, RUN_LENGTH, runs)
    store(counts, RUN_COVERS_HIDDEN, as_bytes(covering, CHUNK))
    store(counts, RUN_IS_WHOLE_PILE, as_bytes(whole, CHUNK))
    store(counts, RUN_IS_SEATED, load(found.seated, 0, CHUNK))
    store(counts, RUN_CAN_MOVE, chosen(movable, as_bytes(covering | whole, CHUNK) + _CAN_MOVE, 0))
    store(counts, RUN_CAN_GO_HOME, as_bytes(to_home, CHUNK))
    store(counts, TAKES_A_RUN, as_bytes(found.taking, CHUNK))
    for suit in range(4):
        store(counts, TOP_SUIT + suit, as_bytes(matches(tops & SUIT_BITS, 16 * suit) & held, CHUNK))
    return bool(movable | to_home)
