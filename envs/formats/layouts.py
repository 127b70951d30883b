"""Positions in plain text, as people post them. What could be misread is refused."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import Line, PathLike, at_line, name_of
from solitaire_gym.envs.engine.cards import DECK_SIZE, KING, RANKS, SUITS, UNKNOWN, suit_letters
from solitaire_gym.envs.engine.positions import MAX_MOVES_MADE, table_from_dict
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import SPIDER, Variant, find_variant
from solitaire_gym.envs.formats.layout_piles import read_piles
from solitaire_gym.envs.formats.layout_words import (
    MAX_LINE,
    holds_cards,
    read_pile,
    without_comment,
)
from solitaire_gym.envs.games.spider import rules as spider

MAX_LINES = 500

_FIELD = re.compile(
    r"\b(variant|score|moves(?=[\s:=]*\d)|stock|talon|waste|foundations?|removed)\b"
    r"(?:\s*\(\d+(?: cards)?\)\s*:|\s*[:=])?",
    re.IGNORECASE,
)
_FIELD_NAMES = {"talon": "stock", "foundation": "foundations", "moves": "moves_made"}
_COUNT = re.compile(r"[\s(]*(-?\d{1,9})(?: cards)?(?: left| remaining)?[\s),;]*", re.IGNORECASE)
_RULE = re.compile(r"[\s,;|=_]*|[\s|:]*-[\s|:]*-[\s|:]*-[-\s|:]*")
"""A line that is blank, or only sets others apart."""
_HEIGHTS = re.compile(rf"([{SUITS}])[:=]?(\d{{1,2}})[,/](\d{{1,2}})[,;]?")

Fields = dict[str, Line]
"""The text after each word such as `stock`, with its line's number."""


class NoVariantError(InputError):
    """Neither the text nor the caller names a variant."""


def table_from_text(text: object, variant: Variant | None) -> Array:
    """`read_layout` for a string."""
    if not isinstance(text, str):
        raise InputError(f"expected a position as text, not {quote(text)}")
    lines = text.lstrip("\ufeff")[: (MAX_LINES + 1) * (MAX_LINE + 2)].splitlines()
    return read_layout("the position", enumerate(lines, 1), variant)


def read_layout(path: PathLike, lines: Iterable[Line], variant: Variant | None) -> Array:
    """An array of one table. `variant` may be None if the text names one.

    Raises:
        InputError: The text is ambiguous or impossible. The message names the line.
    """
    fields, body = _sorted_lines(path, lines)
    variant = _named_variant(path, fields, variant)
    if not body:
        raise InputError(f"{name_of(path)} has no piles")
    piles, loose_stock = read_piles(path, variant, body, has_stock="stock" in fields)
    position: dict[str, Any] = {
        "variant": variant.name,
        "tableau": [pile.cards for pile in piles],
        "face_down": [pile.hidden for pile in piles],
    }
    for name, (number, text) in fields.items():
        with at_line(path, number):
            position[name] = _READERS[name](variant, text)
    if loose_stock:
        position["stock"] = loose_stock
    position.setdefault("stock", [UNKNOWN] * _cards_left(variant, position))
    _refuse_extra_copies(path, variant, body, fields)
    with at_line(path, body[0][0]):
        tables = table_from_dict(position)
    if variant.family == SPIDER and "score" in fields:
        tables["moves"] = 0
        with at_line(path, fields["score"][0]):
            if position["score"] > (most := spider.score(tables[0])):
                raise InputError(f"the score of this position is {most} at most")
        tables["moves"] = min(most - position["score"], MAX_MOVES_MADE)
    return tables


def _sorted_lines(path: PathLike, lines: Iterable[Line]) -> tuple[Fields, list[Line]]:
    """The named fields, and the lines of the piles. Titles above the piles are dropped."""
    fields, body, open_field = Fields(), list[Line](), None
    for number, line in lines:
        with at_line(path, number):
            if number > MAX_LINES or len(line) > MAX_LINE:
                raise InputError(f"a position has at most {MAX_LINES} lines of {MAX_LINE:,} signs")
            line = without_comment(line)
            before, *named = _FIELD.split(line)
            if _RULE.fullmatch(line):
                continue
            if named and (not before.strip() or _is_variant(before)):
                named += ["variant", before] if before.strip() else []
                for word, text in zip(named[::2], named[1::2], strict=True):
                    name = _FIELD_NAMES.get(word.lower(), word.lower())
                    if name in fields:
                        raise InputError(f"the {name} is given twice; a text holds one position")
                    fields[name] = number, text
                is_open = name == "stock" and body and not _COUNT.fullmatch(text)
                open_field = name if is_open else None
            elif open_field:  # A stock below the piles may go on for several lines.
                fields[open_field] = fields[open_field][0], f"{fields[open_field][1]} {line}"
            elif _is_variant(line) and "variant" not in fields:
                fields["variant"] = number, line
            elif body or holds_cards(line):
                body.append((number, line))
    return fields, body


def _is_variant(text: str) -> bool:
    with suppress(InputError):
        return bool(find_variant(text))
    return False


def _named_variant(path: PathLike, fields: Fields, asked: Variant | None) -> Variant:
    if "variant" not in fields:
        if asked is None:
            raise NoVariantError(f"{name_of(path)} does not name its variant, so give one")
        return asked
    number, text = fields.pop("variant")
    with at_line(path, number):
        named = find_variant(text)
        if asked not in (None, named):
            raise InputError(f"this is a position of {named.name}, not of {asked and asked.name}")
    return named


def _cards_left(variant: Variant, position: dict[str, Any]) -> int:
    """The size of a stock that is not mentioned: the cards left over, if that is no slip."""
    home = KING * len(position.get("removed", ()))
    home += sum(map(sum, position.get("foundations", {}).values()))
    left = DECK_SIZE - home - sum(map(len, [*position["tableau"], position.get("waste", ())]))
    is_in_deals = variant.family == SPIDER and left % spider.COLUMNS == 0
    return left if left == variant.stock_size or (is_in_deals and left < variant.stock_size) else 0


def _refuse_extra_copies(
    path: PathLike, variant: Variant, body: list[Line], fields: Fields
) -> None:
    """The engine would refuse them too, but cannot name the line."""
    seen = Counter[str]()
    for number, line in sorted([*body, *(fields[key] for key in fields.keys() & _CARD_FIELDS)]):
        with at_line(path, number):
            for card in _cards_in(variant, line):
                seen[card] += 1
                if card != UNKNOWN and seen[card] > (most := variant.packs.count(card[1])):
                    raise InputError(f"one {card} too many: {variant.name} has {most}")


def _cards_in(variant: Variant, line: str) -> list[str]:
    """No cards for a line that holds something else, such as the piles' numbers."""
    with suppress(InputError):
        return [] if _COUNT.fullmatch(line) else read_pile(variant, line).cards
    return []


def _read_number(variant: Variant, text: str) -> int:
    if not (count := _COUNT.fullmatch(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))):
        raise InputError(f"expected a whole number, not {quote(text.strip())}")
    return int(count[1])


def _read_stock(variant: Variant, text: str) -> list[str]:
    if not (count := _COUNT.fullmatch(text)):
        return read_pile(variant, text).cards
    size = int(count[1])
    if not 0 <= size <= DECK_SIZE or (variant.family == SPIDER and size % spider.COLUMNS):
        raise InputError(f"{variant.name} has no stock of {size} cards; count cards, not deals")
    return [UNKNOWN] * size


def _read_waste(variant: Variant, text: str) -> list[str]:
    return read_pile(variant, text).cards


def _read_foundations(variant: Variant, text: str) -> dict[str, list[int]]:
    """From two heights for each suit, as in `C 5,0`, or from the top cards."""
    heights: dict[str, list[int]] = {suit: [] for suit in SUITS}
    joined = suit_letters(text)
    if _HEIGHTS.sub("", joined) in ("", "0"):
        for suit, *pair in _HEIGHTS.findall(joined):
            heights[suit] += map(int, pair)
    else:
        for card in read_pile(variant, text).cards:
            if card == UNKNOWN:
                raise InputError("the foundations are face up")
            heights[card[1]].append(RANKS.index(card[0]) + 1)
    if crowded := [suit for suit, pair in heights.items() if len(pair) > 2]:
        raise InputError(f"{crowded[0]} has two foundations: give only the top card of each")
    return {suit: [*pair, 0, 0][:2] for suit, pair in heights.items()}


def _read_removed(variant: Variant, text: str) -> list[str]:
    if (count := _COUNT.fullmatch(text)) and (len(variant.suits) == 1 or int(count[1]) == 0):
        return list(variant.packs[: int(count[1])])
    suits = re.sub(r"[\s,;]|^(NONE|-)$", "", suit_letters(text))
    if set(suits) - set(variant.suits):
        raise InputError(f"list the suit of each removed run, as letters from {variant.suits}")
    return list(suits)


_READERS = {
    "score": _read_number,
    "moves_made": _read_number,
    "stock": _read_stock,
    "waste": _read_waste,
    "foundations": _read_foundations,
    "removed": _read_removed,
}
_CARD_FIELDS = {"stock", "waste"}
