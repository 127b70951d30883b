"""One line of a position in plain text: its label, its cards, and the mark after hidden ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.cards import UNKNOWN, card_text, parse_card
from solitaire_gym.envs.engine.variants import Variant

MAX_LINE = 2000

_WORD = re.compile(r"[|/>)\]]|[^\s,;|/<>()\[\]]+")
_MARKS = ("|", "/", "-", "--", ">", ")", "]")
_HIDDEN = re.compile(r"\?\??|##?|xx?|\*\*?", re.IGNORECASE)
_RANK = re.compile(r"10|[2-9atjqk]", re.IGNORECASE)
_CARD = re.compile(rf"({_RANK.pattern})[cdhs♣♦♥♠♧♢♡♤]\N{{VARIATION SELECTOR-16}}?", re.IGNORECASE)
_LABEL = re.compile(
    r"\s*(?:(?:pile|column|col)\.?\s*(\d{1,2})\b\s*[:.)=]?|(\d{1,2})\s*[:.)])", re.IGNORECASE
)
_COMMENT = re.compile(r"(?<!\S)(?://|```|#++ *+(?!xx\b|[atjqk][cdhs]\b)[^\W\d_]{2})", re.IGNORECASE)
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
    """A comment starts with //, or with # before a word, since ## alone is a hidden card."""
    return _COMMENT.split(line, maxsplit=1)[0].rstrip()


def is_layout(lines: Iterable[str]) -> bool:
    """Whether a text's first lines are of a position, and not of deals or JSON."""
    cards = 0
    for line in (line for line in lines if len(line) <= MAX_LINE):
        if _PRINTED.fullmatch(line):
            return True
        _, words = _labelled_words(without_comment(line))
        if all(map(_belongs, words)):
            cards += sum(map(_shows_a_layout, words))
    return cards >= _ENOUGH_CARDS


def holds_cards(line: str) -> bool:
    """Whether a line is meant as a pile or a row, if with a slip, and not as a title."""
    label, words = _labelled_words(line)
    return (label is not None and not words) or 2 * sum(map(_belongs, words)) >= max(len(words), 1)


def word_spans(line: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(line) if word[0] != "|"]


def read_pile(variant: Variant, line: str) -> Pile:
    """Raises InputError for a word that is no card, or for a second mark."""
    label, words = _labelled_words(line)
    if len(words) == 1 and words[0].lower() in _NOTHING:
        return Pile([], None, label)
    if len(marks := [word for word in words if word in _MARKS]) > 1 and marks[0] not in ">)]":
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
    words = _WORD.findall(line, label.end() if label else 0)
    return int(label[1] or label[2]) if label else None, words


def _belongs(word: str) -> bool:
    is_card = any(form.fullmatch(word) for form in (_CARD, _RANK, _HIDDEN))
    return is_card or word in _MARKS or word.lower() in _NOTHING


def _shows_a_layout(word: str) -> bool:
    """Numbers and marks are also found in lists of deals."""
    return bool(_CARD.fullmatch(word)) or word.upper() in (UNKNOWN, "J", "Q", "K")
