"""The picture of a run's learning curve."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from solitaire_gym.common.writing import atomic_file


def draw_curve(history: Sequence[Mapping[str, float]], title: str, path: Path) -> None:
    """Write a PNG of the win rates in training and in validation, against steps."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for key, label, style in (
        ("win_rate", "training games", "-"),
        ("validation_win_rate", "validation deals", "o-"),
    ):
        rows = [row for row in history if key in row]
        axes.plot([row["steps"] for row in rows], [row[key] for row in rows], style, label=label)
    axes.set(title=title, xlabel="steps", ylabel="games won", ylim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    with atomic_file(path) as file:
        figure.savefig(file, format="png", dpi=110)
