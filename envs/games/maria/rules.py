"""The rules of Maria, Streets and Forty Thieves."""

import numpy as np

from solitaire_gym.envs.engine.cards import KING, NO_CARD, face_of, rank_of, suit_of
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.survey import SURVEY
from solitaire_gym.envs.engine.table import (
    CHUNK,
    HOME,
    STOCK,
    WASTE,
    Array,
    Record,
    Table,
    empty_piles,
    height,
    top_card,
    transfer,
)
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import load, matches


@inlined
def build_class(table: Table, card: int) -> int:
    """A number that cards share when they build alike; a card fits on the next higher class.

    It is 16 * suit + rank for building in suit. For alternating colours the suit gives way to
    one bit, colour XOR parity of rank, which stays the same all along a legal sequence.
    """
    if table.in_suit:
        return card
    red = (card >> 4 ^ card >> 5) & 1
    return (red ^ card & 1) << 4 | rank_of(card)


@inlined
def fits_on(table: Table, card: int, target: int) -> bool:
    return build_class(table, target) == build_class(table, card) + 1


@inlined
def movable_cards(table: Table, pile: int) -> int:
    return min(height(table, pile), 1)


@inlined
def wanted_at_home(table: Table) -> int:
    """The bit set of the cards that a foundation would take now."""
    wanted = 0
    for suit in range(4):
        for copy in range(2):
            built = table.foundations[suit, copy]
            wanted |= int(built < KING) << (16 * suit + built + 1)
    return wanted


@inlined
def find_targets(table: Table, found: Record) -> None:
    """A top card goes to an empty pile, onto a card of the next class, or home."""
    cards, classes = found.tops, scratch(CHUNK, np.int8)
    for pile in range(WASTE + 1):
        classes[pile] = build_class(table, cards[pile])
    tops, empty, wanted = load(classes, 0, CHUNK), empty_piles(table), wanted_at_home(table)
    anywhere = to_card = taking = 0
    for pile in range(WASTE + 1):
        card, parents = cards[pile], matches(tops, classes[pile] + 1) & (1 << WASTE) - 1
        targets = parents | empty | (wanted >> card & 1) << HOME if card != NO_CARD else 0
        found.targets[pile] = targets
        to_card, taking = to_card | int(targets & parents != 0) << pile, taking | targets & parents
        anywhere |= targets
    found.empty, found.to_card, found.taking = empty, to_card, taking
    found.can_move, found.can_deal = anywhere != 0, can_deal(table)


@inlined
def can_deal(table: Table) -> bool:
    return height(table, STOCK) > 0


@compiled
def legal_moves(table: Table, moves: Array) -> int:
    """Write every legal move into `moves` and return their number."""
    found, count = scratch(1, SURVEY)[0], 0
    for pile in range(WASTE + 1):
        found.tops[pile] = top_card(table, pile)
    find_targets(table, found)
    for source in range(WASTE + 1):
        targets = found.targets[source]
        while targets:
            moves[count] = pack(source, lowest_bit(targets), 1)
            count += 1
            targets &= targets - 1
    moves[count] = DEAL
    return count + int(found.can_deal)


@compiled
def stock_can_play(table: Table) -> bool:
    """Whether some card of the stock could be played if it were turned now."""
    wanted, classes_on_top = wanted_at_home(table), 0
    for pile in range(table.piles):
        classes_on_top |= 1 << build_class(table, top_card(table, pile))
    has_empty_pile = classes_on_top & 1
    for index in range(table.start[STOCK], table.start[HOME]):
        card = face_of(table.cards[index])
        if has_empty_pile | (wanted >> card | classes_on_top >> build_class(table, card) + 1) & 1:
            return True
    return False


@compiled
def play(table: Table, move: int) -> None:
    """Make a move that is known to be legal."""
    table.moves += 1
    if move == DEAL:
        # The stock follows the waste in the row of cards, so only their border moves.
        turned = table.start[STOCK]
        table.cards[turned] = face_of(table.cards[turned])
        table.start[STOCK] += 1
        return
    source, target, _ = unpack(move)
    if target == HOME:
        card = top_card(table, source)
        copy = 0 if table.foundations[suit_of(card), 0] == rank_of(card) - 1 else 1
        table.foundations[suit_of(card), copy] += 1
    transfer(table, source, target, 1)


@inlined
def score(table: Table) -> int:
    return height(table, HOME)
