"""The reference table: every built-in agent on every variant, under the standard protocol.

Each result is kept in the folder as it comes, so that an interrupted run goes on where it stopped.
"""

import json
from pathlib import Path

import typer

import solitaire_gym
from solitaire_gym.agents.registry import AGENTS, BuiltIn
from solitaire_gym.common.writing import write_file
from solitaire_gym.envs.engine.variants import VARIANTS, Variant
from solitaire_gym.evaluation.protocol import FEWEST_DEALS
from solitaire_gym.evaluation.reports.files import markdown_table
from solitaire_gym.evaluation.reports.words import percent


def cell(agent: BuiltIn, variant: Variant, folder: Path, deals: int, jobs: int) -> str:
    if not agent.plays(variant):
        return "none shipped"
    if not (path := folder / f"{agent.name}-{variant.name}-{deals}.json").exists():
        summary = solitaire_gym.evaluate(
            variant.name, agent.name, f"test:{deals}", jobs=jobs, progress=True
        )
        write_file(path, json.dumps(summary, indent=2))
    return percent(json.loads(path.read_bytes())["agents"][agent.name]["wins"])


def main(folder: Path, deals: int = FEWEST_DEALS, jobs: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = [
        [
            agent.name + ("" if agent.fair else " (sees all cards)"),
            *(cell(agent, variant, folder, deals, jobs) for variant in VARIANTS),
        ]
        for agent in AGENTS.values()
    ]
    print(markdown_table(["Agent", *(variant.name for variant in VARIANTS)], rows))


if __name__ == "__main__":
    typer.run(main)
