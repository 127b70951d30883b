"""PPO from nothing beside PPO after imitation, each with the same time on one core."""

from pathlib import Path

import typer

import solitaire_gym
from solitaire_gym.evaluation.reports.words import percent

SHARES = {"from nothing": 0.0, "after imitation": 0.25}


def main(variant: str, folder: Path, minutes: float = 2, deals: str = "test:2000") -> None:
    config = "ppo-spider4" if variant.startswith("spider") else "ppo-maria"
    for name, share in SHARES.items():
        overrides = {
            "variant": variant,
            "steps": None,
            "minutes": minutes,
            "imitation.share": share,
        }
        out = folder / f"{variant}-{share}"
        run = solitaire_gym.train(config, out, overrides=overrides, resume=True, progress=False)
        wins = solitaire_gym.evaluate(variant, {name: run}, deals)["agents"][name]["wins"]
        print(f"{variant}, {name}: {percent(wins)} of {wins['of']:,}", flush=True)


if __name__ == "__main__":
    typer.run(main)
