"""Sets of deals: numbers, ranges, named sets, the daily deal, and files."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from solitaire_gym.common.errors import InputError, quote, whole_number
from solitaire_gym.common.reading import (
    MAX_TITLE_LINES,
    at_line,
    is_comment,
    opens_json,
    read_json,
    read_lines,
)
from solitaire_gym.envs.engine.deals import DealId, dealt_table, parse_deal_id
from solitaire_gym.envs.engine.positions import table_from_dict
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS, Variant

Deal: TypeAlias = DealId | Array
"""A deal's id, or a checked position as an array of one table."""

MAX_DEALS = 1_000_000

_NUMBER = r"[0-9][0-9_]{0,30}(?:e[0-9]{1,2}|\.0)?"
_SPAN = re.compile(rf"(pysol:)?({_NUMBER})(?:-({_NUMBER}))?")
_NAMED = re.compile(rf"(test|validation|winnable)(?::({_NUMBER}))?")
_DAILY = re.compile(r"daily(?::(.*))?")
_COMMENT = re.compile(r"//|#(?!N/A|(?:DIV/0|NAME|NUM|REF|VALUE)[!?])")
"""A spreadsheet's error is no comment: it stands where a deal should."""
_THOUSANDS = re.compile(r"[0-9]{1,3}(,[0-9]{3})+")
_COLUMN_NAMES = re.compile(r"(deal|game|seed)?[ _]?(id|no|number)?")
_FORMS = "7, 0-999, test, test:200, validation, winnable, daily, pysol:1-100 or a file"


def read_deals(variant: Variant, deals: Any) -> Sequence[Deal]:
    """The deals that a text, a path, a number, a position or a list of these stands for."""
    found = list(islice(_expand(variant, deals), MAX_DEALS + 1))
    if not found:
        raise InputError(f"no deals in {quote(deals)}")
    if len(found) > MAX_DEALS:
        raise InputError(f"{quote(deals)} has more than the limit of {MAX_DEALS:,} deals")
    return found


def start_table(variant: Variant, deal: Deal) -> Array:
    """An array of one table, at the start of the deal."""
    return dealt_table(variant, deal) if isinstance(deal, int | str) else deal.copy()


@cache
def named_deals(variant: Variant, name: str) -> tuple[int, ...]:
    stem = f"winnable-{variant.name}" if name == "winnable" else name
    text = files("solitaire_gym.seeds").joinpath(f"{stem}.txt").read_text(encoding="utf-8")
    return tuple(int(line) for line in text.splitlines() if not is_comment(line))


def daily_deal(variant: Variant, day: date | None = None) -> int:
    """The winnable deal of a date, which is today in UTC unless given."""
    day = day or datetime.now(UTC).date()
    winnable = named_deals(variant, "winnable")
    # One fixed shuffle, walked a day at a time, so that no deal returns within 500 days.
    order = sorted(winnable, key=lambda deal: hashlib.sha256(str(deal).encode()).digest())
    return order[day.toordinal() % len(order)]


def _expand(variant: Variant, deals: Any) -> Iterator[Deal]:
    is_list = isinstance(deals, Iterable) and not isinstance(deals, str | bytes | Mapping)
    for item in deals if is_list and getattr(deals, "ndim", 1) != 0 else [deals]:
        if isinstance(item, os.PathLike):
            yield from _from_file(variant, Path(item))
        elif isinstance(item, str):
            yield from _from_argument(variant, item)
        elif isinstance(item, Mapping):
            yield _position(variant, item)
        else:
            yield parse_deal_id(item)


def _from_argument(variant: Variant, text: str) -> Iterator[Deal]:
    words = _words(text)
    if words and all(map(_is_deal_word, words)):
        yield from _from_words(variant, text)
    elif os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111 (these never raise)
        yield from _from_file(variant, Path(text))
    else:
        raise InputError(f"{quote(text)} is neither a set of deals nor a file; write {_FORMS}")


def _words(text: str) -> list[str]:
    text = re.sub(r"[\N{EN DASH}\N{EM DASH}]", "-", " ".join(text.lower().split()))
    return re.findall(r"[^\s,;\"']+", re.sub(r" ?([-:]) ?", r"\1", text))


def _is_deal_word(word: str) -> bool:
    return any(form.fullmatch(word) for form in (_SPAN, _NAMED, _DAILY))


def _from_words(variant: Variant, text: str) -> Iterator[DealId]:
    # As lists of deals, "1,000" is suspect and "100,200,300" is not.
    if _THOUSANDS.fullmatch(bare := text.strip(' \t\n"')) and (",0" in bare or '"' in text):
        raise InputError(
            f"{quote(bare)} is ambiguous: write one number, or put spaces after commas"
        )
    for word in _words(text):
        if span := _SPAN.fullmatch(word):
            prefix = span[1] or ""
            first, last = (_number(end) for end in (span[2], span[3] or span[2]))
            for end in (first, last):
                parse_deal_id(f"{prefix}{end}")
            if last < first:
                raise InputError(f"the range {word} runs backwards")
            if last - first >= MAX_DEALS:
                raise InputError(f"{word} has more than the limit of {MAX_DEALS:,} deals")
            numbers = range(first, last + 1)
            yield from (f"{prefix}{number}" for number in numbers) if prefix else numbers
        elif named := _NAMED.fullmatch(word):
            deals = named_deals(variant, named[1])
            count = _number(named[2]) if named[2] else len(deals)
            yield from deals[: whole_number(f"the count of {named[1]} deals", count, 1, len(deals))]
        elif daily := _DAILY.fullmatch(word):
            yield daily_deal(variant, None if daily[1] is None else _date(daily[1]))
        else:
            raise InputError(f"{quote(word)} is not a deal; write {_FORMS}")


def _number(text: str) -> int:
    digits, _, power = text.removesuffix(".0").replace("_", "").partition("e")
    return int(int(digits) * 10 ** int(power or 0))


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{quote(text)} is not a date like 2026-12-25") from None


def _from_file(variant: Variant, path: Path) -> Iterator[Deal]:
    content = (line for _, line in read_lines(path) if not is_comment(line))
    if any(opens_json(line) for line in islice(content, MAX_TITLE_LINES + 1)):
        for number, value in read_json(path):
            with at_line(path, number):
                yield _position(variant, value) if isinstance(value, dict) else parse_deal_id(value)
        return
    heading = True
    for number, line in read_lines(path):
        line = _COMMENT.split(line)[0]
        words = _words(line)
        with at_line(path, number):
            if heading and words and _is_heading(words):
                # A table's other columns would be read as deals.
                if len(re.findall(r"\w[^,;\t]*", line)) > 1:
                    raise InputError(
                        "a file of deals has one column; if this is a title, start it with #"
                    )
                if len(words) == 2 and _SPAN.fullmatch(words[1]):
                    raise InputError(
                        f"write {words[1]} alone; if this line is a title, start it with #"
                    )
                # Under the header row, a word is a slip and no title.
                heading = not _COLUMN_NAMES.fullmatch(" ".join(words))
                continue
            heading = heading and not words
            yield from _from_words(variant, line)


def _is_heading(words: list[str]) -> bool:
    """Whether a line is a title or a header row, rather than deals with a slip among them."""
    return any(word.isalpha() and len(word) > 1 and not _is_deal_word(word) for word in words) and (
        not words[0][0].isdigit() or all(word.isalpha() for word in words[1:])
    )


def _position(variant: Variant, position: Mapping[str, Any]) -> Array:
    tables = table_from_dict(position)
    other = VARIANTS[tables["variant"][0]]
    if other != variant:
        raise InputError(f"this is a position of {other.name}, not of {variant.name}")
    return tables
