"""Summaries as tables for the terminal. Names are shown as plain text, never as markup."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from solitaire_gym.common.text import printable
from solitaire_gym.envs.formats.records import ENDINGS
from solitaire_gym.evaluation.reports.words import (
    conclusion,
    endings,
    has_groups,
    labels_of,
    percent,
    percentage,
    points,
    protocol_verdict,
    setting_name,
)

_CAUSES = {"move": "by a move", "cards": "by the cards' luck", "neither": "too small to tell"}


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
                f"{agent['illegal_actions']:,}" + " refused" * ("refusals" in agent),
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
    return Group(*tables, _protocol(summary), Text(conclusion(summary), style="bold"))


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
    return Group(verdicts, _protocol(summary), Text(effort))


def sweep_table(summary: Mapping[str, Any]) -> Group:
    """The table for a summary from `sweep`."""
    settings = summary["settings"]
    names = [setting_name(row["setting"]) for row in settings]
    less = ", less the deals that chose the weights" * summary["held_out"]
    means = _table(
        f"Win rates on {printable(summary['deals'])}{less}",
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
            "It ended as",
            "The solver's finding",
            "Largest falls in the planner's chance",
        ],
        (
            [
                str(game["number"]),
                game["agent"],
                "-" if game["deal"] is None else str(game["deal"]),
                ENDINGS[game["end"]],
                _finding(game),
                "; ".join(map(_fall, game["falls"])),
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


def _fall(fall: Mapping[str, Any]) -> str:
    words = "move {number} ({move}): {from:.0%} to {to:.0%}".format_map(fall)
    if not fall["luck"]:
        return words
    return f"{words} (the move {-100 * fall['cost']:+.0f}, its cards {100 * fall['luck']:+.0f})"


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
    if agent["largest_fall_by"]:
        causes = (f"{count:,} {_CAUSES[by]}" for by, count in agent["largest_fall_by"].items())
        words += f" The largest falls: {', '.join(causes)}."
    return words


def _differences(rows: Iterable[Sequence[str]]) -> Group:
    headings = ["Of", "Against", "Difference (95% interval)"]
    return _table("Paired differences in win rate, in points", headings, rows)


def _protocol(summary: Mapping[str, Any]) -> Text:
    protocol = summary["protocol"]
    release = f"Run with solitaire-gym {protocol['package_version']}."
    return Text(f"{release} {protocol_verdict(protocol)}\n", style="dim")


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Group:
    cells = [[printable(cell) for cell in row] for row in rows]
    return Group(Text(title, style="bold"), _Fitted(headings, cells))


@dataclass(frozen=True)
class _Fitted:
    """A table that breaks no word. Where that cannot fit, each row becomes a paragraph."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        columns = list(zip(self.headings, *self.rows, strict=True))
        widths = [max(map(cell_len, column)) for column in columns]
        least = [max(map(cell_len, " ".join(column).split())) for column in columns]
        room = options.max_width - 3 * len(columns) - 1
        if sum(least) > room:
            for first, *rest in self.rows:
                named = zip(self.headings[1:], rest, strict=True)
                yield Text(first)
                yield Padding.indent(Text("\n".join(f"{name}: {cell}" for name, cell in named)), 2)
            yield Text()
            return
        while sum(widths) > room:
            widths[max(range(len(widths)), key=lambda n: widths[n] - least[n])] -= 1
        table = Table(box=box.SIMPLE_HEAD)
        for heading, width in zip(self.headings, widths, strict=True):
            table.add_column(heading, width=width)
        for row in self.rows:
            table.add_row(*map(Text, row))
        yield table
