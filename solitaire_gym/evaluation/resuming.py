"""An evaluation that can be resumed: its records file gains each game as soon as that ends.

The games stand in the order of their ends, until the whole file is written again in order.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import filelock

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.parallel.workers import Workers
from solitaire_gym.common.reading import PathLike, at_line
from solitaire_gym.envs.engine.positions import table_to_dict
from solitaire_gym.envs.formats.deal_sets import DealSet, start_table
from solitaire_gym.envs.formats.records import GameRecord
from solitaire_gym.evaluation.jobs import AgentError, PlayJob
from solitaire_gym.evaluation.journal import held_journal, start_of
from solitaire_gym.evaluation.totals import Totals

_OPENING = b'{"variant": '


class KeptGames:
    """The games of an evaluation that its records file holds.

    Args:
        path: The file, which exists and is held.
        deals: Those of the evaluation.
        settings: For each agent's name, all else that its games depend on.

    Raises:
        InputError: The file holds something else. It is then unchanged.
    """

    def __init__(self, path: Path, deals: DealSet, settings: Mapping[str, Any]) -> None:
        self._path, self._deals, self._settings = path, deals, settings
        starts = (start_of(table_to_dict(start_table(deals.variant, deal))) for deal in deals)
        self._numbers = {start: number for number, start in enumerate(starts)}
        self._offsets: dict[str, dict[int, int]] = {name: {} for name in settings}
        """For each agent, where the record of each deal starts in the file."""
        with path.open("r+b") as file:
            whole, last = 0, b"\n"
            for number, line in enumerate(file, 1):
                if _is_cut_off(line):
                    break
                if line.strip():
                    with at_line(path, number):
                        agent, deal = self._game_in(line)
                    self._offsets[agent].setdefault(deal, whole)
                whole, last = whole + len(line), line
            file.seek(whole)
            file.truncate()
            file.write(b"" if last.endswith(b"\n") else b"\n")

    def play(self, job: PlayJob, workers: Workers, shares_disk: bool) -> Iterator[GameRecord]:
        """Like `job.play`, but a game that the file holds is not played again."""
        offsets, own = self._offsets[job.name], {"settings": self._settings[job.name]}
        keep = partial(_append, self._path, own)
        played = job.play(self._deals, workers, offsets, keep if shares_disk else None)
        with self._path.open("rb") as file:
            for number in range(len(self._deals)):
                if number in offsets:
                    file.seek(offsets[number])
                    yield json.loads(file.readline())
                    continue
                record = next(played)
                if not shares_disk:
                    keep(record)
                yield record | own

    def _game_in(self, line: bytes) -> tuple[str, int]:
        """The agent's name, and the place of the deal."""
        record = None
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            Totals().add(fields := json.loads(line))
            agent, start, settings = str(fields["agent"]), start_of(fields), fields["settings"]
            record = fields
        if record is None:
            raise InputError("cannot resume: this is not from an evaluation that can be resumed")
        if agent not in self._settings:
            raise InputError(f"cannot resume: this game is of another agent, {quote(agent)}")
        if record.get("variant") != self._deals.variant.name or start not in self._numbers:
            raise InputError("cannot resume: this game is of another deal")
        if settings != self._settings[agent]:
            raise InputError(f"cannot resume: it had other settings, {json.dumps(settings):.300}")
        return agent, self._numbers[start]


@contextmanager
def kept_games(
    path: PathLike, deals: DealSet, settings: Mapping[str, Any], resume: bool, force: bool
) -> Iterator[KeptGames]:
    """Hold a records file as a journal. An agent's failure then says how to go on."""
    with held_journal(path, resume, force) as real:
        try:
            yield KeptGames(real, deals, settings)
        except AgentError as error:
            advice = f"the finished games are in {path}, so go on with --resume (resume=True)"
            raise AgentError(f"{error}; {advice}") from error.__cause__
        finally:
            _turns_file(real).unlink(missing_ok=True)


def _is_cut_off(line: bytes) -> bool:
    """Whether a kill left only the beginning of a record."""
    if line.endswith(b"\n") or not _OPENING.startswith(line[: len(_OPENING)]):
        return False
    with suppress(ValueError, RecursionError):
        return not json.loads(line)
    return True


def _append(path: Path, own: GameRecord, record: GameRecord) -> None:
    """Workers call this too, so that a game is safe even while an earlier one is under way."""
    with filelock.FileLock(_turns_file(path)), path.open("ab") as file:
        file.write(f"{json.dumps(record | own)}\n".encode())


def _turns_file(path: Path) -> Path:
    return path.with_name(f".{path.name}.turns.lock")
