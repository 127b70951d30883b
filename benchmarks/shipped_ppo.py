"""The win rates of shipped weights, by the name of their config, on all test deals."""

import typer

import solitaire_gym
from solitaire_gym.agents.weights import Weights
from solitaire_gym.evaluation.reports.words import percent


def main(names: list[str], deals: str = "test", jobs: int = 1) -> None:
    for name in names:
        weights = Weights.find(f"shipped:{name}")
        summary = solitaire_gym.evaluate(
            weights.variant.name, {name: weights.source}, deals, jobs=jobs
        )
        wins = summary["agents"][name]["wins"]
        print(f"{name}: {percent(wins)} of {wins['of']:,}; {weights.figures}", flush=True)


if __name__ == "__main__":
    typer.run(main)
