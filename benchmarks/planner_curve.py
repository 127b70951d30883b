"""The planner's win rate against its thinking time, from a tenth of its budget to ten times it."""

import json
from pathlib import Path

import typer
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

import solitaire_gym
from solitaire_gym.agents.planner.version1.agent import DEFAULT_NODES
from solitaire_gym.common.writing import write_file

GAMES = ("spider1", "spider2", "spider4", "maria")
HUMAN_ON_FOUR_SUITS = 0.487


def main(
    folder: Path, picture: Path, deals: int = 1000, costly_deals: int = 200, jobs: int = 1
) -> None:
    """Summaries are kept in FOLDER, so a second start goes on where the first stopped."""
    folder.mkdir(exist_ok=True)
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    for game, axes in zip(GAMES, figure.subplots(2, 2).flat, strict=True):
        default = DEFAULT_NODES[game]
        for nodes in (default // 10, default, 10 * default):
            path = folder / f"{game}-{nodes}.json"
            if not path.exists():
                chosen = f"test:{costly_deals if nodes > default else deals}"
                summary = solitaire_gym.evaluate(
                    game, "planner", chosen, planner_nodes=nodes, jobs=jobs
                )
                write_file(path, json.dumps(summary))
            result = json.loads(path.read_text())["agents"]["planner"]
            wins, seconds = result["wins"], result["mean_seconds"]
            print(
                f"{game}, {nodes:,} nodes: {wins['count']} of {wins['of']}, {seconds:.3f} s a game"
            )
            spread = [[wins["rate"] - wins["low"]], [wins["high"] - wins["rate"]]]
            axes.errorbar(seconds, wins["rate"], spread, fmt="o", color="C0", capsize=3)
            axes.annotate(
                f" {nodes:,}", (seconds, wins["rate"]), (4, 4), textcoords="offset points", size=8
            )
        if game == "spider4":
            axes.axhline(HUMAN_ON_FOUR_SUITS, color="C3", linestyle="--")
            where = axes.get_yaxis_transform()
            axes.text(0.03, HUMAN_ON_FOUR_SUITS, "a strong human", va="bottom", transform=where)
        axes.set(title=game, xscale="log", xlabel="seconds a game", ylabel="games won")
        axes.margins(x=0.3, y=0.15)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))  # Whole percents.
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(alpha=0.3)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    typer.run(main)
