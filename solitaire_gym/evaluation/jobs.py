"""From a deal to its record, by an agent or by the solver. A job runs the same in any process."""

import hashlib
import json
import traceback
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_gym.agents.loading import make_agent, trained_agent
from solitaire_gym.agents.protocol import Agent, is_agent, sees_all
from solitaire_gym.agents.solver.agent import SolverAgent
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.solver.search import solve
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.packing import WorkerError
from solitaire_gym.common.parallel.workers import Workers, in_this_process
from solitaire_gym.common.reading import PathLike
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.table import HOME, WASTE
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_sets import Deal, start_table
from solitaire_gym.envs.formats.records import GameRecord, make_record, replay
from solitaire_gym.envs.game import Game, tables_of
from solitaire_gym.evaluation.games import Outcome, Player
from solitaire_gym.evaluation.text_games import TextPlayer, player_for


class AgentError(InputError):
    """An agent raised an exception, or gave something that is no action."""


@dataclass(frozen=True)
class PlayJob:
    """An agent plays deals."""

    variant: Variant
    name: str
    source: PathLike | Weights | Agent
    """Weights travel whole, so that a worker needs no shared disk."""
    limits: Limits = field(default_factory=Limits)
    planner_nodes: int | None = None
    seed: int = 0
    mask_repeats: bool = True

    def load(self) -> bool:
        """Load the agent in this process, and return whether it sees every card."""
        try:
            with running_agent():
                return sees_all(self._player.agent)
        except AgentError as error:
            cause, source = error.__cause__, self.source
            if isinstance(cause, InputError) and isinstance(source, str) and source in str(cause):
                raise cause from None  # It names the agent already.
            raise AgentError(f"the agent {self.name} failed to load: {error}") from cause

    @property
    def uses_seed(self) -> bool:
        """An agent is given its seed by `reset`."""
        return hasattr(self._player.agent, "reset")

    @property
    def reads_text(self) -> bool:
        return isinstance(self._player, TextPlayer)

    def play(
        self,
        deals: Sequence[Deal],
        workers: Workers = in_this_process,
        done: Container[int] = (),
        keep: Callable[[GameRecord], None] | None = None,
    ) -> Iterator[GameRecord]:
        """One record for each deal, in order, but for the places that are `done`.

        A worker calls `keep` as soon as a game ends. Any failure raises `AgentError` with its deal.
        """
        self.load()
        size = self._player.batch_games if self._player.plays_together else 1
        left = [place for place in range(len(deals)) if place not in done]
        firsts = range(0, len(left), size)
        batches = ([deals[place] for place in left[first : first + size]] for first in firsts)
        records = workers(partial(self, keep=keep), batches)
        for first in firsts:
            try:
                yield from next(records)
            except (AgentError, WorkerError) as error:
                deal = deals[left[first]]
                where = f"position {left[first] + 1}" if _deal_id(deal) is None else f"deal {deal}"
                # A batch fails as a whole, and a worker that dies takes the others' games with it.
                if isinstance(error, WorkerError) or min(size, len(left) - first) > 1:
                    where += " or a later one"
                raise AgentError(
                    f"the agent {self.name} failed on {where}: {error}"
                ) from error.__cause__

    def __call__(
        self, deals: Sequence[Deal], keep: Callable[[GameRecord], None] | None = None
    ) -> list[GameRecord]:
        """Play one deal, or several side by side."""
        starts = [Game(start_table(self.variant, deal)) for deal in deals]
        records = dict[int, GameRecord]()

        def finish(game: int, outcome: Outcome, seconds: float) -> None:
            records[game] = self._record(deals[game], starts[game], outcome, seconds)
            if keep:
                keep(records[game])

        with running_agent():
            self._player.play_each(deals, starts, _agent_seed(self.seed, starts[0]), finish)
        return [records[game] for game in range(len(deals))]

    def _record(self, deal: Deal, start: Game, outcome: Outcome, seconds: float) -> GameRecord:
        record = make_record(start, _deal_id(deal), self.name, outcome.moves, outcome.won, seconds)
        record |= {"end": outcome.end, "score": outcome.score} | _how_far(outcome.last)
        record |= {"illegal_actions": outcome.illegal_actions}
        record |= {"refusals": outcome.illegal_actions} if self.reads_text else {}
        agent = self._player.agent
        record |= {"sees_all": True} if sees_all(agent) else {}
        if isinstance(agent, SolverAgent) and (solution := agent.solution):
            record |= {"verdict": solution.verdict, "nodes": solution.nodes}
        return record

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_player"}

    @cached_property
    def _player(self) -> Player:
        source: Any = self.source
        if isinstance(source, Weights):
            agent = trained_agent(source, self.planner_nodes)
        elif is_agent(source):
            agent = source
        else:
            agent = make_agent(source, self.variant, self.limits, self.planner_nodes)
        player = player_for(agent, self.variant.name, self.mask_repeats)
        player.warm_up()
        return player


@dataclass(frozen=True)
class SolveJob:
    """The solver is given a deal."""

    variant: Variant
    limits: Limits

    def __call__(self, deal: Deal) -> GameRecord:
        start = Game(start_table(self.variant, deal))
        solution = solve(start, **asdict(self.limits))
        moves, won = [str(move) for move in solution.moves], solution.verdict == "winnable"
        record = make_record(start, _deal_id(deal), "solver", moves, won, solution.seconds)
        *_, end = replay(record)  # A win counts only when its moves replay.
        return record | {"score": end.score, "verdict": solution.verdict, "nodes": solution.nodes}


@contextmanager
def running_agent() -> Iterator[None]:
    """Left alone, a `SystemExit` or `StopIteration` would end an evaluation as if it were done."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except InputError as error:
        raise AgentError(str(error)) from error
    except BaseException as error:
        lines = traceback.format_exception_only(error)  # A SyntaxError's start with its source.
        what = next(line for line in lines if not line.startswith(" ")).strip()
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}"
        raise AgentError(f"{what} ({where})") from error


def _deal_id(deal: Deal) -> int | str | None:
    return deal if isinstance(deal, int | str) else None


def _agent_seed(seed: int, start: Game) -> int:
    """The same for a deal wherever it stands in a list, and drawn from visible cards alone."""
    position = start.to_dict()
    tops = [pile[-1:] for pile in position["tableau"]]
    return int.from_bytes(hashlib.sha256(json.dumps([seed, tops]).encode()).digest()[:4])


def _how_far(game: Game) -> dict[str, int]:
    table = tables_of(game)[0]
    start = table["start"].tolist()
    return {
        "cards_home": DECK_SIZE - start[HOME],
        "cards_hidden": int(np.count_nonzero(table["cards"][: start[WASTE]] >= FACE_DOWN)),
    }
