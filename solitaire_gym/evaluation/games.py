"""The loops in which an agent plays games: for evaluation, validation and the page."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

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
from solitaire_gym.envs.engine.moves import to_move
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.runtime.batch import Batch, Frame
from solitaire_gym.envs.runtime.episodes import ENDS, NO_MOVE, PLAYING, WON
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.single import SolitaireEnv

_FULL_ENOUGH = 0.75
"""A few long games would otherwise pay for a whole batch. Dropping the others copies the rest."""


class Outcome(NamedTuple):
    """How a game went."""

    moves: list[str]
    illegal_actions: int
    """Actions that the mask barred. Each used up a step and made no move."""
    end: str
    won: bool
    score: int
    last: Game


Finish: TypeAlias = Callable[[int, Outcome, float], None]
"""Is told a game's place among those given, its outcome and its seconds."""


class Player:
    """An agent with an env that gives it its own observation, under the usual step limit."""

    batch_games = 1024
    """The same for any number of workers, so that the games do not depend on it."""

    def __init__(
        self, agent: Agent, variant: str, mask_repeats: bool = True, observation: str | None = None
    ) -> None:
        self.agent, self.plays_together = agent, acts_in_batches(agent) and not sees_all(agent)
        observation = observation or observation_of(agent)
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

    def play_each(
        self, deals: Sequence[Deal], starts: Sequence[Game], seed: int, finish: Finish
    ) -> None:
        """Play one deal, or several side by side. They share the time by their steps."""
        started = time.perf_counter()
        together = self.plays_together
        outcomes = self.play_together(deals, seed) if together else [self.play(starts[0], seed)]
        steps = [len(outcome.moves) + outcome.illegal_actions + 1 for outcome in outcomes]
        per_step = (time.perf_counter() - started) / sum(steps)
        for game, outcome in enumerate(outcomes):
            finish(game, outcome, per_step * steps[game])

    def play_together(self, deals: Sequence[Deal], seed: int) -> list[Outcome]:
        """Play games side by side, with `act_batch`. It is shown only those that have not ended."""
        batch, outcomes = Batch(self._options, len(deals)), dict[int, Outcome]()
        frame, games = batch.start(deals), np.arange(len(deals))
        moves, step = np.full((len(deals), self._options.max_steps), NO_MOVE, np.int16), 0
        begin_game(self.agent, seed, batch.game(0))
        while len(games):
            live = np.flatnonzero(frame.outcomes["end"] == PLAYING)
            if len(live) <= _FULL_ENOUGH * len(games):
                for index in np.flatnonzero(frame.outcomes["end"] != PLAYING).tolist():
                    last, episode = batch.game(index), batch.episodes[index]
                    outcomes[games[index]] = self._outcome(last, moves[games[index]], episode)
                batch.keep(live)
                games, frame = games[live], Frame(*(array[live] for array in frame))
                continue
            actions = np.zeros(len(games), np.int64)
            shown = frame.observations[live], frame.masks[live], games[live]
            actions[live] = batch_actions(self.agent, *shown)
            frame = batch.step(actions, autoreset=False)
            made = np.where(frame.outcomes["illegal"], NO_MOVE, batch.episodes["last_move"])
            moves[games, step], step = made, step + 1
        return [outcomes[game] for game in range(len(deals))]

    def _outcome(self, last: Game, packed: Array, episode: Record) -> Outcome:
        counted = self._options.variant.family.moves_runs
        made, end = packed[packed != NO_MOVE].tolist(), episode["end"]
        moves = [_text_of(move, counted) for move in made]
        illegal_actions = int(episode["steps"]) - len(moves)
        return Outcome(moves, illegal_actions, ENDS[end], bool(end == WON), last.score, last)


@cache
def _text_of(packed: int, counted: bool) -> str:
    return str(to_move(packed, counted))
