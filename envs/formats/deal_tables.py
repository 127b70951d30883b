"""Tables from pandas, R or a spreadsheet, in which the column named `deal` holds the deals."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import Line, PathLike, at_line, is_comment
from solitaire_gym.envs.engine.deals import DealId
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_text import (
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


@dataclass(frozen=True)
class Header:
    """A table's header row. `names` has one name for each cell of the rows below it."""

    line: int
    delimiter: str
    names: list[str]
    columns: list[int]
    """The columns that could be meant, of which there must be one."""
    is_doubtful: bool
    """Whether the file could as well be a list of deals under a title."""


def cells_of(line: str, delimiter: str) -> list[str]:
    """The cells of a single line; none if the `csv` module cannot read it."""
    try:
        row = next(csv.reader([line.strip(" \n")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in row]


def counts_rows(column: Sequence[str]) -> bool:
    """Whether a column is 0, 1, 2... or 1, 2, 3..., as row labels are."""
    return any(list(column) == [str(first + row) for row in range(len(column))] for first in (0, 1))


def find_header(head: Sequence[Line]) -> Header | None:
    """The header among a file's first lines, if it is a table of more than one column.

    A title can look like a header, so the last one above the first deal counts.
    """
    header, content = None, [line for line in head if words_of(without_comment(line[1]))]
    for number, line in head:
        below = [text for later, text in content if later > number]
        found = (_header(number, line, delimiter, below) for delimiter in DELIMITERS + " ")
        if candidate := next(filter(None, found), None):
            header = candidate
        elif is_deal_text(without_comment(line)) or (header and _has_deal(header, line)):
            break
    return header


def _has_deal(header: Header, line: str) -> bool:
    cells = cells_of(without_comment(line), header.delimiter)
    return any(map(is_deal_text, cells[header.columns[0] :][:1]))


def _header(number: int, line: str, delimiter: str, below: list[str]) -> Header | None:
    # NumPy writes its header as a comment, and a column of row numbers may be named #.
    names = _names(cells_of(line.removeprefix("# "), delimiter))
    if names in _NAMELESS and below and cells_of(below[0], delimiter)[:1] != [""]:
        names = ["", "deal"]
    if not _deal_columns(names):
        return None
    rows = [cells_of(without_comment(text), delimiter) for text in below]
    widths, is_doubtful = {len(row) for row in rows}, False
    if widths == {len(names) + 1} and (line.startswith(" ") or _are_labelled(below, rows)):
        names = ["", *names]  # R's write.table and pandas' to_string leave row labels unnamed.
    elif delimiter == " " or is_comment(line):
        # Titles have spaces too, and comments have commas, so the rows must bear such a header out.
        if widths != {len(names)} or _DEAL_COLUMN.fullmatch(" ".join(names)) or "deal" not in names:
            return None
        is_prose = " " in line.lstrip("# ") and '"' not in line
        is_doubtful = is_prose and all(is_deal_text(text) and "." not in text for text in below)
    if len(names) == 1:
        return None
    return Header(number, delimiter, names, _deal_columns(names), is_doubtful)


def _names(cells: list[str]) -> list[str]:
    return [" ".join(cell.lower().split()) for cell in cells]


def _deal_columns(names: list[str]) -> list[int]:
    exact = [column for column, name in enumerate(names) if name == "deal"]
    return exact or [column for column, name in enumerate(names) if _DEAL_COLUMN.fullmatch(name)]


def _are_labelled(lines: list[str], rows: list[list[str]]) -> bool:
    # R quotes its row labels, and not the numbers beside them.
    are_quoted = all(line.startswith('"') and line.count('"') < 2 * len(rows[0]) for line in lines)
    are_counted = len(rows) > 1 and counts_rows([row[0] for row in rows])
    # In "1,234" and "2,345" under a lone name, the first cells could be thousands.
    are_thousands = all(re.fullmatch(r"[1-9]\d?[, ]\d{3}\s*", line) for line in lines)
    return all(row[-1] for row in rows) and (are_quoted or are_counted) and not are_thousands


def table_deals(
    variant: Variant, path: PathLike, header: Header, lines: Iterable[Line]
) -> Iterator[DealId]:
    """The deals in a table, given its header and all the file's lines.

    Raises:
        InputError: A row has no deal, or does not fit the header. The message names the line.
    """
    with at_line(path, header.line):
        if len(header.columns) > 1:
            raise InputError("more than one column could hold the deals; name only one 'deal'")
        if header.is_doubtful:
            raise InputError(TITLE_OR_HEADER)
    texts = (text.strip(" \n") + "\n" for number, text in lines if number > header.line)
    rows = csv.reader(texts, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        with at_line(path, header.line + rows.line_num + 1):
            try:
                row = next(rows, None)
            except csv.Error as error:
                raise InputError(f"cannot read this row of the table ({error})") from None
            if row is None:
                return
            if not _is_filler(header, row):
                yield from parse_deals(variant, _deal_cell(header, row), doubtful_marks=", ")


def _is_filler(header: Header, row: list[str]) -> bool:
    """Whether a row is empty, a ruled line, a comment, a total, or the header again."""
    text = " ".join(row)
    if not text.strip(" \t\N{NO-BREAK SPACE}-=:+") or _names(row) == header.names:
        return True
    if _TOTAL.fullmatch(next(filter(None, _names(row)), "")):
        return True
    if not row[0] or without_comment(row[0]).strip():
        return False
    if len(row) == len(header.names) and is_deal_text(row[header.columns[0]]):
        raise InputError(f"{quote(row[0])} may start a comment or a row: remove the row, or its #")
    return True


def _deal_cell(header: Header, row: list[str]) -> str:
    [column], width = header.columns, len(header.names)
    if without_comment(" ".join(row[width:])).strip():
        raise InputError(f"this row has {len(row)} cells, and the header has {width}")
    if len(row) <= column:
        raise InputError(f"this row ends before the column {quote(header.names[column])}")
    cell = without_comment(row[column]).removesuffix(",0")  # 617.0, with a decimal comma.
    if not words_of(cell):
        raise InputError(f"this row has no deal in the column {quote(header.names[column])}")
    if len(words_of(cell)) > 1 and is_deal_text(cell):
        raise InputError(f"{quote(cell)} is ambiguous: a cell holds one deal, with no separator")
    return cell
