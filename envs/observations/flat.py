"""The default observation: small floats from which a stock multilayer perceptron learns.

It opens with facts about each pile at fixed places, which is what such a network can use. All the
cards follow, so that nothing visible is lost. A network learns fastest from its largest inputs, so
what can move is written large, and single cards small, or they would drown the rest.
"""

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, NO_CARD, rank_of, suit_of
from solitaire_gym.envs.engine.jit.compiled import compiled
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    STOCK,
    WASTE,
    Array,
    Table,
    card_at,
    face_down_count,
    height,
    top_card,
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


@compiled
def write_flat(table: Table, reveal: bool, moves: Array, found: int, flat: Array) -> None:
    """Write the observation, given the position's legal moves."""
    for index in range(STOCK_SIZE):
        flat[index] = 0
    for pile in range(WASTE + 1):
        _write_pile(table, pile, flat[pile * PILE_FACTS :])
    _write_moves(table, moves, found, flat)
    flat[STOCK_SIZE] = height(table, STOCK) * SMALL
    for suit in range(4):
        flat[BUILT + 3 * suit] = table.foundations[suit, 0] * UNIT
        flat[BUILT + 3 * suit + 1] = table.foundations[suit, 1] * UNIT
        flat[BUILT + 3 * suit + 2] = table.runs[suit] * UNIT
    for index in range(DECK_SIZE):
        card = table.cards[index]
        shown = np.float32((index < table.start[HOME]) & (reveal | (card < FACE_DOWN))) * TINY
        flat[CARD_RANKS + index] = shown * np.float32(rank_of(card))
        flat[CARD_SUITS + index] = shown * np.float32(suit_of(card) + 1)


@compiled
def _write_moves(table: Table, moves: Array, found: int, flat: Array) -> None:
    """Mark the runs that can move. Filling an empty pile counts only as a last resort."""
    to_home = to_card = to_empty = turning = 0  # Bit sets of piles.
    for index in range(found):
        source, target, count = unpack(moves[index])
        if moves[index] == DEAL:
            continue
        facts = flat[source * PILE_FACTS :]
        if target == HOME:
            facts[RUN_CAN_GO_HOME] = LARGE
            to_home |= 1 << source
        elif height(table, target) > 0:
            if count == rules.movable_cards(table, source):
                flat[target * PILE_FACTS + TAKES_A_RUN] = 1
                to_card |= 1 << source
        elif not facts[RUN_IS_WHOLE_PILE]:
            to_empty |= 1 << source
            turning |= int(facts[RUN_COVERS_HIDDEN]) << source

    movable = to_card if to_card | to_home else turning if turning else to_empty
    flat[NOTHING_MOVES] = 0 if movable | to_home else LARGE
    for pile in range(WASTE + 1):
        if movable >> pile & 1:
            facts = flat[pile * PILE_FACTS :]
            uncovers = facts[RUN_COVERS_HIDDEN] + facts[RUN_IS_WHOLE_PILE]
            facts[RUN_CAN_MOVE] = LARGE + UNCOVERING * uncovers


@compiled
def _write_pile(table: Table, pile: int, facts: Array) -> None:
    top = top_card(table, pile)
    if top == NO_CARD:
        facts[IS_EMPTY] = pile < table.piles or pile == WASTE
        return
    run = rules.movable_cards(table, pile)
    beneath = card_at(table, pile, run)
    facts[HEIGHT] = height(table, pile) * UNIT
    facts[HIDDEN] = face_down_count(table, pile) * UNIT
    facts[TOP_RANK] = rank_of(top) * SMALL
    facts[TOP_SUIT + suit_of(top)] = UNIT
    facts[RUN_LENGTH] = run * UNIT
    facts[RUN_COVERS_HIDDEN] = beneath >= FACE_DOWN
    facts[RUN_IS_WHOLE_PILE] = beneath == NO_CARD
    facts[RUN_IS_SEATED] = rules.fits_on(table, card_at(table, pile, run - 1), beneath)
