"""One line of a position in plain text: its label, its cards, and the mark after hidden ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.cards import UNKNOWN, card_text, parse_card
from solitaire_gym.envs.engine.variants import Variant

MAX_LINE = 2000

_WORD = re.compile(r"[|/>)\]]|[^\s,;|/<>()\[\]]+")
_BRACKETS = (">", ")", "]")
_MARKS = ("|", "/", "-", "--", *_BRACKETS)
_HIDDEN = re.compile(r"\?\??|##|xx?|\*\*?", re.IGNORECASE)
_RANK = re.compile(r"10|[2-9atjqk]", re.IGNORECASE)
_CARD = re.compile(rf"({_RANK.pattern})[cdhs♣♦♥♠♧♢♡♤]\N{{VARIATION SELECTOR-16}}?", re.IGNORECASE)
_FORMS = (_CARD, _HIDDEN, _RANK)
_LABEL = re.compile(
    r"\s*(?:- +(?=\S))?"  # A bullet.
    r"(?:(?:pile|column|col|stack|tableau)[\s.#]*(\d\d?)\b\s*[-:.)=]?|(\d\d?)\s*[:.)])?",
    re.IGNORECASE,
)
_COMMENT = re.compile(
    r"(?<!\S)(?://|```|#(?![#\d])|##++ *+(?!xx\b|[atjqk][cdhs]\b)[^\W\d_]{2})", re.IGNORECASE
)
_NOTHING = ("empty", "none", "-", "--")
_PRINTED = re.compile(r"\s*\S+\s+score\s+-?\d+\s+stock\s+\d+\s*")
_ENOUGH_CARDS = 3


class Pile(NamedTuple):
    """What a line holds."""

    cards: list[str]
    hidden: int | None
    """How many cards come before the mark, or None if there is no mark."""
    label: int | None


def without_comment(line: str) -> str:
    """A comment starts with // or #. Unless a word follows it, ## is a hidden card."""
    return _COMMENT.split(line, maxsplit=1)[0].rstrip()


def is_layout(lines: Iterable[str]) -> bool:
    """Whether a text's first lines are of a position, and not of deals or JSON."""
    cards = 0
    for line in (line for line in lines if len(line) <= MAX_LINE):
        if _PRINTED.fullmatch(line):
            return True
        cards += _sure_cards(_labelled_words(without_comment(line))[1])
    return cards >= _ENOUGH_CARDS


def holds_cards(line: str) -> bool:
    """Whether a line is meant as a pile or a row, if with a slip, and not as a title."""
    label, words = _labelled_words(line)
    return (label is not None and not words) or 2 * sum(map(_belongs, words)) > len(words)


def word_spans(line: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(line) if word[0] != "|"]


def read_pile(variant: Variant, line: str) -> Pile:
    """Raises InputError for a word that is no card, or for a second mark."""
    label, words = _labelled_words(line)
    if len(words) == 1 and words[0].lower() in _NOTHING:
        return Pile([], None, label)
    marks = [word for word in words if word in _MARKS]
    if marks and words[-1] in _BRACKETS and (len(marks) == 1 or any(map(_HIDDEN.fullmatch, words))):
        # Brackets around the whole pile, or around every card, mark nothing.
        words = [word for word in words if word not in _BRACKETS]
    if len(marks) > 1 and marks[0] not in _BRACKETS:
        raise InputError("a pile has one mark at most, after its hidden cards")
    cards, hidden = list[str](), None
    for word in words:
        if word in _MARKS:
            hidden = len(cards)
        else:
            cards.append(read_card(variant, word))
    return Pile(cards, hidden, label)


def read_card(variant: Variant, word: str) -> str:
    """A card in standard spelling. In a game of one suit, its rank is enough."""
    if _HIDDEN.fullmatch(word):
        return UNKNOWN
    has_one_suit = len(variant.suits) == 1 and _RANK.fullmatch(word)
    return card_text(parse_card(word + variant.suits if has_one_suit else word))


def _labelled_words(line: str) -> tuple[int | None, list[str]]:
    label = _LABEL.match(line)
    assert label, "every part of it is optional"
    number = label[1] or label[2]
    return None if number is None else int(number), _WORD.findall(line, label.end())


def _belongs(word: str) -> bool:
    is_card = any(form.fullmatch(word) for form in _FORMS)
    return is_card or word in _MARKS or word.lower() in _NOTHING


def _sure_cards(words: list[str]) -> int:
    """The cards of a line that cannot be a row of deal numbers, or of a table that has them."""
    if not all(map(_belongs, words)):
        return 0
    suited, hidden, ranks = (sum(map(bool, map(form.fullmatch, words))) for form in _FORMS)
    if suited:
        return 0 if ranks else suited + hidden
    if hidden and ranks and not words[0].isdigit():
        return hidden
    return sum(word.upper() in ("J", "Q", "K") for word in words)
