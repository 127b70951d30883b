"""Deals as people write them: numbers, ranges, named sets and PySol's numbers."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import TypeAlias

from solitaire_gym.common.errors import InputError, quote, whole_number
from solitaire_gym.envs.engine.deals import DealId, parse_deal_id
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.named_sets import ENDGAMES, daily_deal, endgames, named_deals

Deal: TypeAlias = DealId | Array
"""A deal's id, or a checked position as an array of one table."""

MAX_DEALS = 1_000_000
FORMS = "7, 0-999, test, test:200, validation, winnable, endgame1, daily, pysol:1-100 or a file"
MAX_EXACT_FLOAT = 2**53

_NUMBER = r"[0-9][0-9_]{0,30}(?:\.[0-9]{1,30})?(?:e\+?[0-9]{1,2})?"
_SPAN = re.compile(rf"(pysol:#?(ms)?)?({_NUMBER})(?:-(?(2)(?:ms)?)({_NUMBER}))?", re.IGNORECASE)
_SET = "|".join([*ENDGAMES, "test", "validation", "winnable"])
_NAMED = re.compile(rf"({_SET})(?::({_NUMBER}))?", re.IGNORECASE)
_SET_BESIDE_NUMBER = re.compile(
    rf"(?i)\b(?:{_SET})(?:\s++[0-9]|\s*+:\s++[0-9]++[\s,;]++[0-9])"
    rf"|(?<![\w:])[0-9]++\s++(?:{_SET})\b(?![\s\w-]*+:)"
)
_DAILY = re.compile(r"daily(?::(.*))?", re.IGNORECASE)
# A spreadsheet's error is no comment: it stands where a deal should. Nor is PySol's own #.
_COMMENT = re.compile(r"(?i)//|```|(?<!pysol:)#(?!N/A|(?:DIV/0|NAME|NUM|REF|VALUE)[!?])")

_LIST_MARKS = ", "
_OTHER_MARKS = ".'\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\u2007\u2009\u202f"
_GROUPED = {
    mark: re.compile(
        rf"(?<![0-9_.])(?<![0-9][{mark}])[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}}){{1,6}}"
        rf"(?![0-9_eE]|[{mark}][0-9])"
    )
    for mark in _LIST_MARKS + _OTHER_MARKS
}
"""For each mark, what could be one number with its thousands set apart by that mark."""


def without_comment(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0]


def words_of(text: str) -> list[str]:
    """The parts of a list, without the commas, semicolons, spaces and quotes between them."""
    text = re.sub(r"[\N{EN DASH}\N{EM DASH}]", "-", " ".join(text.split()))
    return re.findall(r"[^\s,;\"']+", re.sub(r" ?([-:]) ?", r"\1", text))


def is_deal_word(word: str) -> bool:
    return any(form.fullmatch(word) for form in (_SPAN, _NAMED, _DAILY))


def is_deal_text(text: str) -> bool:
    """Whether a text has the form of a list of deals, and nothing else."""
    words = words_of(text)
    return bool(words) and all(map(is_deal_word, words))


def grouped_numbers(text: str, mark: str) -> list[str]:
    """The parts of a text that could each be one number, with `mark` between its thousands."""
    return _GROUPED[mark].findall(text)


def parse_deals(variant: Variant, text: str, doubtful_marks: str = "") -> Iterator[Deal]:
    """The deals in a list such as `3, 10-20, test:5`.

    A comma or a space separates deals, unless it is among the `doubtful_marks` or can only be
    meant to set thousands apart, as in `1,000`.

    Raises:
        InputError: A part is not a deal, or is ambiguous.
    """
    _refuse_thousands(text, doubtful_marks + _OTHER_MARKS)
    if _SET_BESIDE_NUMBER.search(text.replace("\n", ",")):
        raise InputError(
            f"{quote(text.strip())} is ambiguous: write test:200 for the first 200 of a set, "
            "a comma between a set and a deal, and a # before a note"
        )
    for word in words_of(text):
        if span := _SPAN.fullmatch(word):
            yield from _span(span)
        elif named := _NAMED.fullmatch(word):
            name = named[1].lower()
            deals = endgames(variant, name) if name in ENDGAMES else named_deals(variant, name)
            count = _number(named[2]) if named[2] else len(deals)
            yield from deals[: whole_number(f"the count of {name} deals", count, 1, len(deals))]
        elif daily := _DAILY.fullmatch(word):
            yield daily_deal(variant, None if daily[1] is None else _date(daily[1]))
        else:
            raise InputError(f"{quote(word.lower())} is not a deal; write {FORMS}")


def _refuse_thousands(text: str, doubtful_marks: str) -> None:
    for mark, pattern in _GROUPED.items():
        for found in pattern.finditer(text) if mark in text else ():
            before = text[max(found.start() - len("validation:"), 0) : found.start()].lower()
            is_one_number = (
                f"{mark}0" in found[0]
                or (before.endswith('"') and text.startswith('"', found.end()))
                or (mark == "," and before.endswith(("test:", "validation:")))
            )
            if is_one_number or mark in doubtful_marks:
                raise InputError(
                    f"{quote(found[0])} is ambiguous: write one number with no separator, "
                    "or put a comma and a space between deals"
                )


def _span(span: re.Match[str]) -> Iterator[DealId]:
    prefix = (span[1] or "").lower().replace("#", "")
    first, last = _number(span[3]), _number(span[4] or span[3])
    for end in {first, last}:
        parse_deal_id(f"{prefix}{end}")
    if last < first:
        raise InputError(f"the range {span[0]} runs backwards")
    if last - first >= MAX_DEALS:
        raise InputError(f"{span[0]} has more than the limit of {MAX_DEALS:,} deals")
    numbers = range(first, last + 1)
    yield from (f"{prefix}{number}" for number in numbers) if prefix else numbers


def _number(text: str) -> int:
    """A whole number, also in the forms `617.0` and `2e+06` that programs write."""
    if text.isdigit():
        return int(text)
    value = Decimal(text.replace("_", ""))
    if value != (number := int(value)):
        raise InputError(f"{quote(text)} is not a whole number")
    # A spreadsheet writes a capital E, and only as many digits as it shows.
    is_shortened = "E+" in text and int(value.as_tuple().exponent) > 0
    if is_shortened or (number > MAX_EXACT_FLOAT and ("." in text or "+" in text)):
        raise InputError(f"{quote(text)} may have lost digits: save deal numbers in full, as text")
    return number


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{quote(text)} is not a date like 2026-12-25") from None
