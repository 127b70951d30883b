"""Where the cards of a typed position stand: in a line for each pile, or in columns."""

import re
from typing import NamedTuple

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import Line, PathLike, at_line
from solitaire_gym.envs.engine.cards import UNKNOWN
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.layout_words import (
    cards_in,
    count_cards,
    header_of,
    label_of,
    shape_of,
)

Span = tuple[int, int]

_CELL = re.compile(r"[^\s,;|]+")
_SEPARATOR = re.compile(r"[\t,;|]")
_CELL_WIDTH = 16
_HIDDEN_PART = re.compile(r"([c?]*[|)-]|(?:\([c?]+\)|~c|\?)*[|-]?)[c?]*")
"""In a pile's shape: all before a mark, or what is in brackets, flagged or unknown."""


class Tableau(NamedTuple):
    """The piles, the number that the text gives the first, and the lines left below them."""

    piles: list[list[str]]
    hidden: list[int]
    first: int
    rest: list[Line]


def read_tableau(path: PathLike, variant: Variant, body: list[Line]) -> Tableau:
    """Raises InputError, naming the line, if the lines can be read in no way or in two."""
    first = 0
    rows = [(number, re.sub(r"(?i)^\s*row ?\d+[:.]?", "", text)) for number, text in body]
    if len(_SEPARATOR.split(rows[0][1].strip())) >= variant.piles:  # Separators do the aligning.
        rows = [(number, _aligned(text)) for number, text in rows]
    if len(header := header_of(rows[0][1])) == variant.piles:
        first, spans = min(header), list(header.values())
        depth = 1 + (_dealt_rows(variant, rows[1:], needs_stock=True) or len(rows) - 1)
        # A web page squeezes runs of spaces into one, and the cards then slide to the left.
        is_squeezed = spans[2][0] - spans[1][1] < 2
        piles = _columns(path, rows[1:depth], [(0, 0)] * len(spans) if is_squeezed else spans)
    elif depth := _dealt_rows(variant, rows, len(rows) == variant.piles) or _later_rows(
        variant, rows
    ):
        piles = _columns(path, rows[:depth], _spans_of(variant, rows[:depth]))
    else:
        first, piles = _lines(path, variant, body)
    cards, hidden = [], []
    shapes = _bare_shapes([text for _, text in piles])
    for (number, text), shape in zip(piles, shapes, strict=True):
        with at_line(path, number):
            cards.append(cards_in(variant, text))
            hidden.append(_count_hidden(variant, shape, any("?" in each for each in shapes)))
    if variant.family.hides_cards and not any(hidden):
        is_dealt = sorted(map(len, cards)) == sorted(variant.opening_heights)
        # Some programs write hidden cards in lower case, which is also just a spelling.
        has_cases = sum(bool(re.match(r"\W*\w+[cdhs]\b.*[CDHS]$", text)) for _, text in piles) > 1
        if is_dealt and depth:
            hidden = [len(pile) - 1 for pile in cards]
        elif (is_dealt or has_cases) and not re.search("[|-]", "".join(shapes)):
            with at_line(path, body[0][0]):
                raise InputError("it is unclear which cards are hidden: put a | after them")
    return Tableau(cards, hidden, first, body[depth or variant.piles :])


def _lines(path: PathLike, variant: Variant, body: list[Line]) -> tuple[int, list[Line]]:
    if len(body) < variant.piles:
        with at_line(path, body[-1][0]):
            raise InputError(
                f"{variant.name} has {variant.piles} piles, and this is only pile line "
                f"{len(body)}; write - for an empty pile, and above cards in columns write "
                "the piles' numbers"
            )
    first, piles = label_of(body[0][1]).number, []
    for place, (number, text) in enumerate(body[: variant.piles]):
        label = label_of(text, is_expected=first is not None)
        if label.rest != text if first is None else label.number != min(first, 1) + place:
            with at_line(path, number):
                raise InputError("number all the piles in order, from 0 or from 1, or none of them")
        piles.append((number, label.rest))
    return first or 0, piles


def _aligned(line: str) -> str:
    return "".join(cell.strip().ljust(_CELL_WIDTH) for cell in _SEPARATOR.split(line))


def _dealt_rows(variant: Variant, rows: list[Line], needs_stock: bool) -> int:
    """How many rows a deal takes, if the text starts with one."""
    counts, heights = [count_cards(text) for _, text in rows], variant.opening_heights
    dealt = [sum(height > row for height in heights) for row in range(max(heights))]
    has_stock = sum(counts[len(dealt) :]) == variant.stock_size
    return len(dealt) if counts[: len(dealt)] == dealt and (has_stock or not needs_stock) else 0


def _later_rows(variant: Variant, rows: list[Line]) -> int:
    """Later in a game, only gaps show that lines with no header are rows, and not squeezed."""
    counts, top = [count_cards(text) for _, text in rows], rows[0][1]
    is_top_row = len(_CELL.findall(top)) == variant.piles and label_of(top).number is None
    has_gaps = any(_has_gap(text, top) for _, text in rows)
    return len(rows) if is_top_row and has_gaps and counts == sorted(counts, reverse=True) else 0


def _has_gap(row: str, top: str) -> bool:
    """Whether a row leaves room for a card before or between its cards."""
    margin, *gaps = (len(gap) for gap in re.split(r"\S+", row.rstrip()))
    top_margin, *top_gaps = (len(gap) for gap in re.split(r"\S+", top.rstrip()))
    is_filled = "-" in shape_of(row) and len(gaps) == len(top_gaps)
    return is_filled or margin > top_margin + 1 or max(gaps, default=0) > max(top_gaps) + 2


def _spans_of(variant: Variant, rows: list[Line]) -> list[Span]:
    """The room that each column takes. A last row of a deal with no gap starts at the left."""
    cells = [[cell.span() for cell in _CELL.finditer(text)] for _, text in rows]
    if not any(_has_gap(text, rows[0][1]) for _, text in rows):
        return cells[-1] + [(0, 0)] * (variant.piles - len(cells[-1]))
    columns = zip(*(row for row in cells if len(row) == variant.piles), strict=True)
    return [(min(column)[0], max(end for _, end in column)) for column in columns]


def _columns(path: PathLike, rows: list[Line], spans: list[Span]) -> list[Line]:
    """A full row gives each pile a card. In another, a card is in the column where it stands."""
    columns: list[list[str]] = [[] for _ in spans]
    lines = [1] * len(spans)
    for depth, (number, text) in enumerate(rows):
        cells = list(_CELL.finditer(text))
        for place, cell in enumerate(cells):
            above = [n for n, (a, b) in enumerate(spans) if a < cell.end() and cell.start() < b]
            with at_line(path, number):
                if len(cells) != len(spans) and len(above) != 1:
                    raise InputError(
                        f"it is unclear which pile {cell[0]} is in: keep each card below its "
                        "pile's number, or write a line for each pile"
                    )
                if count_cards(cell[0]):
                    pile = place if len(cells) == len(spans) else above[0]
                    if len(columns[pile]) != depth:
                        raise InputError(f"{cell[0]} does not lie right below a card or a ??")
                    columns[pile].append(cell[0])
                    lines[pile] = number
    return [(line, " ".join(column)) for line, column in zip(lines, columns, strict=True)]


def _bare_shapes(piles: list[str]) -> list[str]:
    """The piles' shapes, without the signs that go with every card and so mark none."""
    shapes = [re.sub(r"^[-)]+|-+$", "", shape_of(pile)) for pile in piles]
    joined = " ".join(shapes)
    if re.search("[c?][|-][c?][|-][c?]", joined) and not re.search("[c?]{2}", joined):
        return [re.sub("[|-]", "", shape) for shape in shapes]
    return [
        re.sub("[()]", "", shape).strip("-")
        if re.fullmatch(r"\([^()]*\)|(\(c\))+|[(?)]*\?\)?(\(c+\))+", shape)
        else shape
        for shape in shapes
    ]


def _count_hidden(variant: Variant, shape: str, has_unknown: bool) -> int:
    if not (found := _HIDDEN_PART.fullmatch(shape)):
        raise InputError("a pile has one mark at most, after its hidden cards")
    hidden, shown = len(re.findall("[c?]", found[1])), shape[found.end(1) :]
    if (hidden or "?" in shown) and not variant.family.hides_cards:
        raise InputError(f"all the piles' cards are face up in {variant.name}")
    if shape.endswith("?") or (hidden and not shown):
        raise InputError("a pile's top card is face up; write a pile from bottom to top")
    if "?" in shown:
        raise InputError("a hidden card lies on a face-up one; write a pile from bottom to top")
    if has_unknown and re.search("c.*-", found[1]):
        raise InputError(
            f"beside {UNKNOWN}, it is unclear whether the cards before this mark are hidden: "
            "write | after hidden cards, and only a space between face-up ones"
        )
    return hidden
