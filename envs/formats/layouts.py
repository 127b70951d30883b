"""Positions in plain text, as people post them. What could be misread is refused."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import Line, PathLike, at_line, name_of
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, KING, UNKNOWN
from solitaire_gym.envs.engine.positions import MAX_MOVES_MADE, table_from_dict, table_to_dict
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.formats.layout_fields import PILES, Fields, count_in, fields_in, read_fields
from solitaire_gym.envs.formats.layout_piles import read_tableau
from solitaire_gym.envs.formats.layout_words import (
    MAX_LINE,
    cards_in,
    count_cards,
    header_of,
    holds_cards,
    label_of,
    shape_of,
    tidied,
)

MAX_LINES = 500

_RULE = re.compile(r"[\s,;|=_]*|(?=(?:[^-]*-){3})[-+\s|:]*|\s*(?:\*{3,}|#{4,}|[─-╿]+)")
"""A line that is blank, or only sets others apart."""


class NoVariantError(InputError):
    """Neither the text nor the caller names a variant."""


class Layout(NamedTuple):
    """A typed position: an array of one table, and the number that it gives its first pile."""

    tables: Array
    first_pile: int

    def as_read(self) -> str:
        """The position with a line for each pile, for its author to check."""
        position = table_to_dict(self.tables)
        family, stock = find_variant(position["variant"]).family, position["stock"]
        lines = [f"{position['variant']}  score {rules.score(self.tables[0])}  stock {len(stock)}"]
        if family.has_waste:
            built = (f"{suit} {a},{b}" for suit, (a, b) in position["foundations"].items())
            lines += [f"foundations: {'  '.join(built)}", f"waste: {' '.join(position['waste'])}"]
        elif "removed" in position:
            lines += [f"removed: {' '.join(position['removed'])}"]
        piles = zip(position["tableau"], position["face_down"], strict=True)
        for number, (pile, hidden) in enumerate(piles, self.first_pile):
            cards = [*pile[:hidden], "|", *pile[hidden:]] if hidden else pile
            lines += [f"{number:>2}: {' '.join(cards) or '-'}"]
        if set(dealt := stock[: family.deal_size]) - {UNKNOWN}:
            where = "to the waste" if family.has_waste else f"from pile {self.first_pile} on"
            lines += [f"# the next deal, {where}: {' '.join(dealt)}"]
        return "\n".join(line.rstrip() for line in lines)


def layout_from_text(text: object, variant: Variant | None) -> Layout:
    """`read_layout` for a string."""
    if not isinstance(text, str):
        raise InputError(f"expected a position as text, not {quote(text)}")
    lines = text.lstrip("\ufeff")[: (MAX_LINES + 1) * (MAX_LINE + 2)].splitlines()
    return read_layout("the position", enumerate(lines, 1), variant)


def table_from_text(text: object, variant: Variant | None) -> Array:
    return layout_from_text(text, variant).tables


def read_layout(path: PathLike, lines: Iterable[Line], variant: Variant | None) -> Layout:
    """The position in a text. `variant` may be None if the text names one.

    Raises:
        InputError: The text is ambiguous or impossible. The message names the line.
    """
    texts = []
    for number, line in lines:
        with at_line(path, number):
            if number > MAX_LINES or len(line) > MAX_LINE:
                raise InputError(f"a position has at most {MAX_LINES} lines of {MAX_LINE:,} signs")
        texts.append(line)
    fields, body = _sorted_lines(path, list(enumerate(tidied(texts), 1)))
    variant = _named_variant(path, fields, variant)
    if not body:
        raise InputError(f"{name_of(path)} has no piles")
    piles, hidden, first, rest = read_tableau(path, variant, body)
    if rest:
        _refuse_unless_stock(path, variant, rest, "stock" in fields)
        fields["stock"] = rest
    position: dict[str, Any] = {"variant": variant.name, "tableau": piles, "face_down": hidden}
    position |= read_fields(path, variant, fields)
    position.setdefault("stock", [UNKNOWN] * _cards_left(variant, position))
    _refuse_extra_copies(path, variant, position, sorted(chain(body, *fields.values())))
    with at_line(path, body[0][0]):
        tables = table_from_dict(position)
    if "score" in fields and not variant.family.has_waste:  # Such a score tells the moves made.
        tables["moves"] = 0
        with at_line(path, fields["score"][0][0]):
            if position["score"] > (most := rules.score(tables[0])):
                raise InputError(f"the score of this position is {most} at most")
        tables["moves"] = min(most - position["score"], MAX_MOVES_MADE)
    return Layout(tables, first)


def _sorted_lines(path: PathLike, lines: list[Line]) -> tuple[Fields, list[Line]]:
    """The named fields, and the lines of the piles. Prose above and below the piles is dropped."""
    fields, body, open_field = Fields(), list[Line](), None
    labels = [label_of(line) for _, line in lines if holds_cards(line)]
    pile_words = {"", *(label.name for label in labels if label.number is not None)}
    for number, line in lines:
        label = label_of(line)
        is_numbered = label.number is not None and label.name in pile_words
        if _RULE.fullmatch(line):
            continue
        if named := fields_in(line):
            for name, text, is_part in named:
                if name in fields and not is_part:
                    with at_line(path, number):
                        raise InputError(f"the {name} is given twice; a text holds one position")
                fields.setdefault(name, []).append((number, text))
            goes_on = name in PILES and count_in(text) is None
            open_field = fields[name] if goes_on else None
        elif open_field and not shape_of(open_field[-1][1]) and count_in(line) is not None:
            open_field.append((number, line))
        elif not (holds_cards(line) or (is_numbered and not label.rest) or header_of(line)):
            open_field = None
        elif open_field and (body or not (is_numbered or header_of(line))):
            open_field.append((number, line))
        else:
            body.append((number, line))
            open_field = None
    if not body:  # Piles with no numbers look like more lines of the field above them.
        above = next((field for field in fields.values() if len(field) > 3), [])
        body, above[1:] = above[1:], []
    # Between two piles, prose can only be a pile with slips.
    taken = {number for field in fields.values() for number, _ in field}
    between = lines[body[0][0] - 1 : body[-1][0]] if body else []
    return fields, [
        (number, line)
        for number, line in between
        if number not in taken and not _RULE.fullmatch(line)
    ]


def _named_variant(path: PathLike, fields: Fields, asked: Variant | None) -> Variant:
    if "variant" not in fields:
        if asked is None:
            raise NoVariantError(f"{name_of(path)} does not name its variant, so give one")
        return asked
    for number, text in fields.pop("variant"):
        with at_line(path, number):
            if (named := find_variant(text)) != (asked := asked or named):
                raise InputError(f"this is a position of {named.name}, not of {asked.name}")
    return named


def _refuse_unless_stock(path: PathLike, variant: Variant, rest: list[Line], has_one: bool) -> None:
    """Cards below the piles need no label if they are a whole stock, or whole deals."""
    count = sum(count_cards(label_of(text).rest) for _, text in rest)
    if (
        has_one
        or not count
        or not _fits_stock(variant, count)
        or label_of(rest[0][1]).number is not None
    ):
        with at_line(path, rest[0][0]):
            raise InputError(
                f"the {variant.piles} piles end above this line, and the {count} cards from here "
                "on are no stock; start a stock or a waste with 'stock:' or 'waste:'"
            )


def _fits_stock(variant: Variant, count: int) -> bool:
    """Whether so many cards are surely a stock, and no slip."""
    size = variant.family.deal_size
    is_in_deals = size > 1 and count % size == 0 and count < variant.stock_size
    return count == variant.stock_size or is_in_deals


def _cards_left(variant: Variant, position: dict[str, Any]) -> int:
    """The size of a stock that is not mentioned: the cards left over, if that is no slip."""
    home = KING * position.get("runs", 0) + sum(map(sum, position.get("foundations", {}).values()))
    left = DECK_SIZE - home - sum(map(len, [*position["tableau"], position.get("waste", ())]))
    return left if _fits_stock(variant, left) else 0


def _refuse_extra_copies(
    path: PathLike, variant: Variant, position: dict[str, Any], lines: list[Line]
) -> None:
    """The engine would refuse them too, but cannot name the line."""
    held = Counter(chain(*position["tableau"], position["stock"], position.get("waste", ())))
    for number, line in reversed(lines):
        cards = []
        with suppress(InputError):
            cards = cards_in(variant, label_of(line).rest)
        for card in cards:
            if card != UNKNOWN and held[card] > (most := variant.packs.count(card[1])):
                with at_line(path, number):
                    raise InputError(f"one {card} too many: {variant.name} has {most}")
