"""From a deal to its record, by an agent or by the solver. A job runs the same in any process."""

import hashlib
import json
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from solitaire_gym.agents.loading import make_agent, trained_agent
from solitaire_gym.agents.protocol import Agent, sees_all
from solitaire_gym.agents.solver.agent import SolverAgent
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.solver.search import solve
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.packing import WorkerError
from solitaire_gym.common.parallel.workers import Workers, in_this_process
from solitaire_gym.common.reading import PathLike
from solitaire_gym.envs.data.deal_sets import Deal, start_table
from solitaire_gym.envs.data.records import GameRecord, make_record, replay
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.game import Game
from solitaire_gym.evaluation.games import Player


class AgentError(InputError):
    """An agent raised an exception, or gave something that is no action."""


@dataclass(frozen=True)
class PlayJob:
    """An agent plays a deal."""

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
            with _running_agent():
                return sees_all(self._player.agent)
        except AgentError as error:
            cause, source = error.__cause__, self.source
            if isinstance(cause, InputError) and isinstance(source, str) and source in str(cause):
                raise cause from None  # It names the agent already.
            raise AgentError(f"the agent {self.name} failed to load: {error}") from cause

    def play(
        self, deals: Sequence[Deal], workers: Workers = in_this_process
    ) -> Iterator[GameRecord]:
        """One record for each deal, in order. Any failure raises `AgentError` with its deal."""
        records = workers(self, deals)
        for number, deal in enumerate(deals, 1):
            try:
                yield next(records)
            except (AgentError, WorkerError) as error:
                place = f"position {number}" if _deal_id(deal) is None else f"deal {deal}"
                # A worker that dies takes the games of the others with it.
                place += " or a later one" if isinstance(error, WorkerError) else ""
                raise AgentError(
                    f"the agent {self.name} failed on {place}: {error}"
                ) from error.__cause__

    def __call__(self, deal: Deal) -> GameRecord:
        start = Game(start_table(self.variant, deal))
        with _running_agent():
            player, started = self._player, time.perf_counter()
            outcome = player.play(start, _agent_seed(self.seed, start))
        seconds = time.perf_counter() - started
        record = make_record(start, _deal_id(deal), self.name, outcome.moves, outcome.won, seconds)
        record |= {"end": outcome.end, "score": outcome.score} | _how_far(player.env.game)
        record |= {"illegal_actions": outcome.illegal_actions}
        if isinstance(player.agent, SolverAgent) and (solution := player.agent.solution):
            record |= {"verdict": solution.verdict, "nodes": solution.nodes}
        return record

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_player"}

    @cached_property
    def _player(self) -> Player:
        if isinstance(self.source, Weights):
            agent = trained_agent(self.source, self.planner_nodes)
        elif isinstance(self.source, Agent):
            agent = self.source
        else:
            agent = make_agent(self.source, self.variant, self.limits, self.planner_nodes)
        player = Player(agent, self.variant.name, self.mask_repeats)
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
def _running_agent() -> Iterator[None]:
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
    position = game.to_dict()
    piles = (*position["tableau"], position["stock"], position.get("waste", []))
    return {
        "cards_home": DECK_SIZE - sum(map(len, piles)),
        "cards_hidden": sum(position["face_down"]),
    }
