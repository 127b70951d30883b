"""The lines of a typed position that are no piles: the stock, the waste, the score and so on."""

import re
from contextlib import suppress
from typing import Any

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import Line, PathLike, at_line
from solitaire_gym.envs.engine.cards import DECK_SIZE, RANKS, SUITS, UNKNOWN, suit_letters
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.formats.layout_words import cards_in, label_of, shape_of

Fields = dict[str, list[Line]]
"""For each field, the text after its name and the lines that go on with it."""

_NAMES = {
    "variant": "variant",
    "score": "score",
    "moves": "moves_made",
    **dict.fromkeys(["stock", "talon"], "stock"),
    "waste": "waste",
    **dict.fromkeys(["foundations", "foundation", "removed"], "foundation"),
}
_LABELS = {
    **dict.fromkeys(["s", "deal", "deck", "draw"], "stock"),
    **dict.fromkeys(["w", "discard", "discards"], "waste"),
    **dict.fromkeys(["f", "home", "off", "completed"], "foundation"),
} | _NAMES
"""The words that are not also in `_NAMES` occur in titles too, so they count only as labels."""
PILES = ("stock", "waste", "foundation")
"""The fields that hold cards."""
_FIELD = re.compile(
    rf"(?i)\b(?!moves(?![\s:=,;]*+\d))({'|'.join(_NAMES)})\b(?: pile)?"
    r"(?:\s*+\([^()]{1,30}\)\s*+:|\s*+[:=])?"
)
_COUNT = re.compile(
    r"(?i)[^\w?]*?(-?\d{1,9})(?: (deal)s?| cards?| runs?| suits?)?(?: left| remaining)?"
    r"(?: \([\w ]*\))?[\s,;|.)\]]*+"
)
_HEIGHTS = re.compile(rf"([{SUITS}])[:=,]?(\d{{1,2}})[,/](\d{{1,2}})[,;]*")


def fields_in(line: str) -> list[tuple[str, str, bool]]:
    """Each field that a line gives, with its text and whether more lines may give it too."""
    before, *named = _FIELD.split(line)
    if labelled := _labelled_field(line, starts_with_name=not before.strip()):
        return [labelled]
    pairs = zip(named[::2], named[1::2], strict=True)
    fields = [(_NAMES[word.lower()], text, False) for word, text in pairs]
    with suppress(InputError):
        return [("variant", find_variant(before).name, True), *fields]
    return [] if before.strip(" \t,;-*•>") else fields


def _labelled_field(line: str, starts_with_name: bool) -> tuple[str, str, bool] | None:
    """The field of a line such as `[w]: 4C`, `Cards in stock: 30` or `Deal 2: 8S 9H ...`."""
    label = label_of(line)
    words = [word for word in label.name.split() if _LABELS.get(word) in PILES and len(word) > 4]
    if not (name := _LABELS.get(words[0] if words else label.name)):
        return None
    shape, is_count = shape_of(label.rest), count_in(label.rest) is not None
    if label.number is not None:
        is_part = "!" not in shape and not is_count and (shape or name == "foundation")
        return (name, line, True) if is_part else None
    is_title = label.name == "deal" and len(shape) < 2
    is_prose = "!" in shape and not is_count and len(label.name) > 1
    is_plain = starts_with_name and label.name in _NAMES
    return None if is_title or is_prose or is_plain else (name, label.rest, False)


def count_in(text: str) -> int | None:
    count = _COUNT.fullmatch(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))
    return int(count[1]) if count else None


def read_fields(path: PathLike, variant: Variant, fields: Fields) -> dict[str, Any]:
    """The fields as keys of a position. Raises InputError, naming the line."""
    position: dict[str, Any] = {}
    for name, lines in fields.items():
        texts = [text for _, text in lines]
        with at_line(path, lines[0][0]):
            if name == "stock":
                position[name] = _stock(variant, texts)
            elif name == "waste":
                position[name] = _cards(variant, texts)
            elif name == "foundation":
                position |= (_foundations if variant.family.has_waste else _runs)(variant, texts)
            elif (number := count_in(texts[0])) is not None:
                position[name] = number
            else:
                raise InputError(f"expected a whole number, not {quote(texts[0].strip())}")
    return position


def _cards(variant: Variant, texts: list[str]) -> list[str]:
    return [card for text in texts for card in cards_in(variant, label_of(text).rest)]


def _stock(variant: Variant, texts: list[str]) -> list[str]:
    deal_size = variant.family.deal_size
    if count := _COUNT.fullmatch(" ".join(texts)):
        size = int(count[1]) * (deal_size if count[2] else 1)
        if not 0 <= size <= DECK_SIZE or size % deal_size:
            raise InputError(f"{variant.name} has no stock of {size} cards; count cards, not deals")
        return [UNKNOWN] * size
    cards = _cards(variant, texts)
    numbers = [number for text in texts if (number := label_of(text).number) is not None]
    if numbers != sorted(set(numbers)):
        raise InputError("write the stock's deals in order, the next one first")
    groups = re.findall("[c?]+", " ".join(shape_of(label_of(text).rest) for text in texts))
    is_by_pile = len(groups) == deal_size < len(cards) and len(set(map(len, groups))) == 1
    if is_by_pile and deal_size > 1 and set(cards) != {UNKNOWN}:
        raise InputError(
            f"this stock is in {deal_size} parts, which may be one for each pile or follow each "
            f"other: write a line of {deal_size} cards for each deal, the next one first"
        )
    return cards


def _foundations(variant: Variant, texts: list[str]) -> dict[str, Any]:
    """From two heights for each suit, as in `C 5,0`, or from the top cards."""
    heights: dict[str, list[int]] = {suit: [] for suit in SUITS}
    joined = re.sub(r"\s", "", suit_letters("".join(texts)))
    if _HEIGHTS.sub("", joined).strip(",;") in ("", "0"):
        for suit, *pair in _HEIGHTS.findall(joined):
            heights[suit] += map(int, pair)
    else:
        for card in _cards(variant, texts):
            if card == UNKNOWN:
                raise InputError("the foundations are face up")
            heights[card[1]].append(RANKS.index(card[0]) + 1)
    if crowded := [suit for suit, pair in heights.items() if len(pair) > 2]:
        raise InputError(f"{crowded[0]} has two foundations: give only the top card of each")
    return {"foundations": {suit: [*pair, 0, 0][:2] for suit, pair in heights.items()}}


def _runs(variant: Variant, texts: list[str]) -> dict[str, Any]:
    """From their number, or from the suit or the King of each."""
    if (count := count_in(" ".join(texts))) is not None:
        return {"runs": count}
    suits = re.sub(r"NONE|EMPTY|[KA]?([CDHS])|[\s,;-]", r"\1", suit_letters("".join(texts)))
    if set(suits) - set(variant.suits):
        raise InputError(f"list the suit of each removed run, as letters from {variant.suits}")
    return {"runs": len(suits), "removed": list(suits)} if suits else {}
