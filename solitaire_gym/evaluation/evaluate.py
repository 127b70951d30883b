"""Playing several agents on the same deals."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any, cast

from solitaire_gym.agents.loading import names_weights
from solitaire_gym.agents.protocol import Agent, sees_all
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError, whole_number
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.versions import versions
from solitaire_gym.common.writing import atomic_file, check_outputs
from solitaire_gym.envs.data.deal_sets import read_deals
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.evaluation.games import PlayJob
from solitaire_gym.evaluation.statistics import paired_difference, rate
from solitaire_gym.evaluation.totals import Tally

Entrant = PathLike | Agent
SUMMARY_FORMAT = 1


def evaluate(
    variant: str,
    agents: Entrant | Sequence[Entrant] | Mapping[str, Entrant],
    deals: Any,
    *,
    records: PathLike | None = None,
    seconds: float | None = None,
    max_nodes: int | None = None,
    megabytes: int = 512,
    planner_nodes: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play every agent on every deal, and return a summary that is ready for JSON.

    An agent is a name, a run folder, `module:name` or an `Agent`; a mapping gives them labels.
    `seconds`, `max_nodes` and `megabytes` limit the solver on each deal.
    """
    game, limits = find_variant(variant), Limits(seconds, max_nodes, megabytes)
    chosen, seed = read_deals(game, deals), whole_number("seed", seed, 0, 2**63)
    check_outputs([records], inputs=[deals])
    entrants = [
        PlayJob(game, name, _portable(agent, game), limits, planner_nodes, seed)
        for name, agent in _labelled(agents).items()
    ]
    tallies = {job.name: Tally() for job in entrants}
    # Loading each agent now reports a bad one before any has played.
    all_seeing = {job.name: sees_all(job.agent) for job in entrants}
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(jobs, ray))
        file = stack.enter_context(atomic_file(records)) if records else None
        for job in entrants:
            with progress_bar(job.name, progress) as report:
                tally = tallies[job.name]
                for record in workers(job, chosen):
                    tally.add(record)
                    report(len(tally) / len(chosen), tally.status())
                    if file:
                        file.write(f"{json.dumps(record)}\n".encode())

    solver = next((tallies[name].won for name in tallies if all_seeing[name]), None)
    return {
        "format": SUMMARY_FORMAT,
        "variant": game.name,
        "deals": len(chosen),
        "settings": asdict(limits) | {"planner_nodes": planner_nodes, "seed": seed},
        "versions": versions(),
        "agents": {
            name: {
                "sees_all": all_seeing[name],
                **tally.of_games(),
                "of_solver_wins": rate(int(tally.won[solver].sum()), int(solver.sum()))
                if solver is not None and solver.any()
                else None,
            }
            for name, tally in tallies.items()
        },
        "pairs": [
            {"first": later, "second": earlier}
            | dict(paired_difference(tallies[later].won, tallies[earlier].won))
            for earlier, later in combinations(tallies, 2)
        ],
    }


def _labelled(agents: Entrant | Sequence[Entrant] | Mapping[str, Entrant]) -> dict[str, Entrant]:
    if isinstance(agents, Mapping):
        labelled = {str(name): agent for name, agent in agents.items()}
    else:
        labelled = {}
        is_list = isinstance(agents, Sequence) and not isinstance(agents, str)
        for agent in cast(Sequence[Entrant], agents if is_list else [agents]):
            name = str(agent) if isinstance(agent, str | os.PathLike) else type(agent).__name__
            if name in labelled:
                raise InputError(f"the agent {name} is given twice")
            labelled[name] = agent
    if not labelled:
        raise InputError("give at least one agent")
    return labelled


def _portable(agent: Entrant, variant: Variant) -> Any:
    if isinstance(agent, str | Path) and names_weights(agent):
        return Weights.load(agent).require(variant)
    return agent
