"""The reference table: every built-in agent on every variant, under the standard protocol.

Each result is kept in the folder as it comes, so that an interrupted run goes on where it stopped.
"""

import json
from pathlib import Path

import typer

import solitaire_gym
from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.common.writing import write_file
from solitaire_gym.envs.engine.variants import VARIANTS, find_variant
from solitaire_gym.evaluation.protocol import FEWEST_DEALS
from solitaire_gym.evaluation.reports.files import markdown_table
from solitaire_gym.evaluation.reports.words import percent

NAMES = [variant.name for variant in VARIANTS]
MORE_DEALS = {(agent, name): 10_000 for agent in ("ppo", "ppo-plain") for name in NAMES} | {
    ("planner", name): 2_000 for name in NAMES
}
SOLVER_NODES = 1_000_000
"""A small limit, so that the row is quick to make, and the same on every machine."""


def cell(agent: str, variant: str, folder: Path, jobs: int) -> str:
    if not AGENTS[agent].plays(find_variant(variant)):
        return "none shipped"
    deals = MORE_DEALS.get((agent, variant), FEWEST_DEALS)
    if not (path := folder / f"{agent}-{variant}-{deals}.json").exists():
        limits = {"max_nodes": SOLVER_NODES} if agent == "solver" else {}
        summary = solitaire_gym.evaluate(
            variant, agent, f"test:{deals}", jobs=jobs, progress=True, **limits
        )
        write_file(path, json.dumps(summary, indent=2))
    return f"{percent(json.loads(path.read_bytes())['agents'][agent]['wins'])} of {deals:,}"


def main(folder: Path, jobs: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = [
        [
            name + ("" if agent.fair else " (sees all cards)"),
            *(cell(name, variant, folder, jobs) for variant in NAMES),
        ]
        for name, agent in AGENTS.items()
    ]
    print(markdown_table(["Agent", *NAMES], rows))


if __name__ == "__main__":
    typer.run(main)
