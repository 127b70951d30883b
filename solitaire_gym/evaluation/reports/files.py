"""An evaluation's win rates and differences as CSV or Markdown, in which a name stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.outputs import Kind
from solitaire_gym.common.text import printable
from solitaire_gym.evaluation.kinds import text_kind
from solitaire_gym.evaluation.reports.words import (
    conclusion,
    has_groups,
    labels_of,
    percent,
    points,
    protocol_words,
)

_COLUMNS = (
    *("kind", "name", "against", "variant", "deals", "runs", "value", "low", "high"),
    *("sees_all", "protocol", "follows_protocol", "package_version"),
)
_FORMULA = re.compile(r"\s*[=+\-@]")
"""How a cell begins that a spreadsheet would run."""
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]|^[-+](?= )|[.)](?<=^\d.)(?= )")
_CSV = text_kind(
    "a table from evaluate",
    ",".join(f'"{column}"' for column in _COLUMNS) + r'\n("(agent|method|difference)",.*\n)+',
)
_MARKDOWN = text_kind(
    "a table from evaluate", r".* wins .*\n(\n|\| .*\n)+.* Run with solitaire-gym \S+\n"
)


def writer_for(path: Path) -> tuple[Callable[[Mapping[str, Any]], str], Kind]:
    """What makes such a file's text, and its kind. Raises `InputError` for another ending."""
    if path.suffix.lower() == ".csv":
        return as_csv, _CSV
    if path.suffix.lower() in (".md", ".markdown"):
        return as_markdown, _MARKDOWN
    raise InputError(f"{path} must end in .csv or .md, to say which kind of table to write")


def as_csv(summary: Mapping[str, Any]) -> str:
    """A row for each agent, method and difference. Rates and differences are shares of 1."""
    protocol, text = summary["protocol"], io.StringIO()
    shared = {key: summary[key] for key in ("variant", "deals")} | {
        "protocol": f"{protocol['name']} {protocol['version']}",
        "follows_protocol": protocol["followed"],
        "package_version": protocol["package_version"],
    }
    # Quoted, a name stays in its cell even where a semicolon separates cells too.
    writer = csv.DictWriter(text, _COLUMNS, extrasaction="ignore", quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for row in _rows(summary):
        names = {key: printable(row[key]) for key in ("name", "against") if key in row}
        inert = {key: f"'{name}" if _FORMULA.match(name) else name for key, name in names.items()}
        writer.writerow(shared | row | inert)
    return text.getvalue()


def _rows(summary: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    methods = summary["methods"]
    for name, agent in summary["agents"].items():
        own = {"kind": "agent", "name": name, "runs": 1, "value": agent["wins"]["rate"]}
        yield agent["wins"] | own | {"sees_all": agent["sees_all"]}
    for name, method in methods.items():
        if method["runs"] != [name]:
            own = {"kind": "method", "name": name, "runs": len(method["runs"])}
            yield method | own | {"value": method["rate"]}
    for pair in summary["method_pairs"]:
        own = {"kind": "difference", "name": pair["first"], "against": pair["second"]}
        sees_all = any(methods[pair[side]]["sees_all"] for side in ("first", "second"))
        yield pair | own | {"value": pair["difference"], "sees_all": sees_all}


def as_markdown(summary: Mapping[str, Any]) -> str:
    """The conclusion, the tables and the protocol."""
    agents, methods = summary["agents"], summary["methods"]
    label = labels_of(agents)
    rows = [
        [label[name], f"{a['wins']['count']:,}", percent(a["wins"])] for name, a in agents.items()
    ]
    parts = [
        _plain(conclusion(summary)),
        markdown_table(["Agent", "Wins", "Win rate (95% interval)"], rows),
    ]
    label = labels_of(methods)
    if has_groups(summary):
        rows = [[label[name], str(len(m["runs"])), percent(m)] for name, m in methods.items()]
        parts.append(markdown_table(["Method", "Runs", "Mean win rate (95% interval)"], rows))
    if rows := [
        [label[p["first"]], label[p["second"]], points(p)] for p in summary["method_pairs"]
    ]:
        parts.append(markdown_table(["Of", "Against", "Difference in points (95% interval)"], rows))
    return "\n\n".join([*parts, _plain(protocol_words(summary["protocol"]))]) + "\n"


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [headings, ["---"] * len(headings), *([*map(_plain, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
