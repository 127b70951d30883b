"""Running the solver over many deals, resumably."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import filelock

from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.workers import open_workers
from solitaire_gym.common.progress import progress_bar
from solitaire_gym.common.reading import PathLike, at_line
from solitaire_gym.common.versions import versions
from solitaire_gym.common.writing import check_outputs, check_writable
from solitaire_gym.envs.data.deal_sets import Deal, read_deals, start_table
from solitaire_gym.envs.engine.positions import table_to_dict
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.evaluation.evaluate import SUMMARY_FORMAT
from solitaire_gym.evaluation.games import SolveJob
from solitaire_gym.evaluation.totals import Tally


def solve_deals(
    variant: str,
    deals: Any,
    *,
    records: PathLike | None = None,
    resume: bool = False,
    seconds: float | None = None,
    max_nodes: int | None = None,
    megabytes: int = 512,
    jobs: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Solve every deal, and return a summary that is ready for JSON.

    Each record is appended to `records` as soon as it is ready. That file must be new, unless
    `resume` is set: then the deals already in it are kept, and the rest are added.
    """
    game, limits = find_variant(variant), Limits(seconds, max_nodes, megabytes)
    chosen, tally = read_deals(game, deals), Tally()
    check_outputs([records], inputs=[deals])
    if resume and not records:
        raise InputError("resuming needs the records file of the run to resume")
    with ExitStack() as stack:
        workers = stack.enter_context(open_workers(jobs, ray))
        file = stack.enter_context(_journal(check_writable(records), resume)) if records else None
        if file:
            _take_up(file, game, chosen, limits, tally)
        with progress_bar("solver", progress) as report:
            for record in workers(SolveJob(game, limits), chosen[len(tally) :]):
                tally.add(record)
                report(len(tally) / len(chosen), tally.status())
                if file:
                    file.write(f"{json.dumps(record | {'limits': asdict(limits)})}\n".encode())
                    file.flush()
    return {
        "format": SUMMARY_FORMAT,
        "variant": game.name,
        "deals": len(chosen),
        "settings": asdict(limits),
        "versions": versions(),
        **tally.of_verdicts(),
    }


@contextmanager
def _journal(path: Path, resume: bool) -> Iterator[IO[bytes]]:
    lock = filelock.FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another process is writing {path}") from None
    try:
        if not resume and path.exists() and path.stat().st_size:
            raise InputError(f"{path} already exists; choose another file, or --resume")
        with path.open("a+b") as file:
            yield file
            os.fsync(file.fileno())
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _take_up(
    file: IO[bytes], variant: Variant, deals: Sequence[Deal], limits: Limits, tally: Tally
) -> None:
    """Count the records already written, and cut off a last one that a kill left unfinished."""
    file.seek(0)
    whole = 0
    for number, line in enumerate(file, 1):
        opening = f'{{"variant": "{variant.name}"'.encode()
        if not line.endswith(b"\n") and (line.startswith(opening) or opening.startswith(line)):
            break
        with at_line(file.name, number):
            if number > len(deals):
                raise InputError("cannot resume: there are more records than deals")
            expected = table_to_dict(start_table(variant, deals[number - 1]))
            try:
                record = json.loads(line)
                if any(record[key] != value for key, value in expected.items()):
                    raise InputError("cannot resume: this record is of another deal")
                if record["limits"] != asdict(limits):
                    raise InputError(f"cannot resume: it had other limits, {record['limits']}")
                tally.add(record)
            except InputError:
                raise
            except (ValueError, KeyError, TypeError, RecursionError):
                raise InputError("cannot resume: this is not a record written by solve") from None
        whole += len(line)
    file.truncate(whole)
