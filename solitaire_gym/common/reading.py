"""Reading users' files: numbered lines of text, and JSON values.

Every file is opened once and read from front to back, so a pipe serves as well as a file.
"""

import io
import json
import os
import re
import sys
from collections.abc import Generator, Iterable, Iterator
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
_END_OF_LINE = re.compile(r"[^\S\n]*+,?[^\S\n]*+(\n|\Z)")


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
    pending: list[str] = []
    first = size = wanted = titles = 0
    for number, line in lines:
        if is_comment(line):
            line = "\n"
        elif not first and titles < MAX_TITLE_LINES and _JSON_TITLE.fullmatch(line):
            titles += 1
            continue
        if not pending:
            if line == "\n":
                continue
            first = number
        pending.append(line)
        size += len(line)
        if size >= wanted:
            first, rest = yield from _whole_values(path, first, "".join(pending))
            if len(rest) > MAX_ITEM_CHARACTERS:
                raise InputError(
                    f"{name_of(path)}, line {first}: this value is too long; use JSON Lines"
                )
            # An unfinished value is tried again once it has doubled, which keeps the time linear.
            pending, size = [rest] if rest else [], len(rest)
            wanted = min(2 * size, MAX_ITEM_CHARACTERS + 1)
    first, rest = yield from _whole_values(path, first, "".join(pending))
    if rest:
        last = first + rest.rstrip().count("\n")
        raise InputError(f"{name_of(path)}, line {last}: the JSON is cut off")


def _whole_values(path: PathLike, line: int, text: str) -> Generator[tuple[int, Any], None, Line]:
    """Yield the finished values of a text that starts on `line`, and return the rest."""
    counted, place = 0, _next_value(text, 0)

    def line_at(offset: int) -> int:
        nonlocal line, counted
        line, counted = line + text.count("\n", counted, offset), offset
        return line

    while place < len(text):
        try:
            with at_line(path, line_at(place)):
                value, end = _decode(text, place)
        except json.JSONDecodeError as error:
            if not text[error.pos :].strip():
                break
            with at_line(path, line_at(error.pos)):
                raise InputError(f"not valid JSON ({error.msg})") from None
        if isinstance(value, list):
            place += 1
            for item in value:  # Decoding each item again finds its line.
                place = _next_value(text, place)
                yield line_at(place), item
                _, place = _DECODER.raw_decode(text, place)
        else:
            yield line, value
        place = _next_value(text, end)
    return line_at(place), text[place:]


def _next_value(text: str, place: int) -> int:
    gap = _BETWEEN_VALUES.match(text, place)
    return gap.end() if gap else place


def _decode(text: str, place: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, place)
    except (InputError, json.JSONDecodeError):
        raise
    except (RecursionError, ValueError):
        raise InputError("too deeply nested, or a huge number") from None
    # Only objects may share a line: "1 234" must not pass for two numbers.
    if not _END_OF_LINE.match(text, end) and not (
        isinstance(value, dict) and text.startswith("{", _next_value(text, end))
    ):
        raise json.JSONDecodeError("Extra data", text, end)
    return value, end


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"duplicate key {quote(key)}")
        fields[key] = value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_duplicates)
