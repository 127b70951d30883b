"""Positions as plain dictionaries. Every position from outside is checked here."""

import difflib
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError, quote, unknown, whole_number
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import (
    DECK_SIZE,
    FACE_DOWN,
    KING,
    SUITS,
    UNKNOWN,
    card_text,
    cards_of_suit,
    parse_card,
    suit_letters,
)
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array, blank_tables
from solitaire_gym.envs.engine.variants import MAX_PILES, VARIANTS, Variant, find_variant

MAX_MOVES_MADE = 10**9
_KEYS = ("variant", "tableau", "face_down", "stock", "waste", "foundations", "moves_made")
_text_of = cache(card_text)


def table_to_dict(tables: Array) -> dict[str, Any]:
    """The position in an array of one table."""
    table = tables[0]
    variant = VARIANTS[table["variant"]]
    cards, start = table["cards"].tolist(), table["start"].tolist()
    piles = [cards[start[pile] : start[pile + 1]] for pile in range(HOME)]
    texts = [list(map(_text_of, pile)) for pile in piles]
    position: dict[str, Any] = {
        "variant": variant.name,
        "tableau": texts[: variant.piles],
        "face_down": [sum(card >= FACE_DOWN for card in pile) for pile in piles[: variant.piles]],
        "stock": texts[STOCK],
    }
    if not variant.family.has_waste:
        # Only a game without foundations counts moves in its score.
        position |= {"moves_made": int(table["moves"])} if table["moves"] else {}
        is_untold = has_unknown_cards(tables) and table["runs"].any()
        return position | ({"removed": removed_suits(tables)} if is_untold else {})
    foundations = dict(zip(SUITS, table["foundations"].tolist(), strict=True))
    return position | {"waste": texts[WASTE], "foundations": foundations}


def has_unknown_cards(tables: Array) -> bool:
    return FACE_DOWN in tables["cards"][0, : tables["start"][0, HOME]].tobytes()


def require_all_cards(tables: Array, what: str) -> None:
    """Raise InputError, and say `what` needs them, unless every card of the table is known."""
    if has_unknown_cards(tables):
        raise InputError(
            f"{what} needs every card, and this position has some that are not known ({UNKNOWN}); "
            "a fair hint works without them, and Game.from_observation fills them in at random"
        )


def removed_suits(tables: Array) -> list[str]:
    """The suit of each run that has left a Spider game."""
    counts = tables["runs"][0].tolist()
    return [suit for suit, count in zip(SUITS, counts, strict=True) for _ in range(count)]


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
    unknown_count = held.pop(FACE_DOWN, 0)

    tables = blank_tables(variant)
    tables["moves"] = whole_number("moves_made", fields.get("moves_made", 0), 0, MAX_MOVES_MADE)
    family = variant.family
    if len(stock) % family.deal_size:
        raise InputError(
            f"{family.title}'s stock holds a multiple of {family.deal_size} cards, not {len(stock)}"
        )
    if not family.has_waste:
        if waste or any(map(any, foundations)):
            raise InputError(
                f"{family.title} has no waste and no foundations: leave removed runs out"
            )
        if unknown_count:
            runs = _told_runs(variant, fields.get("removed"), held, unknown_count)
        else:
            runs = [_removed_runs(variant, suit, held) for suit in SUITS]
        tables["runs"] = runs
        built = [[KING] * count for count in runs]
    else:
        tables["foundations"] = built = foundations
    home = [
        card
        for suit, heights in zip(SUITS, built, strict=True)
        for height in heights
        for card in cards_of_suit(suit)[:height]
    ]
    _check_deck(variant, held + Counter(home), unknown_count)
    if FACE_DOWN in waste:
        raise InputError(f"the waste is face up, so it cannot hold {UNKNOWN}")
    _turn_down(variant, tableau, fields.get("face_down") or [*map(_last_unknown, tableau)])

    unused: list[list[int]] = [[]] * (MAX_PILES - variant.piles)
    piles = [*tableau, *unused, waste, [card | FACE_DOWN for card in stock], home]
    tables["cards"][0, :DECK_SIZE] = [card for pile in piles for card in pile]
    tables["start"] = DECK_SIZE
    tables["start"][0, : len(piles) + 1] = [0, *accumulate(map(len, piles))]
    for pile in range(variant.piles):
        if rules.movable_cards(tables[0], pile) == KING:
            raise InputError(f"pile {pile} ends in a finished run: leave its cards out")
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


def _told_runs(
    variant: Variant, removed: object, held: Counter[int], unknown_count: int
) -> list[int]:
    """The runs removed, by suit, where unknown cards keep the others from showing it."""
    if removed is not None:
        suits = [suit_letters(str(suit)) for suit in _list("removed", removed)]
        if Counter(suits) - Counter(variant.packs):
            raise InputError(f"removed: {variant.name} has no such suits as {quote(suits)}")
        return [suits.count(suit) for suit in SUITS]
    count, odd = divmod(DECK_SIZE - held.total() - unknown_count, KING)
    if count < 0 or odd:
        raise InputError(
            f"the position has {held.total() + unknown_count} cards, and should have "
            f"{DECK_SIZE} less {KING} for each run removed"
        )
    most = [
        min(max(variant.packs.count(suit) - max(held[card] for card in cards), 0), count)
        for suit, cards in zip(SUITS, map(cards_of_suit, SUITS), strict=True)
    ]
    if sum(most) > count:
        raise InputError(
            f"{count * KING} cards are gone, and the rest do not show of which suits; "
            "list the suit of each removed run under 'removed'"
        )
    return most


def _check_deck(variant: Variant, held: Counter[int], unknown_count: int) -> None:
    deck = Counter(card for suit in variant.packs for card in cards_of_suit(suit))
    missing = Counter[int]() if unknown_count else deck - held
    faults = [
        f"{label}: "
        + ", ".join(
            card_text(card) + (f" ({count} times)" if count > 1 else "")
            for card, count in sorted(cards.items())
        )
        for label, cards in [("too many", held - deck), ("missing", missing)]
        if cards
    ]
    if faults:
        raise InputError(f"wrong cards for {variant.name}; {'; '.join(faults)}")
    if (total := held.total() + unknown_count) != DECK_SIZE:
        raise InputError(f"the position has {total} cards with those at home, not {DECK_SIZE}")


def _last_unknown(pile: list[int]) -> int:
    """How many cards lie up to and including a pile's last unknown one."""
    return max((place for place, card in enumerate(pile, 1) if card == FACE_DOWN), default=0)


def _turn_down(variant: Variant, tableau: list[list[int]], face_down: object) -> None:
    for number, count in enumerate(_list("face_down", face_down, variant.piles)):
        pile = tableau[number]
        most = max(len(pile) - 1, 0) if variant.family.hides_cards else 0
        if _last_unknown(pile) > most:
            raise InputError(f"pile {number} has {UNKNOWN} where a card must be face up")
        count = whole_number(f"face_down of pile {number}", count, _last_unknown(pile), most)
        pile[:count] = [card | FACE_DOWN for card in pile[:count]]
