"""The state of a game: all 104 cards in one row, cut into piles.

The row holds the ten tableau piles and the waste, each from bottom to top, then the stock in the
order of dealing, then the cards that have gone home. No pile can overflow, and a table is small
enough to copy for every node of a search.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, NO_CARD
from solitaire_gym.envs.engine.variants import FAMILIES, VARIANTS, Variant
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import (
    below,
    chosen,
    load,
    load_from,
    matches,
    rearranger,
    store,
    store_from,
)

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One item of a structured array. Its fields are attributes inside compiled code."""
Table: TypeAlias = Any
"""A record of dtype TABLE."""

WASTE, STOCK, HOME = 10, 11, 12
CHUNK = 16
"""Bytes that are read at once, which is faster than a count known only at run time."""
HALF_ROW = 64
SECOND_HALF = DECK_SIZE - HALF_ROW
"""Two overlapping vectors cover the row of cards: one from 0, and one from here."""
_THREE_ROWS = 3 * DECK_SIZE
PLACES = np.arange(DECK_SIZE, dtype=np.int8)
"""The index of each card, to be read as vectors."""
_next_lanes = rearranger([*range(1, CHUNK), 0])

TABLE = np.dtype(
    [
        ("cards", np.int8, DECK_SIZE + CHUNK),
        ("start", np.int8, CHUNK),  # Pile p is cards[start[p]:start[p + 1]].
        ("foundations", np.int8, (4, 2)),  # Maria: each suit's two heights, the higher first.
        ("runs", np.int8, 4),  # Spider: the runs removed, by suit.
        ("variant", np.int8),
        ("family", np.int8),
        ("piles", np.int8),
        ("in_suit", np.bool_),
        ("moves", np.int64),  # Made since the deal; Spider's score counts them.
    ],
    align=True,
)


def blank_tables(variant: Variant, count: int = 1) -> Array:
    """Tables that know their variant and hold no cards yet."""
    tables = np.zeros(count, TABLE)
    tables["variant"] = VARIANTS.index(variant)
    tables["family"] = FAMILIES.index(variant.family)
    tables["piles"] = variant.piles
    tables["in_suit"] = variant.in_suit
    return tables


@inlined
def height(table: Table, pile: int) -> int:
    """How many cards a pile holds."""
    return int(table.start[pile + 1] - table.start[pile])


@inlined
def card_at(table: Table, pile: int, depth: int) -> int:
    """The card under `depth` others, or NO_CARD below the bottom of the pile."""
    index = table.start[pile + 1] - 1 - depth
    card: int = table.cards[max(index, 0)]
    return card if index >= table.start[pile] else NO_CARD


@inlined
def top_card(table: Table, pile: int) -> int:
    """The top card, or NO_CARD for an empty pile."""
    return card_at(table, pile, 0)


@inlined
def heights(table: Table) -> Any:
    """A vector with each pile's height. Only its lanes up to HOME have a meaning."""
    starts = load(table.start, 0, CHUNK)
    return _next_lanes(starts) - starts


@inlined
def face_down_count(table: Table, pile: int) -> int:
    count, more = 0, CHUNK
    while more == CHUNK and count < height(table, pile):
        face_up = below(load_from(table.cards, table.start[pile] + count, CHUNK), FACE_DOWN)
        more = lowest_bit(face_up | 1 << CHUNK)
        count += more
    return min(count, height(table, pile))


@inlined
def empty_piles(table: Table) -> int:
    """The bit set of the tableau's empty piles."""
    return int(matches(heights(table), 0) & (1 << table.piles) - 1)


@inlined
def first_empty_pile(table: Table) -> int:
    """The leftmost empty pile, or -1."""
    empty = empty_piles(table)
    return lowest_bit(empty) if empty else -1


@inlined
def transfer(table: Table, source: int, target: int, count: int) -> None:
    """Put `count` cards on the target: the source's top ones, or the next ones of the stock.

    They change places with the cards between, so a stretch of the row is rotated. Doing that to
    whole vectors needs no branch, which a processor could not foresee.
    """
    first = table.start[STOCK] if source == STOCK else table.start[source + 1] - count
    end = table.start[target + 1]
    low, high = min(first, end), max(first + count, end)
    middle = first + count if target > source else first
    padded = scratch(_THREE_ROWS, np.int8)
    for half in (0, SECOND_HALF):
        store_from(padded, DECK_SIZE + half, load_from(table.cards, half, HALF_ROW))
    for half in (0, SECOND_HALF):
        here, offsets = DECK_SIZE + half, load_from(PLACES, half, HALF_ROW) - low
        lower = load_from(padded, here + middle - low, HALF_ROW)
        upper = load_from(padded, here + middle - high, HALF_ROW)
        rotated = chosen(below(offsets, high - middle), lower, upper)
        kept = load_from(padded, here, HALF_ROW)
        store_from(table.cards, half, chosen(below(offsets, high - low), rotated, kept))
    starts, piles = load(table.start, 0, CHUNK), load(PLACES, 0, CHUNK)
    starts = chosen(below(piles, target + 1), starts, starts + count)
    store(table.start, 0, chosen(below(piles, source + 1), starts, starts - count))
