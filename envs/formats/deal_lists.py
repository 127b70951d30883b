"""Text files that list deals, perhaps under a title. What could be misread is refused."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import Line, PathLike, at_line
from solitaire_gym.envs.engine.deals import DealId
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_tables import (
    DELIMITERS,
    TITLE_OR_HEADER,
    cells_of,
    counts_rows,
)
from solitaire_gym.envs.formats.deal_text import (
    grouped_numbers,
    is_deal_text,
    is_deal_word,
    parse_deals,
    without_comment,
    words_of,
)

_COLUMN_NAME = re.compile(r"(deal|game|seed)?[ _]?(id|no|number)?")
_MISSING_VALUES = ("na", "nan", "null", "none")
_IF_TITLE = "if this line is a title, start it with #"


def list_deals(
    variant: Variant, path: PathLike, head: Sequence[Line], lines: Iterable[Line]
) -> Iterator[DealId]:
    """The deals in a list, given its first lines to judge it by, and then all its lines.

    Raises:
        InputError: A line holds something else, or is ambiguous. The message names the line.
    """
    head = list(_with_words(head))
    body = _below_titles(path, head)
    doubtful_marks = _doubtful_marks([line for _, line in body])
    for index, (number, line) in enumerate(islice(_with_words(lines), len(head) - len(body), None)):
        with at_line(path, number):
            yield from parse_deals(variant, line, doubtful_marks)
            if index == 0:
                _refuse_bare_table([words_of(line) for _, line in body])


def _with_words(lines: Iterable[Line]) -> Iterator[Line]:
    bare = ((number, without_comment(line)) for number, line in lines)
    return ((number, line) for number, line in bare if words_of(line))


def _below_titles(path: PathLike, head: list[Line]) -> list[Line]:
    for index, (number, line) in enumerate(head):
        words = words_of(line.lower())
        if not _is_title(words):
            return head[index:]
        with at_line(path, number):
            _refuse_doubtful_title(line, words, "".join(text for _, text in head[index + 1 :][:1]))
        if _COLUMN_NAME.fullmatch(" ".join(words)):
            return head[index + 1 :]  # Under a column's name, a word is a slip and no title.
    return []


def _is_title(words: list[str]) -> bool:
    """Whether a line is a title or a header, rather than deals with a slip among them."""
    if len(words) == 1 and words[0] in ("x", "v1", "sep="):  # As R and Excel write them.
        return True
    names = (word.strip("()[].:!?").replace("_", "") for word in words if not is_deal_word(word))
    has_name = any(name.isalpha() and len(name) > 1 for name in names)
    is_prose = not words[0][0].isdigit() or all(word.isalpha() for word in words[1:])
    return has_name and is_prose and words[0] not in _MISSING_VALUES


def _refuse_doubtful_title(line: str, words: list[str], below: str) -> None:
    """Skipping a line must lose no deal, and must not make deals of a table's other columns."""
    for delimiter in DELIMITERS:
        cells, cells_below = ([*filter(None, cells_of(text, delimiter))] for text in (line, below))
        if len(cells) > 1 and (len(cells_below) > 1 or any(map(is_deal_text, cells))):
            raise InputError(f"this table has no column named 'deal'; {_IF_TITLE}")
    if _COLUMN_NAME.fullmatch(" ".join(words)):
        return
    fits_the_row = len(words) > 1 and len(words_of(below)) in (len(words), len(words) + 1)
    if fits_the_row and any(map(_COLUMN_NAME.fullmatch, words)):
        raise InputError(TITLE_OR_HEADER)
    for index, word in enumerate(words):
        if is_deal_word(word) and not word.isalpha():
            is_labelled = len(words) == 2 or _COLUMN_NAME.fullmatch(" ".join(words[:index]))
            is_count = not {"deals", "games", "seeds"}.isdisjoint(words[index:])  # "10 hard deals"
            if is_labelled and not is_count:
                raise InputError(f"write {word} alone, with any note after a #; {_IF_TITLE}")
            return


def _doubtful_marks(lines: list[str]) -> str:
    """Which of the comma and the space might set thousands apart in this file.

    A mark is cleared by a line in which it can only separate deals. Numbers that all have three
    digits clear a space too, and a comma if theirs is the only line.
    """

    def separates(mark: str, line: str) -> bool:
        numbers = grouped_numbers(line, mark)
        if not numbers:
            return re.search(f"[0-9]{mark}[0-9]", line) is not None
        are_even = all(number.index(mark) == 3 for number in numbers)
        return are_even and len(numbers) == 1 and (mark == " " or len(lines) == 1)

    return "".join(mark for mark in ", " if not any(separates(mark, line) for line in lines))


def _refuse_bare_table(rows: list[list[str]]) -> None:
    """Rows of equal length are a table, not a list, if a column counts them or repeats itself."""
    if len(rows) > 1 and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1:
        first, *others = zip(*rows, strict=True)
        numbers = [word for column in others for word in column]
        if counts_rows(first) or len(set(numbers)) < len(numbers):
            raise InputError(
                "this looks like a table, so its deals are ambiguous; add a header that names "
                "one column 'deal', or write one deal on each line"
            )
