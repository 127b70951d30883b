"""Reading users' files: numbered lines of text, and JSON values."""

import codecs
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from solitaire_gym.common.errors import InputError, quote

PathLike: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 4 * 2**30
MAX_TITLE_LINES = 3
MAX_ITEM_CHARACTERS = 2**24
"""The longest line, or JSON value over several lines."""


def read_lines(path: PathLike, max_bytes: int = MAX_FILE_BYTES) -> Iterator[tuple[int, str]]:
    """Stream the numbered lines of a UTF-8 or UTF-16 file."""
    path = Path(path).expanduser()
    try:
        with path.open("rb") as raw:
            if path.stat().st_size > max_bytes:
                raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes")
            wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            # What matters in these files is ASCII, so a comment in another encoding does no harm.
            text = io.TextIOWrapper(raw, "utf-16" if wide else "utf-8-sig", errors="replace")
            for number, line in enumerate(iter(lambda: text.readline(MAX_ITEM_CHARACTERS), ""), 1):
                if len(line) == MAX_ITEM_CHARACTERS or "\0" in line:
                    raise InputError(
                        f"{path}, line {number}: too long, or not text; save the file as UTF-8"
                    )
                yield number, line
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def at_line(path: PathLike, number: int) -> Iterator[None]:
    """Put the file and line in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None


def read_json(path: PathLike) -> Iterator[tuple[int, Any]]:
    """Stream the values of a JSON or JSON Lines file, each with the line that it starts on.

    The items of a top-level list count as values. Blank lines, comments and a title are skipped.
    """
    pending: list[str] = []
    first = depth = size = titles = 0
    for number, line in read_lines(path):
        if is_comment(line):
            pending += ["\n"] if pending else []
            continue
        if (
            not first
            and titles < MAX_TITLE_LINES
            and not set(line) & set('{["')
            and not line.lstrip()[0].isdigit()
        ):
            titles += 1
            continue
        first = first if pending else number
        pending.append(line)
        size += len(line)
        if size > MAX_ITEM_CHARACTERS:
            raise InputError(f"{path}, line {first}: this value is too long; use JSON Lines")
        # Counting brackets only says when a parse is worth trying; the parser has the last word.
        depth += line.count("{") + line.count("[") - line.count("}") - line.count("]")
        if depth <= 0 or len(pending) == 1:
            try:
                values = decode_json(path, first, "".join(pending))
            except _UnfinishedError:
                continue
            yield from ((first, value) for value in values)
            pending, depth, size = [], 0, 0
    if pending:
        yield from ((first, value) for value in decode_json(path, first, "".join(pending)))


def opens_json(line: str) -> bool:
    return line.lstrip().startswith(("{", "["))


def is_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(("#", "//"))


class _UnfinishedError(InputError):
    """The text ended inside a JSON value."""


def decode_json(path: PathLike, first: int, text: str) -> list[Any]:
    """The values in a text that starts on line `first` of a file."""
    text = text.rstrip()
    try:
        with at_line(path, first):
            value = json.loads(text, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        place = f"{path}, line {first + error.lineno - 1}"
        if error.pos >= len(text):
            raise _UnfinishedError(f"{place}: the JSON is cut off") from None
        raise InputError(f"{place}: not valid JSON ({error.msg})") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path}, line {first}: too deeply nested, or a huge number") from None
    return value if isinstance(value, list) else [value]


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"duplicate key {quote(key)}")
        fields[key] = value
    return fields
