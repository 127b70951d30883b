"""How the files that `evaluate`, `solve` and `review` write are known again."""

import json
import re
from pathlib import Path

from solitaire_gym.common.outputs import Kind
from solitaire_gym.common.reading import read_lines


def text_kind(name: str, pattern: str) -> Kind:
    """The files whose whole text matches."""
    return Kind(name, lambda path: re.fullmatch(pattern, _text_of(path)))


def _summary_kind(command: str, *keys: str) -> Kind:
    own = {"format", "versions", *keys}
    return Kind(f"a summary from {command}", lambda path: own <= json.loads(_text_of(path)).keys())


def _holds_only_records(path: Path) -> bool:
    """Every line counts, since games of one's own may have been added at the end.

    Games that were kept for resuming, which have `settings`, may have been dear.
    """
    own = {"tableau", "moves", "agent", "cards_home", "cards_hidden"}
    records = (json.loads(line) for _, line in read_lines(path))
    return all(own <= record.keys() and "settings" not in record for record in records)


def _text_of(path: Path) -> str:
    return "".join(line for _, line in read_lines(path, max_bytes=2**28))


RECORDS = Kind("records from evaluate that cannot be resumed", _holds_only_records)
JOURNAL = Kind("a journal", lambda _: True)
"""The journal itself refuses to replace any file, or to add to one that is not its own."""
EVALUATE_SUMMARY = _summary_kind("evaluate", "agents", "pairs")
SOLVE_SUMMARY = _summary_kind("solve", "winnable", "unwinnable")
REVIEW_SUMMARY = _summary_kind("review", "agents", "games")
REPORT = text_kind(
    "a report from evaluate",
    r"(?s)<!doctype html>.*>How this was made</h2>.*solitaire-gym.*",
)
