"""Pictures of learning curves: of one run, and of all the runs of a sweep."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, product
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter
from PIL import Image

from solitaire_gym.common.outputs import Kind
from solitaire_gym.common.writing import atomic_file
from solitaire_gym.envs.engine.table import Array

History: TypeAlias = Sequence[Mapping[str, float]]

_MEASURES = {"win_rate": "training games", "validation_win_rate": "validation deals"}
_LOOKS: list[tuple[Any, str]] = list(
    product(("-", "--", ":", "-."), (f"C{number}" for number in range(10)))
)
_SOFTWARE = "solitaire-gym"


def _is_picture(path: Path) -> bool:
    with Image.open(path) as image:
        return bool(image.info["Software"] == _SOFTWARE)


PICTURE = Kind("a picture from solitaire-gym", _is_picture)


def draw_curve(history: History, title: str, path: Path) -> None:
    """Write a PNG of the win rates in training and in validation, against steps."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (key, label), style in zip(_MEASURES.items(), ("-", "o-"), strict=True):
        axes.plot(*_curve(history, key), style, label=label)
    _label(axes, title)
    axes.legend()
    save_picture(figure, path)


def draw_curves(settings: Sequence[tuple[str, Sequence[History]]], path: Path) -> None:
    """Write a PNG with each setting's mean curves, in bands from its worst seed to its best."""
    named = settings[: len(_LOOKS)]  # Later ones look like earlier ones.
    figure = Figure(figsize=(10, 4.4 + 0.22 * len(named)), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 2), _MEASURES.items(), strict=True):
        for (_, runs), (style, colour) in zip(settings, cycle(_LOOKS)):
            steps, rates = band(runs, key)
            if len(steps):
                dot = "o" if len(steps) < 20 else ""
                axes.plot(steps, rates.mean(axis=0), linestyle=style, color=colour, marker=dot)
                axes.fill_between(steps, rates.min(0), rates.max(0), color=colour, alpha=0.2)
        _label(axes, title)
    figure.suptitle("The mean over seeds, in a band from the worst seed to the best")
    lines = [Line2D([], [], linestyle=style, color=colour) for style, colour in _LOOKS]
    legend = figure.legend(lines[: len(named)], [n for n, _ in named], loc="outside lower left")
    for text in legend.get_texts():
        text.set_parse_math(False)
    save_picture(figure, path)


def band(runs: Sequence[History], key: str) -> tuple[Array, Array]:
    """The steps that all the runs span, and a row for each run with its measure at those steps."""
    curves = [curve for run in runs if (curve := _curve(run, key))[0]]
    steps = np.unique([step for own, _ in curves for step in own])
    for own, _ in curves:
        steps = steps[(own[0] <= steps) & (steps <= own[-1])]
    return steps, np.array([np.interp(steps, *curve) for curve in curves])


def read_history(path: Path) -> History:
    """The rows of a `progress.csv`; none if it is missing or damaged."""
    with suppress(OSError, ValueError, TypeError, csv.Error), path.open(newline="") as file:
        return [{k: float(v) for k, v in row.items() if v} for row in csv.DictReader(file)]
    return []


def save_picture(figure: Figure, path: Path) -> None:
    """Write a PNG of the kind `PICTURE`."""
    with atomic_file(path) as file:
        figure.savefig(file, format="png", dpi=110, metadata={"Software": _SOFTWARE})


def _curve(history: History, key: str) -> tuple[list[float], list[float]]:
    rows = [row for row in history if key in row and "steps" in row]
    return [row["steps"] for row in rows], [row[key] for row in rows]


def _label(axes: Axes, title: str) -> None:
    axes.set(title=title, xlabel="steps", ylabel="games won", ylim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
