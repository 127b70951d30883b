"""An evaluation summary as one self-contained HTML page. Every name goes in as escaped text."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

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

_HISTOGRAMS = {"cards_home": ("Cards home", 13), "cards_hidden": ("Cards face down", 6)}
"""For a key of an agent's losses, its title and the cards in a bin."""
_BINS = 8


def report_html(summary: Mapping[str, Any], command: str) -> str:
    """The page for a summary from `evaluate`, and for the command that made it."""
    templates = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (printable, percent, percentage, points, endings, binned, labels_of, protocol_words)
    templates.filters |= {each.__name__: each for each in filters}
    agents = summary["agents"]
    losses = {name: agent["losses"] for name, agent in agents.items() if agent["losses"]["end"]}
    histograms = {
        key: shape
        for key, shape in _HISTOGRAMS.items()
        if any(set(each[key]) != {"0"} for each in losses.values())
    }
    return templates.get_template("report.html").render(
        summary,
        command=command,
        conclusion=conclusion(summary),
        has_groups=has_groups(summary),
        labels=labels_of(agents),
        losses=losses,
        histograms=histograms,
    )


def binned(counts: Mapping[str, int], step: int) -> list[int]:
    """The games in each bin of `step` cards. The last bin has no upper end."""
    bins = [0] * _BINS
    for cards, games in counts.items():
        bins[min(int(cards) // step, _BINS - 1)] += games
    return bins
