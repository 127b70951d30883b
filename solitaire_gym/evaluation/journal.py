"""The solver's journal: a records file that grows a line at a time, so that a solve can resume."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

import filelock

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import PathLike, at_line
from solitaire_gym.common.writing import check_writable
from solitaire_gym.envs.engine.positions import table_to_dict
from solitaire_gym.envs.formats.deal_sets import Deal, start_table
from solitaire_gym.envs.formats.records import GameRecord
from solitaire_gym.evaluation.jobs import SolveJob
from solitaire_gym.evaluation.totals import Totals


class Journal:
    """An open journal of one job."""

    def __init__(self, file: IO[bytes], job: SolveJob) -> None:
        self._file, self._variant, self._limits = file, job.variant, asdict(job.limits)
        self._counted = set[int]()

    def append(self, record: GameRecord) -> None:
        self._file.write(f"{json.dumps(record | {'limits': self._limits})}\n".encode())
        self._file.flush()

    def count_into(self, totals: Totals, deals: Sequence[Deal]) -> None:
        """Add up the records already written, and cut off a last one that a kill left unfinished.

        Raises `InputError`, and changes nothing, unless they are this job's for the first deals.
        """
        self._file.seek(0)
        whole, last = 0, b"\n"
        for number, line in enumerate(self._file, 1):
            with at_line(self._file.name, number):
                if line.strip() and not self._count(line, totals, deals):
                    break
            whole, last = whole + len(line), line
        self._file.truncate(whole)
        if not last.endswith(b"\n"):
            self._file.write(b"\n")

    def _count(self, line: bytes, totals: Totals, deals: Sequence[Deal]) -> bool:
        """Whether the line was a whole record, and not just the beginning of one."""
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            if start_of(json.loads(line)) in self._counted:
                return True  # A deal counts once.
        if len(totals) == len(deals):
            raise InputError("cannot resume: there are more records than deals")
        expected = table_to_dict(start_table(self._variant, deals[len(totals)]))
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            opening = json.dumps(expected).removesuffix("}").encode()
            if not line.endswith(b"\n") and (line.startswith(opening) or opening.startswith(line)):
                return False
            record = None
        with suppress(KeyError, TypeError):
            if record["limits"] != self._limits:
                raise InputError(f"cannot resume: it had other limits, {record['limits']}")
            if any(record[key] != value for key, value in expected.items()):
                raise InputError("cannot resume: this record is of another deal")
            totals.add(record)
            self._counted.add(start_of(record))
            return True
        raise InputError("cannot resume: this is not a record written by solve")


def start_of(record: GameRecord) -> int:
    """Within one process, equal for records of the same cards."""
    return hash(str([record["tableau"], *map(record.get, ("face_down", "stock", "waste"))]))


@contextmanager
def open_journal(path: PathLike, job: SolveJob, resume: bool, force: bool) -> Iterator[Journal]:
    with held_journal(path, resume, force) as real, real.open("a+b") as file:
        yield Journal(file, job)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def held_journal(path: PathLike, resume: bool, force: bool) -> Iterator[Path]:
    """Hold a file against other processes. It must be empty, unless resumed or forced."""
    real = check_writable(path)
    lock = filelock.FileLock(real.with_name(f".{real.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"another process is writing {path}") from None
    try:
        if not (resume or force) and real.exists() and real.stat().st_size:
            raise InputError(
                f"{path} already exists; choose another file, go on with --resume, or replace it "
                "with --force (force=True)"
            )
        real.open("ab" if resume else "wb").close()
        yield real
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
