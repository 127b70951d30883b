"""Playing several agents on the same deals."""

import json
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np

from solitaire_gym.agents.loading import row_for
from solitaire_gym.agents.registry import built_in
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError, truth, whole_number
from solitaire_gym.common.outputs import Kind, check_outputs
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.text import printable
from solitaire_gym.common.versions import versions
from solitaire_gym.common.writing import atomic_file
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_identity import each_once
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.evaluation.entrants import Agents, Entrants, entrants_of
from solitaire_gym.evaluation.jobs import PlayJob
from solitaire_gym.evaluation.kinds import JOURNAL, RECORDS
from solitaire_gym.evaluation.protocol import protocol_of
from solitaire_gym.evaluation.resuming import kept_games
from solitaire_gym.evaluation.runs import distinct_runs, run_of
from solitaire_gym.evaluation.statistics import (
    method_difference,
    method_rate,
    paired_difference,
    rate,
)
from solitaire_gym.evaluation.totals import Totals

SUMMARY_FORMAT = 1


def evaluate(
    variant: str,
    agents: Agents,
    deals: Any,
    *,
    records: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    seconds: float | None = None,
    max_nodes: int | None = None,
    megabytes: int = 512,
    planner_nodes: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Play every agent on every deal.

    Args:
        variant: The game, such as `"spider2"`.
        agents: One agent or a list of them: a built-in name, a run folder, a weights file,
            `shipped:NAME`, `module:name`, an `Agent`, or a model of Stable-Baselines3 or its zip.
            A mapping gives them labels, and a list in it holds the runs of one method.
        deals: A set of deals, such as `"test:1000"`, a file, or a list of numbers or positions.
            A deal counts once, however often it stands there.
        records: A JSON Lines file to write each game to.
        resume: Add each game to `records` as soon as it ends, and play none that is there already.
            The games of an evaluation with a text agent are always added so.
        force: Let `records` replace a file that is not the records of an evaluation, or one that
            could be resumed.
        seconds: The solver's time for a deal; ten if `max_nodes` is not given either.
        max_nodes: The solver's nodes for a deal.
        megabytes: The solver's memory in each process.
        planner_nodes: A planner's budget for each search, in place of its default.
        seed: For agents that use chance.
        jobs: Processes to use; 0 for one on each core.
        ray: The address of a Ray cluster to use instead.
        progress: Whether to show a progress bar on standard error.

    Returns:
        A summary that is ready for JSON, with each agent's figures under `agents` and the paired
        differences under `pairs`, the same for `methods` and `method_pairs`, and the `protocol`.

    Raises:
        InputError: An argument is wrong, `records` would replace earlier work, or an agent
            failed. Then the message names the agent and the deal, and `__cause__` is its exception.
    """
    limits = Limits(seconds, max_nodes, megabytes)
    evaluation = Evaluation(variant, entrants_of(agents), deals, limits, planner_nodes, seed)
    check_outputs([(records, evaluation.records_kind(resume))], evaluation.inputs, force)
    return evaluation.run(records, jobs, ray, progress, resume, force)


class Evaluation:
    """An evaluation whose deals are read and whose agents are loaded, so its inputs are known."""

    def __init__(
        self,
        variant: str,
        entrants: Entrants,
        deals: Any,
        limits: Limits,
        planner_nodes: int | None,
        seed: int,
    ) -> None:
        self._variant, seed = find_variant(variant), whole_number("seed", seed, 0, 2**63)
        if planner_nodes is not None:
            planner_nodes = whole_number("planner_nodes", planner_nodes, 1, 10**15)
        self._deals = each_once(read_deals(self._variant, deals))
        given = {name: run_of(agent, self._variant) for name, agent in entrants.agents.items()}
        self._methods = distinct_runs(entrants.methods, given)
        self._runs = {name: given[name] for names in self._methods.values() for name in names}
        self._jobs = [
            PlayJob(self._variant, name, run.source, limits, planner_nodes, seed)
            for name, run in self._runs.items()
        ]
        self._sees_all = {job.name: job.load() for job in self._jobs}
        self._given = asdict(limits) | {"planner_nodes": planner_nodes, "seed": seed}
        self._settings = _settings_in_use(self._jobs, self._given)
        self.inputs = [*self._deals.files, *(run.file for run in given.values())]

    def records_kind(self, resume: bool) -> Kind:
        """Whether the games are written all at once, or each as it ends."""
        return (
            JOURNAL
            if truth("resume", resume) or any(job.reads_text for job in self._jobs)
            else RECORDS
        )

    def run(
        self,
        records: PathLike | None,
        jobs: int,
        ray: str | None,
        progress: bool,
        resume: bool,
        force: bool,
    ) -> dict[str, Any]:
        """Play the games, and return the summary. The caller has checked `records`."""
        if resume and not records:
            raise InputError("resuming needs the records file of the run to resume")
        totals, kept, opening = (
            {job.name: Totals() for job in self._jobs},
            None,
            open_workers(jobs, ray),
        )
        with ExitStack() as stack:
            if records and self.records_kind(resume) is JOURNAL:
                settings = {name: self._given | run.version() for name, run in self._runs.items()}
                kept = stack.enter_context(
                    kept_games(records, self._deals, settings, resume, force)
                )
            file = stack.enter_context(atomic_file(records)) if records else None
            workers = stack.enter_context(opening)
            for job, total in zip(self._jobs, totals.values(), strict=True):
                games = (
                    kept.play(job, workers, ray is None) if kept else job.play(self._deals, workers)
                )
                with progress_bar(printable(job.name), progress) as report:
                    for record in games:
                        total.add(record)
                        report(len(total) / len(self._deals), total.status())
                        if file:
                            file.write(f"{json.dumps(record)}\n".encode())
        return self._summary(totals)

    def _summary(self, totals: Mapping[str, Totals]) -> dict[str, Any]:
        solver = next((totals[name].won for name in totals if self._sees_all[name]), None)
        all_seeing = [name for name in totals if self._sees_all[name]]
        leaks = {name: run.leaks for name, run in self._runs.items()}
        return {
            "format": SUMMARY_FORMAT,
            "variant": self._variant.name,
            "deals": len(self._deals),
            "protocol": protocol_of(self._variant, self._deals, all_seeing, leaks),
            "settings": self._settings,
            "versions": versions(),
            "agents": {
                name: {
                    "sees_all": self._sees_all[name],
                    **total.of_games(),
                    "of_solver_wins": rate(int(total.won[solver].sum()), int(solver.sum()))
                    if solver is not None and solver.any()
                    else None,
                }
                for name, total in totals.items()
            },
            "pairs": [
                {"first": later, "second": earlier}
                | dict(paired_difference(totals[later].won, totals[earlier].won))
                for earlier, later in combinations(totals, 2)
            ],
            **self._of_methods(totals),
        }

    def _of_methods(self, totals: Mapping[str, Totals]) -> dict[str, Any]:
        methods = self._methods
        won = {name: np.array([totals[run].won for run in runs]) for name, runs in methods.items()}
        return {
            "methods": {
                name: {"runs": runs, "sees_all": any(self._sees_all[run] for run in runs)}
                | method_rate(won[name])
                for name, runs in methods.items()
            },
            "method_pairs": [
                {"first": later, "second": earlier} | method_difference(won[later], won[earlier])
                for earlier, later in combinations(methods, 2)
            ],
        }


def _settings_in_use(jobs: Sequence[PlayJob], given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that some agent uses. Any other that was given gets a warning."""
    sources = [job.source for job in jobs]
    rows = [row_for(each) if isinstance(each, Weights) else built_in(each) for each in sources]
    taken = {row.setting for row in rows if row}
    is_used = dict.fromkeys(asdict(Limits()), "limits" in taken)
    is_used["planner_nodes"] = "planner_nodes" in taken
    is_used["seed"] = any(job.uses_seed for job in jobs)
    used = {key: value for key, value in given.items() if is_used[key]}
    defaults = asdict(Limits()) | {"planner_nodes": None, "seed": 0}
    if unused := [key for key in given if key not in used and given[key] != defaults[key]]:
        warnings.warn(f"none of these agents uses {', '.join(unused)}", stacklevel=4)
    return used
