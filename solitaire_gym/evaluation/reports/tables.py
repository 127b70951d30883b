"""Summaries as tables for the terminal. Names are shown as plain text, never as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from solitaire_gym.common.text import printable
from solitaire_gym.evaluation.reports.words import (
    conclusion,
    endings,
    has_groups,
    labels_of,
    percent,
    percentage,
    points,
    protocol_words,
)


def evaluation_tables(summary: Mapping[str, Any]) -> Group:
    """The tables for a summary from `evaluate`."""
    agents = summary["agents"]
    label = labels_of(agents)
    wins = _table(
        f"{summary['variant']}, {summary['deals']:,} deals",
        ["Agent", "Wins", "Win rate (95% interval)", "Of solver's wins"],
        (
            [
                label[name],
                f"{agent['wins']['count']:,}",
                percent(agent["wins"]),
                percentage(agent["of_solver_wins"]["rate"]) if agent["of_solver_wins"] else "-",
            ]
            for name, agent in agents.items()
        ),
    )
    games = _table(
        "Means for a game, and totals",
        ["Agent", "Score", "Moves", "Seconds", "Illegal actions", "Losses"],
        (
            [
                label[name],
                f"{agent['mean_score']:.1f}",
                f"{agent['mean_moves']:.1f}",
                f"{agent['mean_seconds']:.3f}",
                f"{agent['illegal_actions']:,}",
                endings(agent["losses"]),
            ]
            for name, agent in agents.items()
        ),
    )
    tables, methods = [wins, games], summary["methods"]
    label = labels_of(methods)
    if has_groups(summary):
        rows = (
            [label[name], str(len(each["runs"])), percent(each)] for name, each in methods.items()
        )
        headings = ["Method", "Runs", "Mean win rate (95% interval over runs and deals)"]
        tables.append(_table("Methods", headings, rows))
    if pairs := summary["method_pairs"]:
        tables.append(
            _differences([label[p["first"]], label[p["second"]], points(p)] for p in pairs)
        )
    return Group(Text(f"{conclusion(summary)}\n"), *tables, _protocol(summary))


def solver_tables(summary: Mapping[str, Any]) -> Group:
    """The table for a summary from `solve_deals`."""
    verdicts = _table(
        f"{summary['variant']}, {summary['deals']:,} deals; the solver sees all cards",
        ["Verdict", "Deals", "Share (95% interval)"],
        (
            [verdict, f"{summary[verdict]['count']:,}", percent(summary[verdict])]
            for verdict in ("winnable", "unwinnable", "unknown")
        ),
    )
    effort = (
        f"For a deal: {summary['mean_nodes']:,.0f} nodes and {summary['mean_seconds']:.3f} s "
        f"on average, {summary['max_seconds']:.3f} s at most."
    )
    if moves := summary["mean_winning_moves"]:
        effort += f" A win takes {moves:.1f} moves."
    return Group(verdicts, Text(effort), _protocol(summary))


def sweep_table(summary: Mapping[str, Any]) -> Group:
    """The table for a summary from `sweep`."""
    settings = summary["settings"]
    names = [
        ", ".join(f"{key}={value}" for key, value in row["setting"].items()) or "as given"
        for row in settings
    ]
    means = _table(
        f"Win rates on {printable(summary['deals'])}",
        ["Setting", "Mean (95% interval over seeds and deals)", "Each seed"],
        (
            [
                name,
                percentage(row["rate"]) if row["low"] is None else percent(row),
                ", ".join(f"{run['wins']['count']:,}/{run['wins']['of']:,}" for run in row["runs"]),
            ]
            for name, row in zip(names, settings, strict=True)
        ),
    )
    pairs = [[names[p["first"]], names[p["second"]], points(p)] for p in summary["pairs"]]
    return Group(means, *([_differences(pairs)] if pairs else []), _protocol(summary))


def review_tables(summary: Mapping[str, Any]) -> Group:
    """The tables for a summary from `review`."""
    games = _table(
        "Lost games; the solver sees all cards, and the planner does not",
        [
            "Record",
            "Agent",
            "Deal",
            "The solver's finding",
            "Largest falls in the planner's chance",
        ],
        (
            [
                str(game["number"]),
                game["agent"],
                "-" if game["deal"] is None else str(game["deal"]),
                _finding(game),
                "; ".join(
                    "move {number} ({move}): {from:.0%} to {to:.0%}".format_map(fall)
                    for fall in game["falls"]
                ),
            ]
            for game in summary["games"]
        ),
    )
    totals = (
        Text(f"{printable(name)} {_losing(each)}") for name, each in summary["agents"].items()
    )
    return Group(*([games] if summary["games"] else []), *totals)


def _finding(game: Mapping[str, Any]) -> str:
    if not (move := game.get("spoiled_by")):
        return str(game["finding"])
    return f"{game['finding']}: winnable until move {move['number']} ({move['move']})"


def _losing(agent: Mapping[str, Any]) -> str:
    def listed(key: str) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in agent[key].items())

    words = f"lost {agent['lost']:,} of {agent['games']:,}"
    words += f": {listed('findings')}." if agent["lost"] else "."
    if agent["spoiled_by"]:
        words += (
            f" The spoiling moves: {listed('spoiled_by')}. Their median is move "
            f"{agent['median_move']:.0f}, and {agent['median_stock']:.0f} cards in the stock."
        )
    if agent["largest_fall_at"]:
        words += f" The moves with the largest fall: {listed('largest_fall_at')}."
    return words


def _differences(rows: Iterable[Sequence[str]]) -> Group:
    headings = ["Of", "Against", "Difference (95% interval)"]
    return _table("Paired differences in win rate, in points", headings, rows)


def _protocol(summary: Mapping[str, Any]) -> Text:
    return Text(protocol_words(summary["protocol"]))


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Group:
    table = Table(box=box.SIMPLE_HEAD)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return Group(Text(title, style="bold"), table)
