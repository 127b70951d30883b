"""Deal numbers. A number gives the same cards on every platform and in every release."""

import re
from typing import TypeAlias

import numpy as np

from solitaire_gym.common.errors import InputError, quote, whole_number
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, KING, SUITS, face_of
from solitaire_gym.envs.engine.families import HIDES_CARDS
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.positions import table_from_dict
from solitaire_gym.envs.engine.pysol import MICROSOFT, pysol_id, pysol_position
from solitaire_gym.envs.engine.table import CHUNK, STOCK, Array, Table, blank_tables
from solitaire_gym.envs.engine.variants import MAX_PILES, PACKS, VARIANTS, Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined

DealId: TypeAlias = int | str
"""A deal number, `pysol:N` or `pysol:msN`."""

MAX_DEAL = 2**63 - 1
FIRST_RANDOM_DEAL = 2**32
"""Lower numbers are kept for named sets and for people, so training never meets a test deal."""

# The table of variants, in a form that compiled code can read.
PACK_SUITS = np.array([[SUITS.index(suit) for suit in each.packs] for each in VARIANTS])
_OPENING_HEIGHTS = np.array(
    [each.opening_heights + (0,) * (MAX_PILES - each.piles) for each in VARIANTS]
)
# PySolFC shows its numbers after a #.
_DEAL_TEXT = re.compile(rf"(pysol\s*:\s*#?({MICROSOFT}|))?([0-9]{{1,25}})")


@inlined
def shuffle(cards: Array, count: int, state: np.uint64) -> None:
    """Fisher-Yates from the last card down, driven by SplitMix64 from this state.

    A choice among n is the high half of n times the draw's top 32 bits. The few draws that would
    make some choices likelier are rejected (Lemire's method).
    """
    for choices in range(count, 1, -1):
        while True:
            state += GOLDEN
            product = int(np.int64(mix(state) >> np.uint64(32))) * choices
            low = product & 0xFFFFFFFF
            if low >= choices or low >= 2**32 % choices:
                break
        last, chosen = choices - 1, product >> 32
        cards[last], cards[chosen] = cards[chosen], cards[last]


@compiled
def deal(table: Table, number: int) -> None:
    """Lay out a deal: the shuffled cards fill the piles one after another, then the stock."""
    for pack in range(PACKS):
        suit = PACK_SUITS[table.variant, pack]
        for rank in range(KING):
            table.cards[pack * KING + rank] = FACE_DOWN + 16 * suit + rank + 1
    shuffle(table.cards, DECK_SIZE, np.uint64(number))
    end = 0
    for pile in range(CHUNK):
        table.start[pile] = end if pile <= STOCK else DECK_SIZE
        if pile < table.piles:
            end += _OPENING_HEIGHTS[table.variant, pile]
            for index in range(end - 1 if HIDES_CARDS[table.family] else table.start[pile], end):
                table.cards[index] = face_of(table.cards[index])
    for suit in range(4):
        table.foundations[suit, 0] = table.foundations[suit, 1] = table.runs[suit] = 0
    table.moves = 0


@inlined
def random_deal_number(draw: np.uint64) -> int:
    """The deal that a random 64-bit draw stands for."""
    choices = np.uint64(MAX_DEAL - FIRST_RANDOM_DEAL + 1)
    return FIRST_RANDOM_DEAL + int(np.int64(draw % choices))


def parse_deal_id(value: object) -> DealId:
    """Check a deal number, given as a number or as text, or `pysol:N`.

    Raises:
        InputError: The value is none of these, or is out of range.
    """
    if not isinstance(value, str):
        return whole_number("a deal number", value, 0, MAX_DEAL)
    match = _DEAL_TEXT.fullmatch(value.strip().lower())
    if match is None:
        raise InputError(f"{quote(value)} is not a deal: write a number, or pysol:N")
    is_pysol, prefix, digits = match.groups()
    return pysol_id(prefix, int(digits)) if is_pysol else parse_deal_id(int(digits))


def dealt_table(variant: Variant, deal_id: object) -> Array:
    """An array of one table, at the start of a deal."""
    deal_id = parse_deal_id(deal_id)
    if isinstance(deal_id, str):
        return table_from_dict(pysol_position(variant, deal_id))
    tables = blank_tables(variant)
    deal(tables[0], deal_id)
    return tables
