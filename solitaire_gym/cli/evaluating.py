"""The commands that measure agents."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.cli.arguments import (
    Deals,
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


def evaluate(
    variant: Variant,
    agent: Annotated[
        list[str],
        typer.Option(help=f"{', '.join(AGENTS)}, a run folder or module:name. Repeatable."),
    ],
    deals: Deals,
    records: Records = None,
    summary_file: Summary = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report to this file.")] = None,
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
    from solitaire_gym.common.overwriting import check_outputs
    from solitaire_gym.common.writing import write_file
    from solitaire_gym.evaluation.evaluate import Evaluation
    from solitaire_gym.evaluation.reports.page import report_html
    from solitaire_gym.evaluation.reports.tables import evaluation_tables

    limits = Limits(seconds, max_nodes, megabytes)
    evaluation = Evaluation(variant, agent, deals, limits, planner_nodes, seed)
    check_outputs([summary_file, report], evaluation.inputs, records=records)
    summary = evaluation.run(records, jobs, ray, progress=True)
    command = shlex.join(["solitaire-gym", *sys.argv[1:]])
    try:  # Neither a closed pipe nor a full disk loses both the files and the tables.
        if summary_file:
            write_file(summary_file, json.dumps(summary, indent=2))
        if report:
            write_file(report, report_html(summary, command))
    finally:
        Console().print(evaluation_tables(summary))


def solve(
    variant: Variant,
    deals: Deals,
    seconds: Seconds = None,
    max_nodes: MaxNodes = None,
    megabytes: Megabytes = 512,
    records: Records = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with --records.")] = False,
    summary_file: Summary = None,
    jobs: Jobs = 1,
    ray: Ray = None,
) -> None:
    """Run the solver, which sees every card. With no limit given, a deal gets ten seconds."""
    from rich.console import Console

    from solitaire_gym.common.overwriting import check_outputs
    from solitaire_gym.common.writing import write_file
    from solitaire_gym.envs.data.deal_sets import read_deals
    from solitaire_gym.envs.engine.variants import find_variant
    from solitaire_gym.evaluation.reports.tables import solver_tables
    from solitaire_gym.evaluation.solving import solve_deals

    chosen = read_deals(find_variant(variant), deals)
    check_outputs([summary_file], chosen.files, journal=records)
    summary = solve_deals(
        variant,
        chosen,
        records=records,
        resume=resume,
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


def winnable(
    variant: Variant,
    count: Annotated[int, typer.Option(min=1, max=10_000, help="How many deals.")] = 500,
    jobs: Jobs = 1,
) -> None:
    """Prove deals winnable and print their numbers. This made the shipped lists."""
    from solitaire_gym.envs.engine.variants import find_variant
    from solitaire_gym.evaluation.winnable import winnable_list

    print(winnable_list(find_variant(variant), count, jobs), end="")
