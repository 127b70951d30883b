"""The words of a typed position: cards, what stands in a card's place, marks and labels.

A line's *shape* has a letter for each word: `c` a card, `?` a hidden card, `~` the sign that turns
the next card down, `|` a bar, `-` a dash or an empty place, `(` and `)` brackets, `!` a slip.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from solitaire_gym.envs.engine.cards import RANKS, UNKNOWN, card_text, parse_card
from solitaire_gym.envs.engine.variants import Variant

MAX_LINE = 2000

_RANK, _SYMBOLS = "(?:10|[2-9atjqk])", "♣♦♥♠♧♢♡♤"
_SUIT = f"[cdhs{_SYMBOLS}]"
_CARD = rf"(?:(?:{_RANK}|0){_SUIT}|{_SUIT}{_RANK})"
_KINDS = {
    "c": rf"{_CARD}(?={_CARD}|(?!\w))|{_RANK}(?![\w{_SYMBOLS}])",
    "?": r"(?:\?\??|##|xx?|\*\*?)(?![^\s,;|/)\]>-])",
    "~": r"~(?=\S)",
    "|": r"\|",
    "-": r"[-\N{EN DASH}\N{EM DASH}./_]+|(?:empty|none|nan?)\b",
    "(": r"[(\[<]",
    ")": r"[)\]>]",
    "!": r"[^\s,;|/<>()\[\]]+",
}
_WORD = re.compile("|".join(f"({form})" for form in _KINDS.values()), re.IGNORECASE)
_LABEL = re.compile(
    r"\s*+(?:- ++)?(?P<opens>[\[(])?(?P<name>(?:[^\W\d_]++ ?){0,4}+)[ .#_]*+"
    rf"(?P<number>\d\d?(?![\w{_SYMBOLS}]))?(?(opens)[\])])\s*+(?P<ends>[:.)=]|[-|](?=\s))?"
)
_NUMBERED = re.compile(r"[\[(]?(?:\b[^\W\d_]++ ?)?#?(\d\d?)\b[\]):.]?")
_COMMENT = re.compile(rf"(?i)(?<![^\s,;])(?://|#(?![#\d])|##++ *+(?!xx\b|{_CARD}\b)[^\W\d_]{{2}})")
_TIDYING = [
    (r"```.*|\N{VARIATION SELECTOR-16}", ""),
    (r"[\"'`]", " "),
    (r"\*\*(\w[^*]*+)(?<! )\*\*", r"  \1  "),  # Bold type.
    (r"^( *)[•>] ", r"\1  "),
    (r"\[ \]", "[] "),
    (rf"(?i)(?<![^\s,;])({_CARD})\*(?![^\s,;])", r"~\1"),  # `2H*` is hidden.
    (rf"(?<=\w) ([{_SYMBOLS}])(?!\w)", r"\1 "),  # `10 ♥` is one card.
]
"""What is replaced first. The cards keep their places, since columns go by them."""
_COUNTED = re.compile(r"(?i)[(\[]?\b(\d) (?:hidden|face.?down|down)\b(?: cards?)?[)\]]?(?=.*\w)")
_START, _GAP = r"(?i)(?<![^\s,;|])", r"[\s,;|]++"
_REPEATED = re.compile(rf"{_START}([^\w\s,;|]{{1,4}}|_+|xxx){_GAP}\1{_GAP}(?:{_CARD}|{_RANK}\b)")
"""A sign that stands twice before a card, as in `:: :: 8S`."""
_FLAGGED = re.compile(rf"{_START}([|*#?!-]){_CARD}[ ,]++\1{_CARD}[ ,]++{_CARD}")
"""A sign on two cards and not on the next, as in `|2H |KS 7H`."""


class Label(NamedTuple):
    """What stands before a line's cards, such as `Pile 3:`, and the rest of the line."""

    name: str
    number: int | None
    rest: str


def tidied(lines: list[str]) -> list[str]:
    """Lines without comments and quotes, and with a text's own signs for hidden cards made ours."""
    for form, plain in _TIDYING:
        lines = [re.sub(form, plain, line.rstrip()) for line in lines]
    if all(re.fullmatch(r" *\|.*\|", line) for line in lines if "|" in line):  # A table's frame.
        lines = [line.replace("|", " ", 1).removesuffix("|") for line in lines]
    piles = [line for line in lines if holds_cards(line) and not label_of(line).name]
    if all(re.match(r" *\* +[^*]", line) for line in piles):  # Bullets, and no hidden cards.
        lines = [re.sub(r"^( *)\* ", r"\1  ", line) for line in lines]
    if flag := next(filter(None, map(_FLAGGED.search, lines)), None):
        lines = [re.sub(rf"{_START}{re.escape(flag[1])}(?={_CARD})", "~", line) for line in lines]
    signs = Counter(found[1] for found in map(_REPEATED.search, lines) if found)
    for sign, count in signs.most_common(2):
        if shape_of(sign) != "-" or (count > 1 and not _has_empty_places(lines)):
            lines = _with_hidden(lines, sign)
    lines = [_COUNTED.sub(lambda found: " ??" * int(found[1]) + " ", line) for line in lines]
    return [_COMMENT.split(line, maxsplit=1)[0].rstrip() for line in lines]


def _has_empty_places(lines: list[str]) -> bool:
    return any(re.search(r"c\|?-", shape_of(line)) for line in lines)


def _with_hidden(lines: list[str], sign: str) -> list[str]:
    """Lines in which a sign that is repeated before cards stands for a hidden card."""
    word = re.compile(rf"{_START}{re.escape(sign)}(?![^\s,;|])")
    changed = (word.sub(UNKNOWN[: len(sign)].ljust(len(sign)), line) for line in lines)
    return [
        new if line.strip() not in ("-", "#") and holds_cards(_COMMENT.split(new)[0]) else line
        for line, new in zip(lines, changed, strict=True)
    ]


def shape_of(text: str) -> str:
    return "".join(kind for kind, _ in _words(text))


def count_cards(text: str) -> int:
    """The words of a text that take a card's place, slips included."""
    return sum(kind in "c?!" for kind, _ in _words(text))


def cards_in(variant: Variant, text: str) -> list[str]:
    """The cards of a text, in standard spelling. Raises InputError for a word that is no card."""
    words = (UNKNOWN if kind == "?" else word for kind, word in _words(text) if kind in "c?!")
    return [card_text(parse_card(_rank_first(variant, word))) for word in words]


def _rank_first(variant: Variant, word: str) -> str:
    if re.fullmatch(f"(?i){_CARD}", word):
        word = word if word[0].upper() in f"{RANKS}10" else word[1:] + word[0]
        return re.sub("^0", "T", word)
    has_one_suit = len(variant.suits) == 1 and re.fullmatch(f"(?i){_RANK}", word)
    return word + variant.suits if has_one_suit else word


def _words(text: str) -> list[tuple[str, str]]:
    kinds = list(_KINDS)
    return [(kinds[(word.lastindex or 0) - 1], word[0]) for word in _WORD.finditer(text)]


def label_of(line: str, is_expected: bool = False) -> Label:
    """A label that could be a card, as the 7 in `7 8S`, counts only if one `is_expected`."""
    found = _LABEL.match(line)
    assert found, "every part of it is optional"
    name, number = found["name"].strip().lower(), int(found["number"]) if found["number"] else None
    is_word, ends = set(shape_of(name)) == {"!"}, found["ends"] or " "
    if number is None:
        is_label = bool(name) and (ends in ":=" or (is_word and bool(found["opens"])))
    else:
        is_named = "#" in found[0] or (is_word and len(name) > 2)
        is_label = is_expected or is_named or number < 2 or ends in ":=.)"
    return Label(name, number, line[found.end() :]) if is_label else Label("", None, line)


def header_of(line: str) -> dict[int, tuple[int, int]]:
    """Where each pile's number stands, if the line only counts piles, from 0 or from 1."""
    found = [(int(each[1]), each.span()) for each in _NUMBERED.finditer(line)]
    offsets = {number - place for place, (number, _) in enumerate(found)}
    is_header = len(found) > 2 and offsets in ({0}, {1})
    return dict(found) if is_header and not shape_of(_NUMBERED.sub("", line)).strip("|") else {}


def holds_cards(line: str) -> bool:
    """Whether a line is meant as a pile or a row, if with a slip, and not as a title."""
    label = label_of(line)
    shape = shape_of(line if label.number is None else label.rest)
    slips = shape.count("!")
    return shape.count("c") + shape.count("?") > slips if slips else bool(shape.strip("()"))


def is_layout(lines: Iterable[str]) -> bool:
    """Whether a text's first lines are of a position, and not of deals or JSON."""
    cards = 0
    for line in tidied([line for line in lines if len(line) <= MAX_LINE]):
        if "{" in line:
            return False
        if re.fullmatch(r"\s*\S+\s+score\s+-?\d+\s+stock\s+\d+", line):
            return True
        words = _words(label_of(line).rest)
        places = [word for kind, word in words if kind in "c?"]
        # A row of a table of deals may hold a number beside `??`, or beside a time such as `2s`.
        is_row = len(places) < 3 and any(map(str.isdigit, places))
        if "!" not in dict(words) and not is_row:
            cards += sum(not word.isdigit() and word not in "AaTt" for word in places)
        if cards > 2:
            return True
    return False
