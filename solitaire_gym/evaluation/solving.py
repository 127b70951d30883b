"""Running the solver over many deals, resumably."""

from contextlib import ExitStack
from dataclasses import asdict
from typing import Any

from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.outputs import check_outputs
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.versions import versions
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_identity import each_once
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.evaluation.evaluate import SUMMARY_FORMAT
from solitaire_gym.evaluation.jobs import SolveJob
from solitaire_gym.evaluation.journal import open_journal
from solitaire_gym.evaluation.kinds import JOURNAL
from solitaire_gym.evaluation.protocol import protocol_of
from solitaire_gym.evaluation.totals import Totals


def solve_deals(
    variant: str,
    deals: Any,
    *,
    records: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    seconds: float | None = None,
    max_nodes: int | None = None,
    megabytes: int = 512,
    jobs: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Run the solver, which sees every card, on every deal.

    Args:
        variant: The game, such as `"spider2"`.
        deals: A set of deals, such as `"test:1000"`, a file, or a list of numbers or positions.
            A deal counts once, however often it stands there.
        records: A new JSON Lines file. Each record is added as soon as it is ready.
        resume: Keep the deals that `records` already holds, and add the rest.
        force: Start afresh, and let `records` replace any file.
        seconds: The time for a deal; ten if `max_nodes` is not given either.
        max_nodes: The nodes for a deal. Unlike `seconds`, it gives the same result everywhere.
        megabytes: The memory in each process.
        jobs: Processes to use; 0 for one on each core.
        ray: The address of a Ray cluster to use instead.
        progress: Whether to show a progress bar on standard error.

    Returns:
        A summary that is ready for JSON, with the shares `winnable`, `unwinnable` and `unknown`.

    Raises:
        InputError: An argument is wrong, or `records` holds other deals, limits or work.
    """
    job = SolveJob(find_variant(variant), Limits(seconds, max_nodes, megabytes))
    chosen, totals = each_once(read_deals(job.variant, deals)), Totals()
    check_outputs([(records, JOURNAL)], chosen.files, force)
    if resume and not records:
        raise InputError("resuming needs the records file of the run to resume")
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(jobs, ray))
        journal = None
        if records:
            journal = stack.enter_context(open_journal(records, job, resume, force))
            journal.count_into(totals, chosen)
        with progress_bar("solver", progress) as report:
            for record in workers(job, chosen[len(totals) :]):
                totals.add(record)
                report(len(totals) / len(chosen), totals.status())
                if journal:
                    journal.append(record)
    return {
        "format": SUMMARY_FORMAT,
        "variant": job.variant.name,
        "deals": len(chosen),
        "protocol": protocol_of(job.variant, chosen, ["solver"], {}),
        "settings": asdict(job.limits),
        "versions": versions(),
        **totals.of_verdicts(),
    }
