"""The rules of Spider."""

import numpy as np

from solitaire_gym.envs.engine.cards import ACE, FACE_DOWN, RANK_BITS, face_of, rank_of, suit_of
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.table import (
    CHUNK,
    HOME,
    STOCK,
    Array,
    Record,
    Table,
    empty_piles,
    height,
    top_card,
    transfer,
)
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import bit_length, lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import below, differences, load, load_from, matches

COLUMNS = 10
FULL_RUN = 13
OPENING_SCORE, RUN_SCORE = 500, 100


@inlined
def fits_on(card: int, target: int) -> bool:
    """Whether the target is face up and one rank higher, in any suit."""
    return (target < FACE_DOWN) & (rank_of(target) == rank_of(card) + 1)


@inlined
def fits_in(table: Table, card: int, target: int) -> bool:
    """`fits_on`, in the form that all families share."""
    return fits_on(card, target)


@inlined
def run_length(table: Table, column: int) -> int:
    """How many top cards are face up, of one suit and in descending order."""
    end = table.start[column + 1]
    first = max(end - CHUNK, 0)
    lower, upper = load_from(table.cards, first, CHUNK), load_from(table.cards, first + 1, CHUNK)
    heads = differences(lower, upper + 1) << 1 | 1
    head = first + bit_length(heads & (1 << end - first) - 1) - 1
    return int(min(end - head, height(table, column)))


@inlined
def can_deal(table: Table) -> bool:
    too_few_to_fill = table.start[COLUMNS] < COLUMNS
    return bool((height(table, STOCK) > 0) & (too_few_to_fill | (empty_piles(table) == 0)))


@inlined
def find_targets(table: Table, found: Record) -> None:
    """A run goes to an empty column, or its part that fits goes onto a top card."""
    ranks, empty, anywhere = load(found.tops, 0, CHUNK) & RANK_BITS, empty_piles(table), 0
    to_card = taking = 0
    for column in range(COLUMNS):
        run, rises = found.movable[column], ranks - (rank_of(found.tops[column]) + 1)
        targets = below(rises, run) | empty if run else 0
        found.targets[column] = targets
        takers = matches(rises, run - 1) & targets & ~empty
        to_card, taking = to_card | int(takers != 0) << column, taking | takers
        anywhere |= targets
    found.empty, found.to_card, found.taking = empty, to_card, taking
    found.can_move, found.can_deal = anywhere != 0, can_deal(table)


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
        if table.cards[top] != card:  # A needless write would hold up the vectors that follow.
            table.cards[top] = card
        if rank_of(card) != ACE or run_length(table, column) < FULL_RUN:
            return
        transfer(table, column, HOME, FULL_RUN)
        table.runs[suit_of(card)] += 1


@compiled
def play(table: Table, move: int) -> None:
    """Make a move that is known to be legal."""
    table.moves += 1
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
