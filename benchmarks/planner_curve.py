"""The planner's four-suit win rate against its thinking time."""

import json
from pathlib import Path
from typing import Any

import typer
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

import solitaire_gym
from solitaire_gym.common.outputs import check_outputs
from solitaire_gym.common.writing import write_file
from solitaire_gym.evaluation.reports.words import percent
from solitaire_gym.training.runs.curve import PICTURE, save_picture

HUMAN = 0.487
RUNS = [(100, 1000), (1000, 2000), (None, 2000)]
"""The nodes, or None for the default, and the number of test deals."""


def main(folder: Path, picture: Path, jobs: int = 1, force: bool = False) -> None:
    """Summaries are kept in FOLDER, so a second start goes on where the first stopped."""
    folder.mkdir(exist_ok=True)
    check_outputs([(picture, PICTURE)], folder.iterdir(), force)
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()
    for nodes, deals in RUNS:
        result = _measured(folder, nodes, deals, jobs)
        wins, seconds = result["wins"], result["mean_seconds"]
        label = f"{nodes:,} nodes" if nodes else "default"
        print(f"{label}: {percent(wins)} of {deals:,}, {seconds:.3f} s a game", flush=True)
        spread = [[wins["rate"] - wins["low"]], [wins["high"] - wins["rate"]]]
        axes.errorbar(seconds, wins["rate"], spread, fmt="o", color="C0", capsize=3)
        axes.annotate(label, (seconds, wins["rate"]), (7, -3), textcoords="offset points", size=8)
    axes.axhline(HUMAN, color="C3", linestyle="--")
    axes.text(0.02, HUMAN, "a strong human", va="bottom", transform=axes.get_yaxis_transform())
    axes.set(xscale="log", xlabel="seconds a game", ylabel="four-suit games won")
    axes.margins(x=0.2, y=0.1)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.grid(alpha=0.3)
    save_picture(figure, picture)


def _measured(folder: Path, nodes: int | None, deals: int, jobs: int) -> Any:
    path = folder / f"planner-{nodes or 'default'}.json"
    if not path.exists():
        summary = solitaire_gym.evaluate(
            "spider4", "planner", f"test:{deals}", planner_nodes=nodes, jobs=jobs
        )
        write_file(path, json.dumps(summary))
    return json.loads(path.read_text())["agents"]["planner"]


if __name__ == "__main__":
    typer.run(main)
