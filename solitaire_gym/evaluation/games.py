"""The loops in which an agent plays games: for evaluation, validation and the page."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.protocol import (
    Agent,
    acts_in_batches,
    batch_actions,
    begin_game,
    observation_of,
    one_action,
    sees_all,
)
from solitaire_gym.envs.data.deal_sets import Deal
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import Game, unpacked_moves
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import ENDS, NO_MOVE, PLAYING, WON
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.single import SolitaireEnv


class Outcome(NamedTuple):
    """How a game went."""

    moves: list[str]
    illegal_actions: int
    """Actions that the mask barred. Each used up a step and made no move."""
    end: str
    won: bool
    score: int
    last: Game


class Player:
    """An agent with an env that gives it its own observation, under the usual step limit."""

    def __init__(self, agent: Agent, variant: str, mask_repeats: bool = True) -> None:
        self.agent, self.plays_together = agent, acts_in_batches(agent) and not sees_all(agent)
        observation = observation_of(agent)
        self.env = SolitaireEnv(variant, observation=observation, mask_repeats=mask_repeats)
        self._options = EnvOptions(find_variant(variant), observation, mask_repeats=mask_repeats)

    def warm_up(self) -> None:
        """Load the compiled code of the env and of a built-in agent, before any clock starts."""
        observation, info = self.env.reset(options={"deal": 0})
        if self.plays_together:
            batch = Batch(self._options, 1)
            batch.start([0])
            batch.step([0], autoreset=False)
        else:
            self.env.step(0)
        if type(self.agent).__module__.startswith("solitaire_gym."):
            one_action(self.agent, observation, info["action_mask"])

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
            action = one_action(self.agent, observation, info["action_mask"])
            observation, _, _, _, info = self.env.step(action)
            if info["illegal_action"]:
                illegal_actions += 1
            else:
                moves.append(str(self.env.last_move))
        end, won, score = str(info["end"]), info["is_success"], info["score"]
        return Outcome(moves, illegal_actions, end, won, score, self.env.game)

    def play_together(self, deals: Sequence[Deal], seed: int) -> list[Outcome]:
        """Play games side by side, with `act_batch`. It is shown only those that have not ended."""
        batch, played = Batch(self._options, len(deals)), []
        frame, actions = batch.start(deals), np.zeros(len(deals), np.int64)
        begin_game(self.agent, seed, batch.game(0))
        while len(live := np.flatnonzero(frame.outcomes["end"] == PLAYING)):
            actions[live] = batch_actions(self.agent, frame.observations[live], frame.masks[live])
            frame = batch.step(actions, autoreset=False)
            played.append(np.where(frame.outcomes["illegal"], NO_MOVE, batch.episodes["last_move"]))
        moves = np.reshape(played, (-1, len(deals))).T
        return [
            self._outcome(batch.game(index), moves[index], batch.episodes[index])
            for index in range(len(deals))
        ]

    def _outcome(self, last: Game, packed: Array, episode: Record) -> Outcome:
        made, end = packed[packed != NO_MOVE].tolist(), episode["end"]
        moves = list(map(str, unpacked_moves(last, made)))
        illegal_actions = int(episode["steps"]) - len(moves)
        return Outcome(moves, illegal_actions, ENDS[end], bool(end == WON), last.score, last)
