"""The commands that measure agents."""

import glob
import json
import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.cli.arguments import (
    Deals,
    Force,
    Jobs,
    MaxNodes,
    Megabytes,
    Ray,
    Records,
    Seconds,
    Summary,
    Variant,
    count,
)
from solitaire_gym.common.errors import InputError, quote

if TYPE_CHECKING:
    from solitaire_gym.envs.formats.deal_sets import DealSet


def evaluate(
    variant: Variant,
    deals: Deals,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help=f"{', '.join(AGENTS)}, a run folder, shipped:NAME, module:name, "
            "or the zip of a Stable-Baselines3 model. Repeatable."
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=RUN",
            help="A run of a method, or a pattern such as 'mine=runs/seed-*'. Repeatable.",
        ),
    ] = None,
    records: Records = None,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Save each game in --records at once, and go on from there."),
    ] = False,
    summary_file: Summary = None,
    force: Force = False,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report to this file.")] = None,
    table: Annotated[
        list[Path] | None, typer.Option(help="Write the tables to a .csv or .md file. Repeatable.")
    ] = None,
    seconds: Seconds = None,
    max_nodes: MaxNodes = None,
    megabytes: Megabytes = 512,
    planner_nodes: Annotated[
        int | None,
        typer.Option(parser=count, metavar="N", help="The planner's nodes for a search."),
    ] = None,
    seed: Annotated[int, typer.Option(help="For agents that use chance.")] = 0,
    jobs: Jobs = 1,
    ray: Ray = None,
) -> None:
    """Play agents on the same deals, and compare their win rates."""
    from rich.console import Console

    from solitaire_gym.agents.solver.limits import Limits
    from solitaire_gym.common.outputs import check_outputs
    from solitaire_gym.common.writing import write_file
    from solitaire_gym.evaluation.entrants import entrants_from
    from solitaire_gym.evaluation.evaluate import Evaluation
    from solitaire_gym.evaluation.kinds import EVALUATE_SUMMARY, REPORT
    from solitaire_gym.evaluation.reports.files import writer_for
    from solitaire_gym.evaluation.reports.page import report_html
    from solitaire_gym.evaluation.reports.tables import evaluation_tables

    limits = Limits(seconds, max_nodes, megabytes)
    entrants = entrants_from([*((name, name) for name in agent or []), *_runs_of(method or [])])
    writers = [(path, *writer_for(path)) for path in table or []]
    chosen = _shown_deals(variant, deals)
    evaluation = Evaluation(variant, entrants, chosen, limits, planner_nodes, seed)
    outputs = [(records, evaluation.records_kind(resume))]
    outputs += [(summary_file, EVALUATE_SUMMARY), (report, REPORT)]
    outputs += [(path, kind) for path, _, kind in writers]
    check_outputs(outputs, evaluation.inputs, force)
    summary = evaluation.run(records, jobs, ray, progress=True, resume=resume, force=force)
    command = shlex.join(["solitaire-gym", *sys.argv[1:]])
    try:  # Neither a closed pipe nor a full disk loses both the files and the tables.
        if summary_file:
            write_file(summary_file, json.dumps(summary, indent=2))
        if report:
            write_file(report, report_html(summary, command))
        for path, text_of, _ in writers:
            write_file(path, text_of(summary))
    finally:
        Console().print(evaluation_tables(summary))


def _shown_deals(variant: str, deals: str) -> "DealSet":
    """Read the deals, and show a typed position back to its author."""
    from solitaire_gym.envs.engine.variants import find_variant
    from solitaire_gym.envs.formats.deal_sets import read_deals

    chosen = read_deals(find_variant(variant), deals)
    for layout in chosen.typed:
        print(layout.as_read(), end="\n\n")
    return chosen


def _runs_of(methods: list[str]) -> list[tuple[str, list[str]]]:
    """Each method's runs, from options like NAME=RUN."""
    runs: dict[str, list[str]] = {}
    for method in methods:
        name, _, run = (part.strip() for part in method.partition("="))
        if not name or not run:
            raise InputError(f"write a method as NAME=RUN, not {quote(method)}")
        pattern = os.path.expanduser(run)  # noqa: PTH111
        is_pattern = glob.escape(pattern) != pattern and not os.path.lexists(pattern)
        if not (found := sorted(glob.glob(pattern)) if is_pattern else [run]):  # noqa: PTH207
            raise InputError(f"no run matches {run}")
        runs.setdefault(name, []).extend(found)
    return list(runs.items())


def solve(
    variant: Variant,
    deals: Deals,
    seconds: Seconds = None,
    max_nodes: MaxNodes = None,
    megabytes: Megabytes = 512,
    records: Records = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with --records.")] = False,
    summary_file: Summary = None,
    force: Force = False,
    jobs: Jobs = 1,
    ray: Ray = None,
) -> None:
    """Run the solver, which sees every card. With no limit given, a deal gets ten seconds."""
    from rich.console import Console

    from solitaire_gym.common.outputs import check_outputs
    from solitaire_gym.common.writing import write_file
    from solitaire_gym.evaluation.kinds import JOURNAL, SOLVE_SUMMARY
    from solitaire_gym.evaluation.reports.tables import solver_tables
    from solitaire_gym.evaluation.solving import solve_deals

    chosen = _shown_deals(variant, deals)
    check_outputs([(summary_file, SOLVE_SUMMARY), (records, JOURNAL)], chosen.files, force)
    summary = solve_deals(
        variant,
        chosen,
        records=records,
        resume=resume,
        force=force,
        seconds=seconds,
        max_nodes=max_nodes,
        megabytes=megabytes,
        jobs=jobs,
        ray=ray,
        progress=True,
    )
    try:
        if summary_file:
            write_file(summary_file, json.dumps(summary, indent=2))
    finally:
        Console().print(solver_tables(summary))


def review(
    file: Annotated[Path, typer.Argument(help="A records file.")],
    seconds: Annotated[float | None, typer.Option(help="The solver's time for a position.")] = None,
    max_nodes: Annotated[
        int | None,
        typer.Option(parser=count, metavar="N", help="Its nodes for a position; 1e6 by default."),
    ] = None,
    megabytes: Megabytes = 512,
    summary_file: Summary = None,
    force: Force = False,
    jobs: Jobs = 1,
) -> None:
    """Find the move that spoiled each lost game, and sum up where each agent loses."""
    from rich.console import Console

    from solitaire_gym.agents.solver.limits import Limits
    from solitaire_gym.common.outputs import check_outputs
    from solitaire_gym.common.writing import write_file
    from solitaire_gym.evaluation.kinds import REVIEW_SUMMARY
    from solitaire_gym.evaluation.reports.tables import review_tables
    from solitaire_gym.evaluation.review import DEFAULT_NODES, review

    has_limit = seconds is not None or max_nodes is not None
    limits = Limits(seconds, max_nodes if has_limit else DEFAULT_NODES, megabytes)
    check_outputs([(summary_file, REVIEW_SUMMARY)], [file], force)
    summary = review(file, limits, jobs, progress=True)
    try:
        if summary_file:
            write_file(summary_file, json.dumps(summary, indent=2))
    finally:
        Console().print(review_tables(summary))


def winnable(
    variant: Variant,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many deals.")] = 500,
    jobs: Jobs = 1,
) -> None:
    """Prove deals winnable and print their numbers. This made the shipped lists."""
    from solitaire_gym.envs.engine.variants import find_variant
    from solitaire_gym.evaluation.winnable import winnable_list

    print(winnable_list(find_variant(variant), count, jobs), end="")
