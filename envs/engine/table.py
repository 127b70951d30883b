"""The state of a game: all 104 cards in one row, cut into piles.

The row holds the ten tableau piles and the waste, each from bottom to top, then the stock in the
order of dealing, then the cards that have gone home. No pile can overflow, and a table is small
enough to copy for every node of a search.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, NO_CARD
from solitaire_gym.envs.engine.jit.compiled import inlined
from solitaire_gym.envs.engine.jit.intrinsics import copy_bytes, scratch
from solitaire_gym.envs.engine.variants import VARIANTS, Variant

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One item of a structured array. Its fields are attributes inside compiled code."""
Table: TypeAlias = Any
"""A record of dtype TABLE."""

WASTE, STOCK, HOME = 10, 11, 12
CHUNK = 16
"""Bytes that are copied at once, which is faster than a count known only at run time."""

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
    tables["family"] = variant.family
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
def face_down_count(table: Table, pile: int) -> int:
    count = 0
    while count < height(table, pile) and table.cards[table.start[pile] + count] >= FACE_DOWN:
        count += 1
    return count


@inlined
def first_empty_pile(table: Table) -> int:
    """The leftmost empty pile, or -1."""
    found = -1
    for pile in range(table.piles - 1, -1, -1):
        found = pile if height(table, pile) == 0 else found
    return found


@inlined
def transfer(table: Table, source: int, target: int, count: int) -> None:
    """Put `count` cards on the target: the source's top ones, or the next ones of the stock."""
    cards, lifted = table.cards, scratch(CHUNK, np.int8)
    first = table.start[STOCK] if source == STOCK else table.start[source + 1] - count
    end = table.start[target + 1]
    copy_bytes(lifted, 0, cards, first, CHUNK)
    if target > source:
        copy_bytes(cards, first, cards, first + count, end - first - count)
        end -= count
    else:
        copy_bytes(cards, end + count, cards, end, first - end)
    copy_bytes(cards, end, lifted, 0, count)
    for pile in range(CHUNK):
        table.start[pile] += count * (int(pile > target) - int(pile > source))
