"""Text files that list deals. A line holds deals, perhaps after a label, or is a title.

No line is skipped that might hold a deal, and none is read that might hold something else.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import Line, PathLike, at_line
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_tables import DELIMITERS, TITLE_OR_HEADER, cells_of
from solitaire_gym.envs.formats.deal_text import (
    Deal,
    grouped_numbers,
    is_deal_text,
    is_deal_word,
    parse_deals,
    without_comment,
    words_of,
)

_BULLET = re.compile(r"^\s*+(?:[-*•]|\d{1,3}[.)])\s++(?=\S)")
_LABELLED = re.compile(r"(?is)([^\W\d_][^:=]{0,80}[:=]|(?:deal|game) (?=\d))[\s,;]*+[\[(]?+(.*)")
_NAME = re.compile(r"(?i)[a-z][\w-]*")
_COLUMN_NAME = re.compile(r"(?i)(deal|game|seed)?[ _]?(id|no|number)?")
_FACT = re.compile(
    r"(?i)(count|total|date|year|time|version|suits)[\s:=]++[\d:/.-]++|\d{4}-\d\d-\d\d"
)
_DEAL_IN_PROSE = re.compile(
    r"(?<!\d)(?!(?:19|20)\d\d\b)\d{3}"  # A long number that is no year,
    r"|\d[\s,;]++(?:(?:and|or|to|&) )?\d"  # two numbers in a row,
    r"|^(?:\S++ \d\S*+$|(?:deal|game|seed)? ?(?:id|no|number)? ?\d)"  # or one that leads the line.
)
_NO_DEAL = re.compile(
    r"\b\d[\d,]{0,9}(?= (?:[a-z]++ ){0,3}(?:deal|game|seed|suit)s\b)|\d++[-/]\d++[-/]\d++"
)
"""A count or a date."""
_IF_TITLE = "if this line is a title, start it with #"


def list_deals(
    variant: Variant, path: PathLike, head: Sequence[Line], lines: Iterable[Line]
) -> Iterator[Deal]:
    """The deals in a list, given its first lines to judge it by, and then all its lines.

    Raises:
        InputError: A line holds something else, or is ambiguous. The message names the line.
    """
    sample = [text for _, text in _bare(head) if is_deal_text(_after_label(text))]
    rows = [words_of(text) for text in sample if is_deal_text(text)]
    doubtful_marks, last_deals, in_column = _doubtful_marks(sample), 0, False
    for (number, line), (_, below) in pairwise(chain(_bare(lines), [(0, "")])):
        with at_line(path, number):
            deals = _after_label(line)
            # Right below a deal or a column's name, a word is a slip and no title.
            may_be_title = not in_column and (not last_deals or number > last_deals + 1)
            if _is_heading(line, below) or (
                deals == line and may_be_title and _is_title(line, below)
            ):
                in_column |= bool(_COLUMN_NAME.fullmatch(" ".join(words_of(line))))
                continue
            if deals != line and rows and deals.isdigit():  # It may be a count or a seed.
                raise InputError(f"write {deals} alone if it is a deal; {_IF_TITLE}")
            yield from parse_deals(variant, deals, doubtful_marks)
            if not last_deals:
                _refuse_bare_table(rows)
            last_deals = number


def _bare(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines that say something, without their bullets and comments."""
    for number, text in lines:
        text = without_comment(re.sub(r"(?i)^(deal|game) ?#(?=\d)", r"\1 ", text))
        line = _BULLET.sub("", text).strip().rstrip(",;\t ")
        if line.strip(",;\"' \t-=*_") and not _FACT.fullmatch(line):
            yield number, line


def _after_label(line: str) -> str:
    """The deals of a line such as `Hard ones: 617 618`, or else the whole line."""
    found = _LABELLED.match(line)
    if not found or is_deal_word(words_of(line)[0]):
        return line
    deals = found[2].rstrip("]).")
    return deals if is_deal_text(deals) else line


def _is_heading(line: str, below: str) -> bool:
    """Whether a line is a label alone, or the name of a set with a capital, above other deals."""
    if line[0].isdigit():
        return False
    words = words_of(line)
    names = [word for word in words if _NAME.fullmatch(word) and is_deal_word(word)]
    is_above_deals = bool(below) and not _is_set(below)
    if names == words and len(names) == 1 and is_above_deals and not line.islower():
        return True
    is_label = (names and not line.islower()) or (_is_set(line) and re.search(r":\s", line))
    if (names == words and is_above_deals) or (
        is_label and is_deal_text(line) and (is_above_deals or any(map(str.isdigit, words)))
    ):
        raise InputError(
            "this could be a set of deals or a title: write a set in small letters, on one line "
            f"with other deals, as in 'test:200, 617'; {_IF_TITLE}"
        )
    return line.endswith(":") and line[0].isalpha() and not _DEAL_IN_PROSE.search(line)


def _is_set(line: str) -> bool:
    return is_deal_text(line) and bool(re.match(r"(?i)\W*+(?!pysol)[a-z]", line))


def _is_title(line: str, below: str) -> bool:
    """Whether a line is words, and not deals with a slip among them. A doubt raises InputError."""
    words = words_of(line.lower())
    if words in (["x"], ["v1"]):  # As R names a column.
        return True
    has_word = any(re.search(r"[^\W\d_]{2}", word) for word in words if not is_deal_word(word))
    if not has_word or words[0] in ("na", "nan", "null", "none"):
        return False
    for delimiter in DELIMITERS:
        cells, cells_below = ([*filter(None, cells_of(text, delimiter))] for text in (line, below))
        if len(cells) > 1 and (len(cells_below) > 1 or any(map(is_deal_text, cells))):
            raise InputError(f"this table has no column named 'deal'; {_IF_TITLE}")
    fits_the_row = len(words) > 1 and len(words_of(below)) - len(words) in (0, 1)
    has_column = any(map(_COLUMN_NAME.fullmatch, words))
    if fits_the_row and has_column and not _COLUMN_NAME.fullmatch(" ".join(words)):
        raise InputError(TITLE_OR_HEADER)
    if _DEAL_IN_PROSE.search(_NO_DEAL.sub("", " ".join(line.lower().split()))):
        deal = next((word for word in words if is_deal_word(word)), "each deal")
        raise InputError(f"write {deal} alone, with any note after a #; {_IF_TITLE}")
    return True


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
    """Rows of one length are a table if they are short or repeat a value, unless they rise."""
    widths, words = [len(row) for row in rows], list(chain(*rows))
    if len(widths) - widths.count(1) < 2 or (len(set(widths)) > 1 and max(widths) > 2):
        return
    numbers = [(len(digits), digits) for word in words for digits in re.findall("[0-9]+", word)[:1]]
    is_rising = all(first < second for first, second in pairwise(numbers))
    are_counted = [row[0] for row in rows[:3]] in (["0", "1", "2"], ["1", "2", "3"])
    if not is_rising and (widths[0] < 5 or are_counted or len(set(words)) < len(words)):
        raise InputError(
            "this looks like a table, so its deals are ambiguous; add a header that names "
            "one column 'deal', or write one deal on each line"
        )
