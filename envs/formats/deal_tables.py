"""Tables from pandas, R or a spreadsheet, in which the column named `deal` holds the deals."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import Line, PathLike, at_line, is_comment
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_text import (
    Deal,
    is_deal_text,
    parse_deals,
    without_comment,
    words_of,
)

DELIMITERS = ",;\t|"
TITLE_OR_HEADER = "this could be a title or a table's header; remove it, or save the table as CSV"

_DEAL_COLUMN = re.compile(r"deals?[ _.-]?(id|no\.?|number|#)?")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum):?")
_NAMELESS = (["", "0"], ["", "x"], ["", "v1"])
"""The header that pandas or R gives to row labels and one column that has no name."""


class Header(NamedTuple):
    """A table's header row. `names` has one name for each cell of the rows below it."""

    line: int
    delimiter: str
    names: list[str]
    column: int


def cells_of(line: str, delimiter: str) -> list[str]:
    """The cells of a single line, in lower case; none if the `csv` module cannot read it."""
    try:
        return _names(next(csv.reader([line.strip(" \n")], _Table, delimiter=delimiter), []))
    except csv.Error:
        return []


class _Table(csv.excel):
    skipinitialspace = True


def find_header(path: PathLike, head: Sequence[Line]) -> Header | None:
    """The last line above the first deal that names a column `deal`, among other columns.

    Raises:
        InputError: It may as well be a title, or names several such columns.
    """
    found, doubt = None, ""
    content = [line for line in head if words_of(without_comment(line[1]))]
    for number, line in head:
        below = [text for later, text in content if later > number]
        for delimiter in DELIMITERS + " ":
            names, doubt_here = _column_names(line, delimiter, below)
            columns = [n for n, name in enumerate(names) if name == "deal"]
            columns = columns or [n for n, name in enumerate(names) if _DEAL_COLUMN.fullmatch(name)]
            if columns and len(names) > 1:
                found, doubt = Header(number, delimiter, names, columns[0]), doubt_here
                if len(columns) > 1:
                    doubt = "more than one column could hold the deals; name only one 'deal'"
                break
        else:
            bare = without_comment(line)
            cell = cells_of(bare, found.delimiter)[found.column :][:1] if found else []
            if any(map(is_deal_text, [bare, *cell])) and not bare.strip(",;\t\n ").isalpha():
                break
    if found and doubt:
        with at_line(path, found.line):
            raise InputError(doubt)
    return found


def _column_names(line: str, delimiter: str, below: list[str]) -> tuple[list[str], str]:
    """What a line names if it is a header, and any doubt that it is one."""
    # NumPy writes its header as a comment, and a column of row numbers may be named #.
    names = cells_of(line.removeprefix("# "), delimiter)
    if names in _NAMELESS and below and cells_of(below[0], delimiter)[:1] != [""]:
        names = ["", "deal"]
    if not any(map(_DEAL_COLUMN.fullmatch, names)) or re.fullmatch(r"\w+ #?\d+\s*", line):
        return [], ""
    rows = [cells_of(without_comment(text), delimiter) for text in below]
    widths = {len(row) for row in rows}
    if widths == {len(names) + 1} and (line.startswith(" ") or _are_labelled(below, rows)):
        return ["", *names], ""  # R's write.table and pandas' to_string leave row labels unnamed.
    if delimiter != " " and not is_comment(line):
        return names, ""
    # Titles have spaces too, and comments have commas, so the rows must bear such a header out.
    if widths != {len(names)} or _DEAL_COLUMN.fullmatch(" ".join(names)) or "deal" not in names:
        return [], ""
    is_prose = " " in line.lstrip("# ") and '"' not in line
    is_list = all(is_deal_text(text) and "." not in text for text in below)
    return names, TITLE_OR_HEADER if is_prose and is_list else ""


def _names(cells: list[str]) -> list[str]:
    return [" ".join(cell.lower().split()) for cell in cells]


def _are_labelled(lines: list[str], rows: list[list[str]]) -> bool:
    # R quotes its row labels, and not the numbers beside them.
    are_quoted = all(line.startswith('"') and line.count('"') < 2 * len(rows[0]) for line in lines)
    counts = ([str(first + n) for n in range(len(rows))] for first in (0, 1))
    are_counted = len(rows) > 1 and [row[0] for row in rows] in counts
    # In "1,234" and "2,345" under a lone name, the first cells could be thousands.
    are_thousands = all(re.fullmatch(r"[1-9]\d?[, ]\d{3}\s*", line) for line in lines)
    return all(row[-1] for row in rows) and (are_quoted or are_counted) and not are_thousands


def table_deals(
    variant: Variant, path: PathLike, header: Header, lines: Iterable[Line]
) -> Iterator[Deal]:
    """The deals in a table, given its header and all the file's lines.

    Raises:
        InputError: A row has no deal, or does not fit the header. The message names the line.
    """
    texts = (text.strip(" \n") + "\n" for number, text in lines if number > header.line)
    rows = csv.reader(texts, _Table, delimiter=header.delimiter, strict=True)
    while True:
        with at_line(path, header.line + rows.line_num + 1):
            try:
                cell = _deal_cell(header, next(rows))
            except StopIteration:
                return
            except csv.Error as error:
                raise InputError(f"cannot read this row of the table ({error})") from None
            yield from parse_deals(variant, cell, doubtful_marks=", ")


def _deal_cell(header: Header, row: list[str]) -> str:
    """Nothing for a row that is empty, a ruled line, a comment, a total, or the header again."""
    names, column, width = _names(row), header.column, len(header.names)
    first = next(filter(None, names), "")
    if not "".join(names).strip(" -=:+") or names == header.names or _TOTAL.fullmatch(first):
        return ""
    if names[0] and not without_comment(names[0]):
        if len(row) == width and is_deal_text(row[column]):
            raise InputError(f"{quote(first)} may start a comment or a row: remove it, or its #")
        return ""
    if without_comment(" ".join(row[width:])).strip():
        raise InputError(f"this row has {len(row)} cells, and the header has {width}")
    cell = without_comment("".join(row[column:][:1])).removesuffix(",0")  # A decimal comma.
    if not words_of(cell):
        raise InputError(f"this row has no deal in the column {quote(header.names[column])}")
    if len(words_of(cell)) > 1 and is_deal_text(cell):
        raise InputError(f"{quote(cell)} is ambiguous: a cell holds one deal, with no separator")
    return cell
