"""How far a Spider position could be dug into, if one card could carry any number of runs.

Nothing is played. A run can go once a card that it fits is uncovered anywhere, and that uncovers
another. So the figures are bounds, which show when a move shuts the last way forward.
"""

import numpy as np

from solitaire_gym.agents.search.records import RANKS
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, KING, SUITS, rank_of
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.games.spider.rules import COLUMNS
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, scratch

_DUG, _TURNED, _EMPTIED, _NEAR_TURN, _NEAR_EMPTY, _RANKS, _JOINS, _SUIT, _WHOLE, _FIGURES = range(
    10
)
REACH_SIZE = 2 * _FIGURES
"""The figures with no empty column, and then the best of each if one run may go into one."""
_FAR = 4
"""Runs with nowhere to go, from which on a column is simply out of reach."""

_RUN = np.dtype([("head", np.int8), ("tail", np.int8)])
_COLUMN = np.dtype([("first", np.int8), ("end", np.int8), ("hides", np.bool_)])
"""Its runs are those from `first` to `end`, the top one first."""


@compiled
def write_reach(piles: Array, node: Record, out: Array) -> None:
    runs, columns = scratch(DECK_SIZE, _RUN), scratch(COLUMNS, _COLUMN)
    tops, deeper = scratch(COLUMNS, np.int8), scratch(COLUMNS, np.int8)
    figures = scratch(_FIGURES, np.float32)
    _list_runs(piles, node, runs, columns)
    for index in range(COLUMNS):
        tops[index] = columns[index].first
    _dig(runs, columns, tops, out)
    for figure in range(_FIGURES):
        out[_FIGURES + figure] = out[figure]
    for helped in range(COLUMNS if out[_EMPTIED] else 0):
        if tops[helped] < columns[helped].end:
            for index in range(COLUMNS):
                deeper[index] = tops[index] + (index == helped)
            _dig(runs, columns, deeper, figures)
            for figure in range(_FIGURES):
                out[_FIGURES + figure] = max(out[_FIGURES + figure], figures[figure])


@inlined
def _list_runs(piles: Array, node: Record, runs: Array, columns: Array) -> None:
    found = 0
    for index in range(COLUMNS):
        pile, column = piles[node.piles[index]], columns[index]
        column.first, left = found, pile.height
        while left and pile.cards[left - 1] < FACE_DOWN:
            card, left = pile.cards[left - 1], left - 1
            if found == column.first or card != runs[found - 1].head + 1:
                runs[found].tail = card
                found += 1
            runs[found - 1].head = card
        column.end, column.hides = found, left > 0


@compiled
def _dig(runs: Array, columns: Array, tops: Array, out: Array) -> None:
    """Move `tops` down as far as they go, and write the figures."""
    parents, before = 0, -1
    while parents != before:
        before = parents
        for index in range(COLUMNS):
            for run in range(columns[index].first, columns[index].end):
                parents |= 1 << rank_of(runs[run].tail)
                if run >= tops[index] and not parents >> rank_of(runs[run].head) + 1 & 1:
                    break
                tops[index] = max(tops[index], run + 1)
    dug = turned = emptied = heads = tails = cards = 0
    to_turn = to_empty = _FAR
    for index in range(COLUMNS):
        column, top = columns[index], tops[index]
        dug += top - column.first
        for run in runs[column.first : min(top + 1, column.end)]:
            heads, tails = heads | 1 << run.head, tails | 1 << run.tail
            cards |= (2 << run.head) - (1 << run.tail)
        if top == column.end:
            turned, emptied = turned + column.hides, emptied + (not column.hides)
        elif column.hides:
            to_turn = min(to_turn, _placeless(runs[top : column.end], parents))
        else:
            to_empty = min(to_empty, _placeless(runs[top : column.end], parents))
    suit = 0
    for each in range(len(SUITS)):
        suit = max(suit, count_bits(cards >> RANKS * each & (1 << RANKS) - 1))
    out[_DUG], out[_TURNED], out[_EMPTIED] = (
        np.sqrt(dug) / 2,
        min(turned, 3) / 2,
        min(emptied, 3) / 2,
    )
    out[_NEAR_TURN], out[_NEAR_EMPTY] = (_FAR - to_turn) / 2, (_FAR - to_empty) / 2
    out[_RANKS], out[_JOINS] = count_bits(parents) / 4, count_bits(heads << 1 & tails) / 4
    out[_SUIT], out[_WHOLE] = max(suit - 9, 0) / 2, suit == KING


@inlined
def _placeless(runs: Array, parents: int) -> int:
    """How many of these runs fit on no uncovered card, if each uncovers the next."""
    count = 0
    for index in range(len(runs)):
        wanted = rank_of(runs[index].head) + 1
        parents |= 1 << rank_of(runs[index].tail)
        is_seated = index + 1 < len(runs) and rank_of(runs[index + 1].tail) == wanted
        count += not (is_seated or parents >> wanted & 1)
    return count
