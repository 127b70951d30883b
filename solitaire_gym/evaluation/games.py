"""One deal, played by an agent or given to the solver. Each job runs the same in any process."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from solitaire_gym.agents.loading import make_agent, trained_agent
from solitaire_gym.agents.protocol import Agent, begin_game, observation_of
from solitaire_gym.agents.solver.agent import SolverAgent
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.solver.search import solve
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.data.deal_sets import Deal, start_table
from solitaire_gym.envs.data.records import GameRecord, make_record, replay
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.game import Game
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.single import SolitaireEnv


@dataclass(frozen=True)
class PlayJob:
    """An agent plays a deal through the env, with repeats masked and the usual step limit."""

    variant: Variant
    name: str
    source: str | Weights | Agent
    """Weights travel whole, so that a worker needs no shared disk."""
    limits: Limits
    planner_nodes: int | None
    seed: int

    @cached_property
    def agent(self) -> Agent:
        if isinstance(self.source, Weights):
            return trained_agent(self.source, self.planner_nodes)
        if isinstance(self.source, Agent):
            return self.source
        return make_agent(self.source, self.variant, self.limits, self.planner_nodes)

    @cached_property
    def env(self) -> SolitaireEnv:
        env = SolitaireEnv(
            self.variant.name, observation=observation_of(self.agent), mask_repeats=True
        )
        observation, info = env.reset(options={"deal": 0})
        env.step(0)
        if type(self.agent).__module__.startswith("solitaire_gym."):
            self.agent.act(observation, info["action_mask"])  # Compile before the clock starts.
        return env

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("agent", "env")}

    def __call__(self, deal: Deal) -> GameRecord:
        agent, env, start = self.agent, self.env, Game(start_table(self.variant, deal))
        observation, info = env.reset(options={"position": start.to_dict()})
        started = time.perf_counter()
        begin_game(agent, _agent_seed(self.seed, start), start.copy())
        moves: list[str] = []
        while not info["end"]:
            action = agent.act(observation, info["action_mask"])
            try:
                observation, _, _, _, info = env.step(action)
            except InputError as error:
                raise InputError(f"the agent {self.name}: {error}") from None
            if not info["illegal_action"]:
                moves.append(str(env.last_move))
        seconds = time.perf_counter() - started

        record = make_record(start, _deal_id(deal), self.name, moves, info["is_success"], seconds)
        record |= {"end": info["end"], "score": info["score"]} | _how_far(env.game)
        if isinstance(agent, SolverAgent) and agent.solution:
            record |= {"verdict": agent.solution.verdict, "nodes": agent.solution.nodes}
        return record


@dataclass(frozen=True)
class SolveJob:
    variant: Variant
    limits: Limits

    def __call__(self, deal: Deal) -> GameRecord:
        start = Game(start_table(self.variant, deal))
        solution = solve(start, **asdict(self.limits))
        moves, won = [str(move) for move in solution.moves], solution.verdict == "winnable"
        record = make_record(start, _deal_id(deal), "solver", moves, won, solution.seconds)
        *_, end = replay(record)  # A win counts only when its moves replay.
        return record | {"score": end.score, "verdict": solution.verdict, "nodes": solution.nodes}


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
