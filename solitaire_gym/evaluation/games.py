"""The one loop in which an agent plays a game: for evaluation, validation and the page."""

from collections.abc import Callable
from typing import NamedTuple

from solitaire_gym.agents.protocol import Agent, begin_game, observation_of
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.single import SolitaireEnv


class Outcome(NamedTuple):
    """How a game went."""

    moves: list[str]
    illegal_actions: int
    """Actions that the mask barred. Each used up a step and made no move."""
    end: str
    won: bool
    score: int


class Player:
    """An agent with an env that gives it its own observation, under the usual step limit."""

    def __init__(self, agent: Agent, variant: str, mask_repeats: bool = True) -> None:
        self.agent = agent
        self.env = SolitaireEnv(
            variant, observation=observation_of(agent), mask_repeats=mask_repeats
        )

    def warm_up(self) -> None:
        """Load the compiled code of the env and of a built-in agent, before any clock starts."""
        observation, info = self.env.reset(options={"deal": 0})
        self.env.step(0)
        if type(self.agent).__module__.startswith("solitaire_gym."):
            self.agent.act(observation, info["action_mask"])

    def play(
        self, start: Game, seed: int, watch: Callable[[Array, Array], None] | None = None
    ) -> Outcome:
        """Play from `start` to the end. `watch` is shown each observation and mask first."""
        observation, info = self.env.reset(options={"position": start.to_dict()})
        begin_game(self.agent, seed, start.copy())
        moves, illegal_actions = list[str](), 0
        while not info["end"]:
            if watch:
                watch(observation, info["action_mask"])
            action = self.agent.act(observation, info["action_mask"])
            observation, _, _, _, info = self.env.step(action)
            if info["illegal_action"]:
                illegal_actions += 1
            else:
                moves.append(str(self.env.last_move))
        return Outcome(moves, illegal_actions, str(info["end"]), info["is_success"], info["score"])
