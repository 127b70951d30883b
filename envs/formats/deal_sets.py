"""Sets of deals. Whatever names some deals is read here, once, into a `DealSet`."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile, tee
from pathlib import Path
from typing import Any

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import (
    MAX_TITLE_LINES,
    STANDARD_INPUT,
    Line,
    PathLike,
    at_line,
    is_comment,
    json_values,
    name_of,
    opens_json,
    read_lines,
)
from solitaire_gym.envs.engine.deals import dealt_table, parse_deal_id
from solitaire_gym.envs.engine.positions import require_all_cards, table_from_dict
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS, Variant
from solitaire_gym.envs.formats.deal_lists import list_deals
from solitaire_gym.envs.formats.deal_tables import find_header, table_deals
from solitaire_gym.envs.formats.deal_text import (
    FORMS,
    MAX_DEALS,
    MAX_EXACT_FLOAT,
    is_deal_text,
    parse_deals,
    without_comment,
    words_of,
)
from solitaire_gym.envs.formats.deal_text import Deal as Deal
from solitaire_gym.envs.formats.layout_words import is_layout
from solitaire_gym.envs.formats.layouts import Layout, layout_from_text, read_layout

_HEAD_LINES, _MAX_HEAD_LINES = 50, 10_000
"""A file's form is judged by this many lines with words, from among this many lines in all."""


class DealSet(list[Deal]):
    """Checked deals, in order. Hand this on, not its source: a pipe can be read only once.

    Attributes:
        variant: The variant that they were read for.
        files: The files that they came from, which no output may replace.
        typed: Those that were typed as text, which a command shows back.
    """

    def __init__(self, variant: Variant) -> None:
        super().__init__()
        self.variant = variant
        self.files: list[Path] = []
        self.typed: list[Layout] = []


def read_deals(variant: Variant, deals: Any, unknown_cards: bool = False) -> DealSet:
    """Read a set of deals.

    Args:
        variant: The variant to be played.
        deals: A number, a text such as `"0-99, test:5"`, a path, `"-"` for standard input, an
            open file, a position, a data frame with a column `deal`, or a list of these.
            A `DealSet` is returned as it is.
        unknown_cards: Whether a position may have cards that are not known.

    Raises:
        InputError: There are no deals or too many, or one is wrong or ambiguous.
    """
    if isinstance(deals, DealSet):
        if deals.variant != variant:
            raise InputError(f"these are deals of {deals.variant.name}, not of {variant.name}")
        return deals
    found = DealSet(variant)
    each = (deal for item in _items(deals) for deal in _from_item(variant, item, found))
    found.extend(islice(each, MAX_DEALS + 1))
    for number, deal in enumerate([] if unknown_cards else found, 1):
        if not isinstance(deal, int | str):
            which = f" of position {number:,}" if len(found) > 1 else ""
            require_all_cards(deal, f"playing or solving a game{which}")
    if 0 < len(found) <= MAX_DEALS:
        return found
    source = quote(name_of(deals) if isinstance(deals, str | os.PathLike) else deals)
    if found:
        raise InputError(f"{source} has more than the limit of {MAX_DEALS:,} deals")
    raise InputError(f"no deals in {source}")


def start_table(variant: Variant, deal: Deal) -> Array:
    """An array of one table, at the start of the deal."""
    return dealt_table(variant, deal) if isinstance(deal, int | str) else deal.copy()


def _items(deals: Any) -> Iterable[Any]:
    if hasattr(deals, "columns"):  # Iterating over a data frame would give its columns' names.
        if "deal" not in deals.columns:
            raise InputError("this table has no column named 'deal'")
        deals = deals["deal"]
    is_one = isinstance(deals, str | bytes | Mapping | io.TextIOBase)
    is_list = isinstance(deals, Iterable) and not is_one and getattr(deals, "ndim", 1) != 0
    return deals if is_list else [deals]


def _from_item(variant: Variant, item: Any, found: DealSet) -> Iterable[Deal]:
    if isinstance(item, Mapping):
        return [_position(variant, item)]
    if isinstance(item, str) and item.startswith('{"'):
        return _from_json(variant, "the position", enumerate(io.StringIO(item), 1))
    if isinstance(item, str) and is_deal_text(item):
        return parse_deals(variant, item)
    if isinstance(item, str) and "\n" in item and is_layout(item.splitlines()[:_HEAD_LINES]):
        found.typed.append(layout_from_text(item, variant))
        return [found.typed[-1].tables]
    if isinstance(item, io.TextIOBase):
        name = str(getattr(item, "name", "the open file"))
        found.files.append(Path(name).absolute())
        return _from_lines(found, name, enumerate(item, 1))
    if not isinstance(item, str | os.PathLike):
        return [parse_deal_id(item)]
    # Standard input may be a file in disguise, and /dev/stdin leads to it.
    path = "/dev/stdin" if os.fspath(item) == STANDARD_INPUT else os.path.expanduser(item)  # noqa: PTH111
    if isinstance(item, str) and item != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{quote(item)} is neither a set of deals nor a file; write {FORMS}")
    found.files.append(Path(path).absolute())
    return _from_lines(found, item, read_lines(item))


def _from_lines(found: DealSet, path: PathLike, lines: Iterator[Line]) -> Iterator[Deal]:
    """Tell a position in plain text, JSON, a table and a list apart by their first lines."""
    variant, (top, start, lines) = found.variant, tee(lines, 3)
    if is_layout(text for _, text in islice(top, _HEAD_LINES)):
        found.typed.append(read_layout(path, lines, variant))
        return iter([found.typed[-1].tables])
    head = _head(islice(start, _MAX_HEAD_LINES))
    del top, start  # Or they would keep every line that the other copy has passed.
    content = (text for _, text in head if not is_comment(text))
    titles = takewhile(_may_be_title, islice(content, MAX_TITLE_LINES + 1))
    if any(map(opens_json, titles)):
        return _from_json(variant, path, lines)
    if header := find_header(path, head):
        return table_deals(variant, path, header, lines)
    return list_deals(variant, path, head, lines)


def _head(lines: Iterable[Line]) -> list[Line]:
    """The first lines that say something, each after the comment that may be its header."""
    head: list[Line] = []
    comment: list[Line] = []
    for number, text in lines:
        if opens_json(text):
            return [*head, (number, text)]
        if words_of(without_comment(text)):
            head, comment = [*head, *comment, (number, text)], []
            if len(head) >= _HEAD_LINES:
                break
        elif text.strip():
            comment = [(number, text)]
    return head


def _may_be_title(text: str) -> bool:
    """JSON's reader skips a first line of words, which must not be one such as `test:5`."""
    return not (text.lstrip()[0].isalpha() and is_deal_text(text))


def _from_json(variant: Variant, path: PathLike, lines: Iterable[Line]) -> Iterator[Deal]:
    for number, value in json_values(path, lines):
        with at_line(path, number):
            if (
                isinstance(value, dict)
                and "deal" in value
                and "tableau" not in map(str.lower, value)
            ):
                value = value["deal"]  # A row of a table, not a record.
            if isinstance(value, dict):
                yield _position(variant, value)
            elif isinstance(value, str) and is_deal_text(value):
                yield from parse_deals(variant, value)
            elif isinstance(value, float) and value.is_integer() and value <= MAX_EXACT_FLOAT:
                yield parse_deal_id(int(value))
            else:
                yield parse_deal_id(value)


def _position(variant: Variant, position: Mapping[str, Any]) -> Array:
    tables = table_from_dict(position)
    other = VARIANTS[tables["variant"][0]]
    if other != variant:
        raise InputError(f"this is a position of {other.name}, not of {variant.name}")
    return tables
