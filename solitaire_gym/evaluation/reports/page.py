"""An evaluation summary as one self-contained HTML page. Every name goes in as escaped text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from solitaire_gym.evaluation.reports.tables import percent, percentage, points

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1f26; max-width: 62rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { margin: 2rem 0 0 } p { color: #57606a; margin: .3rem 0 .7rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .35rem .6rem; border-bottom: 1px solid #d8dee4;
         font-variant-numeric: tabular-nums; white-space: nowrap }
th { font-weight: 600; white-space: normal; vertical-align: bottom }
td:first-child { white-space: normal; overflow-wrap: anywhere; min-width: 6rem }
pre { background: #f3f5f7; padding: .7rem; white-space: pre-wrap; overflow-wrap: anywhere }
svg { display: block } svg text { font-size: 10px; fill: #57606a; text-anchor: middle }
.track { fill: #eef1f4 } .bar { fill: #2e9468 } .all .bar { fill: #d99a2b } line { stroke: #1c1f26 }
"""
_HISTOGRAMS = {"cards_home": ("Cards home", 13, 8), "cards_hidden": ("Cards face down", 6, 8)}


class _Markup(str):
    """HTML that this module built. Anything else is escaped on its way into a table."""


def report_html(summary: Mapping[str, Any], command: str) -> str:
    title = escape(f"{summary['variant']}: {summary['deals']:,} deals")
    agents = summary["agents"]
    labels = {n: n + (" (sees all cards)" if a["sees_all"] else "") for n, a in agents.items()}
    sections = [
        _win_rates("Fair agents", "They see only what a player sees.", agents, False),
        _win_rates("All-seeing agents", "They also see the hidden cards.", agents, True),
        _pairs(summary["pairs"], labels),
        _losses(agents, labels),
        f"<h2>How this was made</h2><pre>{escape(command)}</pre>",
        _listing(summary["settings"]),
        _listing(summary["versions"]),
    ]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>{''.join(sections)}</html>"
    )


def _listing(values: Mapping[str, Any]) -> str:
    text = ", ".join(f"{key} {value}" for key, value in values.items() if value is not None)
    return f"<p>{escape(text)}</p>"


def _win_rates(title: str, note: str, agents: Mapping[str, Any], sees_all: bool) -> str:
    rows = [
        [
            name,
            f"{agent['wins']['count']:,}",
            percent(agent["wins"]),
            _interval([agent["wins"][key] for key in ("rate", "low", "high")], 0, sees_all),
            percentage(agent["of_solver_wins"]["rate"]) if agent["of_solver_wins"] else "-",
            f"{agent['mean_score']:.1f}",
            f"{agent['mean_moves']:.0f}",
            f"{agent['mean_seconds']:.3f}",
        ]
        for name, agent in agents.items()
        if agent["sees_all"] == sees_all
    ]
    headings = ["Agent", "Wins", "Win rate (95% Wilson interval)", "0 to 100%", "Of solver's wins"]
    return _section(title, note, [*headings, "Mean score", "Mean moves", "Seconds a game"], rows)


def _pairs(pairs: Sequence[Mapping[str, Any]], labels: Mapping[str, str]) -> str:
    rows = [
        [
            f"{labels[pair['first']]} against {labels[pair['second']]}",
            points(pair),
            _interval([(pair[key] + 1) / 2 for key in ("difference", "low", "high")], 0.5, False),
            f"{pair['only_first']:,}",
            f"{pair['only_second']:,}",
        ]
        for pair in pairs
    ]
    headings = [
        "Agents",
        "Points (95% interval)",
        "-100 to +100",
        "Only first won",
        "Only second won",
    ]
    return _section("Paired comparisons", "Both played the same deals.", headings, rows)


def _losses(agents: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    losses = {name: agent["losses"] for name, agent in agents.items() if agent["losses"]["end"]}
    shown = [key for key in _HISTOGRAMS if any(set(each[key]) != {"0"} for each in losses.values())]
    rows = [
        [
            labels[name],
            ", ".join(f"{count:,} {end}" for end, count in each["end"].items()),
            *(_histogram(each[key], *_HISTOGRAMS[key][1:]) for key in shown),
        ]
        for name, each in losses.items()
    ]
    headings = ["Agent", "How they ended", *(_HISTOGRAMS[key][0] for key in shown)]
    return _section("How far lost games got", "Counts of games, at their end.", headings, rows)


def _interval(shares: Sequence[float], origin: float, sees_all: bool) -> _Markup:
    """A bar from `origin` to the first share, with whiskers at the other two."""
    width, kind = 180, "all" if sees_all else "fair"
    value, low, high, origin = (round(width * x, 1) for x in (*shares, origin))
    left, length = min(origin, value), abs(value - origin)
    return _Markup(
        f'<svg width="{width}" height="18" class="{kind}" aria-hidden="true">'
        f'<rect class="track" width="{width}" height="18"/>'
        f'<rect class="bar" x="{left}" width="{length:.1f}" height="18"/>'
        f'<line x1="{low}" x2="{high}" y1="9" y2="9"/>'
        + "".join(f'<line x1="{x}" x2="{x}" y1="4" y2="14"/>' for x in (low, high))
        + "</svg>"
    )


def _histogram(counts: Mapping[str, int], step: int, bins: int) -> _Markup:
    binned: Counter[int] = Counter()
    for value, count in counts.items():
        binned[min(int(value) // step, bins - 1)] += count
    shapes = []
    for place in range(bins):
        x, height = 30 * place, round(40 * binned[place] / max(binned.values()))
        shapes.append(
            f'<rect class="bar" x="{x + 2}" y="{52 - height}" width="26" height="{height}"/>'
            f'<text x="{x + 15}" y="{50 - height}">{binned[place] or ""}</text>'
            f'<text x="{x + 15}" y="64">{place * step}+</text>'
        )
    return _Markup(f'<svg width="{30 * bins}" height="66">{"".join(shapes)}</svg>')


def _section(title: str, note: str, headings: Iterable[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        safe = (cell if isinstance(cell, _Markup) else escape(cell) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in safe)}</tr>"

    table = line("th", headings) + "".join(line("td", row) for row in rows)
    return f"<h2>{title}</h2><p>{note}</p><table>{table}</table>" if rows else ""
