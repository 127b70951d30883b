"""The rules of Spider."""

import numpy as np

from solitaire_gym.envs.engine.cards import ACE, FACE_DOWN, KING, face_of, rank_of, suit_of
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.jit.intrinsics import lowest_bit, scratch
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    STOCK,
    Array,
    Table,
    first_empty_pile,
    height,
    top_card,
    transfer,
)

COLUMNS = 10
FULL_RUN = 13
OPENING_SCORE, RUN_SCORE = 500, 100


@inlined
def fits_on(card: int, target: int) -> bool:
    """Whether the target is face up and one rank higher, in any suit."""
    return target < FACE_DOWN and rank_of(target) == rank_of(card) + 1


@inlined
def run_length(table: Table, column: int) -> int:
    """How many top cards are face up, of one suit and in descending order."""
    bottom, end = table.start[column], table.start[column + 1]
    first = end - 1
    while first > bottom and table.cards[first - 1] == table.cards[first] + 1:
        first -= 1
    return int(end - max(first, bottom))


@inlined
def can_deal(table: Table) -> bool:
    too_few_to_fill = table.start[COLUMNS] < COLUMNS
    return height(table, STOCK) > 0 and (too_few_to_fill or first_empty_pile(table) < 0)


@compiled
def legal_moves(table: Table, moves: Array) -> int:
    """Write every legal move into `moves` and return their number.

    `topped_by[rank]` is the bit set of the columns whose top card has that rank, so a run finds
    its targets by look-up. Rank 0 collects the empty columns.
    """
    topped_by = scratch(16, np.int16)
    for column in range(COLUMNS):
        topped_by[rank_of(top_card(table, column))] |= 1 << column
    found = 0
    for source in range(COLUMNS):
        lowest = rank_of(top_card(table, source))
        for count in range(1, run_length(table, source) + 1):
            targets = topped_by[lowest + count] | topped_by[0]
            while True:
                # Two writes, needed or not, cost less than a branch that cannot be foreseen.
                for _ in range(2):
                    moves[found] = pack(source, lowest_bit(targets), count)
                    found += targets != 0
                    targets &= targets - 1
                if not targets:
                    break
    if can_deal(table):
        moves[found] = DEAL
        found += 1
    return found


@inlined
def _settle(table: Table, column: int) -> None:
    """Turn up a face-down top card and remove a finished run, until neither is left."""
    while height(table, column) > 0:
        top = table.start[column + 1] - 1
        card = face_of(table.cards[top])
        table.cards[top] = card
        if rank_of(card) != ACE or run_length(table, column) < KING:
            return
        transfer(table, column, HOME, FULL_RUN)
        table.runs[suit_of(card)] += 1


@compiled
def play(table: Table, move: int) -> None:
    """Make a move that is known to be legal."""
    if move == DEAL:
        for column in range(COLUMNS):
            transfer(table, STOCK, column, 1)
            _settle(table, column)
    else:
        source, target, count = unpack(move)
        transfer(table, source, target, count)
        _settle(table, target)
        _settle(table, source)


@inlined
def score(table: Table) -> int:
    return int(OPENING_SCORE - table.moves + RUN_SCORE * (height(table, HOME) // FULL_RUN))
