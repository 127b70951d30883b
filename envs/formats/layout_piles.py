"""The three ways to write piles: in columns, as a deal in rows, or with a line for each."""

import re

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import Line, PathLike, at_line
from solitaire_gym.envs.engine.cards import UNKNOWN
from solitaire_gym.envs.engine.variants import SPIDER, Variant
from solitaire_gym.envs.formats.layout_words import Pile, read_card, read_pile, word_spans

_CELL_WIDTH = 8


def read_piles(
    path: PathLike, variant: Variant, body: list[Line], has_stock: bool
) -> tuple[list[Pile], list[str]]:
    """The piles, and the cards of a stock that follows them with no label.

    Raises:
        InputError: The lines fit none of the forms. The message names the line.
    """
    if _counts_piles(variant, [word[0] for word in word_spans(body[0][1])]):
        return _from_columns(path, variant, body), []
    lines = []
    for number, text in body:
        with at_line(path, number):
            lines.append(read_pile(variant, text))
    heights = variant.opening_heights
    rows = [sum(height > row for height in heights) for row in range(max(heights))]
    is_plain = all(line.hidden is None and line.label is None for line in lines)
    if is_plain and [len(line.cards) for line in lines[: len(rows)]] == rows:
        piles, rest = _from_rows(path, variant, body, lines[: len(rows)]), len(rows)
    else:
        piles, rest = _from_lines(path, variant, body, lines[: variant.piles]), variant.piles
    stock = [card for line in lines[rest:] for card in line.cards]
    if len(lines) > rest:
        with at_line(path, body[rest][0]):
            is_marked = any(line.hidden or line.label is not None for line in lines[rest:])
            is_whole = len(stock) == variant.stock_size
            is_in_deals = variant.family == SPIDER and rest == variant.piles and not len(stock) % 10
            if has_stock or is_marked or not stock or not (is_whole or is_in_deals):
                raise InputError(
                    f"the {variant.piles} piles end above this line, and the {len(stock)} cards "
                    "from here on are no stock; start a stock or a waste with 'stock:' or 'waste:'"
                )
    return piles, stock


def _counts_piles(variant: Variant, words: list[str]) -> bool:
    return any(words == [str(first + n) for n in range(variant.piles)] for first in (0, 1))


def _from_columns(path: PathLike, variant: Variant, body: list[Line]) -> list[Pile]:
    """A card belongs to the pile whose number stands above it."""
    columns: list[list[str]] = [[] for _ in range(variant.piles)]
    # In a table saved from a spreadsheet, the separators do the aligning.
    is_table = re.search(r"\d *[\t,;|] *\d", body[0][1]) is not None
    header, *rows = (word_spans(_aligned(text) if is_table else text) for _, text in body)
    for depth, ((number, _), row) in enumerate(zip(body[1:], rows, strict=True)):
        with at_line(path, number):
            is_full = len(row) == variant.piles
            for place, word in enumerate(row):
                column = columns[place if is_full else _pile_above(header, word)]
                if len(column) != depth:
                    raise InputError(f"{word[0]} does not lie right below a card")
                column.append(read_card(variant, word[0]))
                _hidden_cards(variant, Pile(column, None, None), is_whole=False)
    # With Spider's opening heights, this is a deal in rows, whose lower cards are hidden.
    is_dealt = variant.family == SPIDER and tuple(map(len, columns)) == variant.opening_heights
    is_dealt &= not any(UNKNOWN in column for column in columns)
    piles = [Pile(column, len(column) - 1 if is_dealt else None, None) for column in columns]
    with at_line(path, body[0][0]):
        return [_hidden_cards(variant, pile) for pile in piles]


def _aligned(line: str) -> str:
    return "".join(cell.strip().ljust(_CELL_WIDTH) for cell in re.split(r"[\t,;|]", line))


def _pile_above(header: list[re.Match[str]], word: re.Match[str]) -> int:
    above = [
        pile
        for pile, number in enumerate(header)
        if number.start() < word.end() and word.start() < number.end()
    ]
    # A web page squeezes runs of spaces into one, and the cards then slide to the left.
    is_squeezed = header[2].start() - header[1].end() < 2
    if len(above) != 1 or is_squeezed:
        raise InputError(
            f"it is unclear which pile {word[0]} is in: keep each card below its pile's number, "
            "or write a line for each pile"
        )
    return above[0]


def _from_rows(path: PathLike, variant: Variant, body: list[Line], rows: list[Pile]) -> list[Pile]:
    piles = []
    for pile, height in enumerate(variant.opening_heights):
        cards = [row.cards[pile] for row in rows[:height]]
        with at_line(path, body[height - 1][0]):
            hidden = height - 1 if variant.family == SPIDER else 0
            piles.append(_hidden_cards(variant, Pile(cards, hidden, None)))
    return piles


def _from_lines(
    path: PathLike, variant: Variant, body: list[Line], lines: list[Pile]
) -> list[Pile]:
    with at_line(path, body[len(lines) - 1][0]):
        if len(lines) < variant.piles:
            raise InputError(
                f"{variant.name} has {variant.piles} piles, and this is only pile line "
                f"{len(lines)}; write - for an empty pile, and above cards in columns write "
                "the piles' numbers"
            )
    piles, first = [], lines[0].label
    for place, ((number, _), line) in enumerate(zip(body, lines, strict=False)):
        with at_line(path, number):
            if line.label != (None if first is None else min(first, 1) + place):
                raise InputError("number all the piles in order, from 0 or from 1, or none of them")
            piles.append(_hidden_cards(variant, line))
    is_dealt = tuple(len(line.cards) for line in lines) == variant.opening_heights
    is_unmarked = all(line.hidden is None and UNKNOWN not in line.cards for line in lines)
    with at_line(path, body[0][0]):
        if variant.family == SPIDER and is_dealt and is_unmarked:
            raise InputError("it is unclear which cards are hidden: put a | after them")
    return piles


def _hidden_cards(variant: Variant, pile: Pile, is_whole: bool = True) -> Pile:
    """The pile with a count of its hidden cards: those before the mark, or else the unknown."""
    unknown = pile.cards.count(UNKNOWN)
    hidden = unknown if pile.hidden is None else pile.hidden
    if hidden and variant.family != SPIDER:
        raise InputError(f"all the piles' cards are face up in {variant.name}")
    if UNKNOWN in pile.cards[hidden:]:
        raise InputError("a hidden card lies on a face-up one; write a pile from bottom to top")
    if is_whole and hidden == len(pile.cards) > 0:
        raise InputError("a pile's top card is face up; write a pile from bottom to top")
    return pile._replace(hidden=hidden)
