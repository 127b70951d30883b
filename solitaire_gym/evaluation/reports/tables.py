"""Summaries as tables for the terminal. Names are shown as plain text, never as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from solitaire_gym.common.text import printable


def percent(share: Mapping[str, Any]) -> str:
    """A share with its interval."""
    rate, low, high = (percentage(share[key]) for key in ("rate", "low", "high"))
    return f"{rate} ({low} to {high})"


def percentage(share: float) -> str:
    """With enough decimals that nearly all or none never reads as all or none."""
    margin = min(share, 1 - share)
    decimals = 1 + sum(1e-9 < margin < limit for limit in (6e-4, 6e-5, 6e-6))
    return f"{share:.{decimals}%}"


def points(pair: Mapping[str, Any]) -> str:
    """A difference of two shares with its interval, in percentage points."""
    difference, low, high = (100 * pair[key] for key in ("difference", "low", "high"))
    return f"{difference:+.1f} ({low:+.1f} to {high:+.1f})"


def endings(losses: Mapping[str, Any]) -> str:
    """How an agent's lost games ended."""
    return ", ".join(f"{count:,} {end}" for end, count in losses["end"].items()) or "-"


def labels_of(agents: Mapping[str, Any]) -> dict[str, str]:
    """What to show for each agent's name, with a mark on those that are not fair."""
    return {
        name: printable(name) + (" (sees all cards)" if agent["sees_all"] else "")
        for name, agent in agents.items()
    }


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
    pairs = _table(
        "Paired differences in win rate, in points",
        ["Agent", "Against", "Difference (95% interval)"],
        (
            [
                label[pair["first"]],
                label[pair["second"]],
                points(pair),
            ]
            for pair in summary["pairs"]
        ),
    )
    return Group(wins, games, *([pairs] if summary["pairs"] else []))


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
    return Group(verdicts, Text(effort))


def sweep_table(summary: Mapping[str, Any]) -> Group:
    """The table for a summary from `sweep`."""
    return _table(
        f"Win rates on {printable(summary['deals'])}",
        ["Setting", "Mean (95% interval)", "Each seed"],
        (
            [
                ", ".join(f"{key}={value}" for key, value in row["setting"].items()) or "as given",
                percentage(row["rate"]) if row["low"] is None else percent(row),
                ", ".join(f"{run['wins']['count']:,}/{run['wins']['of']:,}" for run in row["runs"]),
            ]
            for row in summary["settings"]
        ),
    )


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Group:
    table = Table(box=box.SIMPLE_HEAD)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return Group(Text(title, style="bold"), table)
