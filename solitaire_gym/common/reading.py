"""Reading users' files: numbered lines of text, and JSON values.

Every file is opened once and read from front to back, so a pipe serves as well as a file.
"""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from solitaire_gym.common.errors import InputError, quote

PathLike: TypeAlias = str | os.PathLike[str]
Line: TypeAlias = tuple[int, str]
"""A line's number, from 1, and its text with the line break."""

STANDARD_INPUT = "-"
MAX_FILE_BYTES = 4 * 2**30
MAX_TITLE_LINES = 3
MAX_ITEM_CHARACTERS = 2**24
"""The longest line, or JSON value over several lines."""

_JSON_TITLE = re.compile(r'\s*[^\s\d"\[{}][^{}]*')
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_AFTER_VALUE = re.compile(r"[^\S\n]*+,?[^\S\n]*+(\n|\Z)|(?<=})[\s,\ufeff]*+{")
"""Only objects may share a line: `1 234` must not pass for two numbers."""


def name_of(path: PathLike) -> str:
    """What a message calls a file."""
    return "standard input" if os.fspath(path) == STANDARD_INPUT else os.fspath(path)


def read_lines(path: PathLike, max_bytes: int = MAX_FILE_BYTES) -> Iterator[Line]:
    """Stream the lines of a Unicode text file, a pipe, or standard input for `-`.

    Raises:
        InputError: The file cannot be read, is too large, or is not text.
    """
    name, size = name_of(path), 0
    too_large = InputError(f"{name} is larger than the limit of {max_bytes:,} bytes")
    try:
        with _open(path) as raw:
            if os.fstat(raw.fileno()).st_size > max_bytes:
                raise too_large
            # What matters in these files is ASCII, so a comment in another encoding does no harm.
            text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors="replace")
            for number, line in enumerate(iter(lambda: text.readline(MAX_ITEM_CHARACTERS), ""), 1):
                if len(line) == MAX_ITEM_CHARACTERS or "\0" in line:
                    raise InputError(
                        f"{name}, line {number}: too long, or not text; save the file as UTF-8"
                    )
                if (size := size + len(line)) > max_bytes:  # A pipe does not tell its size.
                    raise too_large
                yield number, line.lstrip("\ufeff")  # Files joined end to end keep their marks.
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


def _open(path: PathLike) -> io.BufferedReader:
    if os.fspath(path) == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(os.path.expanduser(path)).open("rb")  # noqa: PTH111 (Path's can raise)


@contextmanager
def at_line(path: PathLike, number: int) -> Iterator[None]:
    """Put the file and line in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name_of(path)}, line {number}: {error}") from None


def opens_json(line: str) -> bool:
    return line.lstrip().startswith(("{", "["))


def is_comment(line: str) -> bool:
    """Whether a line is blank, a comment, or the fence of a Markdown code block."""
    return not line.strip() or line.lstrip().startswith(("#", "//", "```"))


def read_json(path: PathLike) -> Iterator[tuple[int, Any]]:
    """Stream the values of a JSON or JSON Lines file, as `json_values` does."""
    return json_values(path, read_lines(path))


def decode_json(path: PathLike, first: int, text: str) -> list[Any]:
    """The values in a text that starts on line `first` of a file."""
    return [value for _, value in json_values(path, enumerate(io.StringIO(text), first))]


def json_values(path: PathLike, lines: Iterable[Line]) -> Iterator[tuple[int, Any]]:
    """Stream the JSON values in a file's lines, each with the line that it starts on.

    The items of a top-level list count as values. Blank lines, comments and a title are skipped.

    Raises:
        InputError: The text is not JSON, or has a duplicate key. The message names the line.
    """
    pending, first, is_open, titles_left = io.StringIO(), 0, True, MAX_TITLE_LINES
    for number, line in lines:
        if is_comment(line):
            line = "\n"
        elif titles_left and _JSON_TITLE.fullmatch(line):
            line, titles_left = "\n", titles_left - 1
        else:
            # Inside a value, a line breaks only beside a comma, a colon or a bracket.
            if not is_open and line.lstrip()[0] not in ",:]}":
                yield from _values(path, first, pending.getvalue())
                pending, first = io.StringIO(), 0
            first, is_open, titles_left = first or number, line.rstrip()[-1] in ",:[{", 0
        if first and pending.write(line) and pending.tell() > MAX_ITEM_CHARACTERS:
            with at_line(path, first):
                raise InputError("this value is too long; use JSON Lines")
    yield from _values(path, first, pending.getvalue())


def _values(path: PathLike, line: int, text: str) -> Iterator[tuple[int, Any]]:
    """The values in a text that starts on `line`."""
    text, counted, end = text.rstrip(), 0, 0
    while (start := _next_value(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        value, end = _decode(path, line, text, start)
        for item in value if isinstance(value, list) else [value]:
            if item is not value:  # Decoding each item again finds its line.
                start = _next_value(text, start + (start == counted))
                line, counted = line + text.count("\n", counted, start), start
                _, start = _DECODER.raw_decode(text, start)
            yield line, item


def _next_value(text: str, place: int) -> int:
    gap = _BETWEEN_VALUES.match(text, place)
    return gap.end() if gap else place


def _decode(path: PathLike, line: int, text: str, place: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, place)
        if not _AFTER_VALUE.match(text, end):
            raise json.JSONDecodeError("Extra data", text, end)
        return value, end
    except json.JSONDecodeError as error:
        line += text.count("\n", place, error.pos)
        cause = f"not valid JSON ({error.msg})" if text[error.pos :] else "the JSON is cut off"
    except InputError as error:
        cause = str(error)
    except (RecursionError, ValueError):
        cause = "too deeply nested, or a huge number"
    raise InputError(f"{name_of(path)}, line {line}: {cause}")


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"duplicate key {quote(key)}")
        fields[key] = value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_duplicates)
