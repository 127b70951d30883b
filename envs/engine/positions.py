"""Positions as plain dictionaries. Every position from outside is checked here."""

import difflib
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError, quote, unknown, whole_number
from solitaire_gym.envs.engine import spider
from solitaire_gym.envs.engine.cards import (
    DECK_SIZE,
    FACE_DOWN,
    KING,
    SUITS,
    card_text,
    cards_of_suit,
    parse_card,
    suit_letters,
)
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array, blank_tables
from solitaire_gym.envs.engine.variants import MAX_PILES, SPIDER, VARIANTS, Variant, find_variant

MAX_MOVES_MADE = 10**9
_KEYS = ("variant", "tableau", "face_down", "stock", "waste", "foundations", "moves_made")


def table_to_dict(tables: Array) -> dict[str, Any]:
    """The position in an array of one table."""
    table = tables[0]
    variant = VARIANTS[table["variant"]]
    cards, start = table["cards"].tolist(), table["start"].tolist()
    piles = [cards[start[pile] : start[pile + 1]] for pile in range(HOME)]
    texts = [[card_text(card) for card in pile] for pile in piles]
    position = {
        "variant": variant.name,
        "tableau": texts[: variant.piles],
        "face_down": [sum(card >= FACE_DOWN for card in pile) for pile in piles[: variant.piles]],
        "stock": texts[STOCK],
    }
    if variant.family == SPIDER:
        # Only Spider's score counts moves.
        return position | ({"moves_made": int(table["moves"])} if table["moves"] else {})
    foundations = dict(zip(SUITS, table["foundations"].tolist(), strict=True))
    return position | {"waste": texts[WASTE], "foundations": foundations}


def table_from_dict(position: object) -> Array:
    """An array of one table. Raises InputError, naming the fault, for an impossible position."""
    fields = _fields(position)
    variant = find_variant(fields["variant"])
    tableau = [
        _cards(f"pile {number}", pile)
        for number, pile in enumerate(_list("tableau", fields["tableau"], variant.piles))
    ]
    stock, waste = (
        _cards("stock", fields.get("stock", [])),
        _cards("waste", fields.get("waste", [])),
    )
    foundations = _foundations(fields.get("foundations", {}))
    held = Counter(card for pile in [*tableau, stock, waste] for card in pile)

    tables = blank_tables(variant)
    tables["moves"] = whole_number("moves_made", fields.get("moves_made", 0), 0, MAX_MOVES_MADE)
    if variant.family == SPIDER:
        if waste or any(map(any, foundations)):
            raise InputError("Spider has no waste and no foundations: leave removed runs out")
        if len(stock) % spider.COLUMNS:
            raise InputError(f"Spider's stock holds a multiple of 10 cards, not {len(stock)}")
        tables["runs"] = runs = [_removed_runs(variant, suit, held) for suit in SUITS]
        built = [[KING] * count for count in runs]
    else:
        tables["foundations"] = built = foundations
    home = [
        card
        for suit, heights in zip(SUITS, built, strict=True)
        for height in heights
        for card in cards_of_suit(suit)[:height]
    ]
    _check_deck(variant, held + Counter(home))
    _turn_down(variant, tableau, fields.get("face_down") or [0] * variant.piles)

    unused: list[list[int]] = [[]] * (MAX_PILES - variant.piles)
    piles = [*tableau, *unused, waste, [card + FACE_DOWN for card in stock], home]
    tables["cards"][0, :DECK_SIZE] = [card for pile in piles for card in pile]
    tables["start"] = DECK_SIZE
    tables["start"][0, : len(piles) + 1] = [0, *accumulate(map(len, piles))]
    if variant.family == SPIDER:
        for column in range(spider.COLUMNS):
            if spider.run_length(tables[0], column) == KING:
                raise InputError(f"pile {column} ends in a finished run: leave its cards out")
    return tables


def _fields(position: object) -> dict[str, Any]:
    if not isinstance(position, Mapping):
        raise InputError(f"a position is a dictionary, not {quote(position)}")
    fields: dict[str, Any] = {}
    for key, value in position.items():
        name = str(key).strip().lower()
        if name in fields:
            raise InputError(f"the position has the key {quote(name)} twice")
        fields[name] = _without_numpy(value)
    absent = [key for key in _KEYS if key not in fields]
    # Other keys are ignored, but ignoring a misspelt `face_down` would change the game.
    for name in fields:
        if difflib.get_close_matches(name[:80], absent, cutoff=0.85):
            raise unknown("position key", name, absent)
    for key in ("variant", "tableau"):
        if key in absent:
            raise InputError(f"the position has no {key!r}")
    return fields


def _without_numpy(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _list(name: str, value: object, length: int | None = None) -> list[Any]:
    value = _without_numpy(value)
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list, not {quote(value)}")
    if length is not None and len(value) != length:
        raise InputError(f"{name} must have {length} entries, not {len(value)}")
    return list(value)


def _cards(name: str, value: object) -> list[int]:
    texts = _list(name, value)
    try:
        return [parse_card(text) for text in texts]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _foundations(value: object) -> list[list[int]]:
    if not isinstance(value, Mapping):
        raise InputError(f"foundations must map each suit to two heights, not {quote(value)}")
    heights: dict[str, list[int]] = {}
    for key, pair in value.items():
        suit = suit_letters(str(key))
        if suit not in list(SUITS) or suit in heights:
            raise InputError(
                f"foundations: {quote(key)} is not a suit from {SUITS}, or is repeated"
            )
        name = f"the foundations of {suit}"
        pair = [whole_number(f"each of {name}", built, 0, KING) for built in _list(name, pair, 2)]
        heights[suit] = sorted(pair, reverse=True)
    return [heights.get(suit, [0, 0]) for suit in SUITS]


def _removed_runs(variant: Variant, suit: str, held: Counter[int]) -> int:
    """Judged by the median rank, so that a faulty position's error names only the odd cards."""
    median = sorted(held[card] for card in cards_of_suit(suit))[KING // 2]
    return max(variant.packs.count(suit) - median, 0)


def _check_deck(variant: Variant, held: Counter[int]) -> None:
    deck = Counter(card for suit in variant.packs for card in cards_of_suit(suit))
    faults = [
        f"{label}: "
        + ", ".join(
            card_text(card) + (f" ({count} times)" if count > 1 else "")
            for card, count in sorted(cards.items())
        )
        for label, cards in [("too many", held - deck), ("missing", deck - held)]
        if cards
    ]
    if faults:
        raise InputError(f"wrong cards for {variant.name}; {'; '.join(faults)}")


def _turn_down(variant: Variant, tableau: list[list[int]], face_down: object) -> None:
    for number, count in enumerate(_list("face_down", face_down, variant.piles)):
        pile = tableau[number]
        most = max(len(pile) - 1, 0) if variant.family == SPIDER else 0
        for index in range(whole_number(f"face_down of pile {number}", count, 0, most)):
            pile[index] += FACE_DOWN
