"""A batch of games behind checked calls. The env classes are thin adapters over it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_gym.common.errors import (
    IllegalMoveError,
    InputError,
    quote,
    unknown,
    whole_number,
)
from solitaire_gym.envs.actions import action_count
from solitaire_gym.envs.data.deal_sets import Deal, read_deals, start_table
from solitaire_gym.envs.engine.game import Game
from solitaire_gym.envs.engine.table import Array, blank_tables
from solitaire_gym.envs.rewards import REWARDS
from solitaire_gym.envs.runtime.episodes import (
    EPISODE,
    NO_DEAL,
    OUTCOME,
    START,
    reset_games,
    step_games,
)
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.runtime.threads import MAX_THREADS, share_out

MAX_ENVS = 1_000_000
MAX_HISTORY = 2**28
"""Positions that `mask_repeats` may have to remember over a whole batch: 2 GB."""


class Frame(NamedTuple):
    """What a reset or a step gives. The arrays are new each time."""

    observations: Array
    masks: Array
    outcomes: Array


class Batch:
    def __init__(self, options: EnvOptions, size: int, threads: int = 1) -> None:
        self.options = options
        self.size = size = whole_number("num_envs", size, 1, MAX_ENVS)
        self.threads = min(whole_number("threads", threads, 1, MAX_THREADS), size)
        self.action_count = action_count(options.variant)
        remembered = options.max_steps + 1 if options.mask_repeats else 0
        if size * remembered > MAX_HISTORY:
            raise InputError(
                f"with mask_repeats, num_envs * max_steps must be below {MAX_HISTORY:,}"
            )
        self.histories = np.zeros((size, remembered), np.uint64) if remembered else None
        self.episodes = np.zeros(size, EPISODE)
        self.episodes["table"] = blank_tables(options.variant)
        self.episodes["reward"] = REWARDS.index(options.reward)
        for name in ("reveal", "max_steps"):
            self.episodes[name] = getattr(options, name)
        self.episodes["patience"] = options.patience or 0
        deals = [] if options.deals is None else read_deals(options.variant, options.deals)
        self._pool = self._starts(deals)
        self._space = options.observation_space()
        self.started = False
        self.seed(None)

    def seed(self, seed: int | Sequence[int] | None) -> None:
        """Give each game its own stream of deals. Nearby seeds share none."""
        if seed is None or isinstance(seed, int | np.integer):
            self.episodes["stream"] = _streams(seed, self.size)
        elif isinstance(seed, Sequence | np.ndarray) and len(seed) == self.size:
            self.episodes["stream"] = [_streams(each, 1)[0] for each in seed]
        else:
            raise InputError(f"seed must be a number or {self.size} numbers, not {quote(seed)}")

    def reset(self, options: Mapping[str, Any] | None = None) -> Frame:
        """Start every game: at the `deal` or `position` in the options, or else at random."""
        return self.start(self._requested_deals(options or {}))

    def start(self, deals: Sequence[Deal] | None) -> Frame:
        """Start every game at its own deal, or all at the only one, or all at random."""
        frame, games = self._new_frame(), np.arange(self.size)
        if deals is None:
            self.restart(games, frame)
        else:
            starts = self._starts(deals).take(games, mode="wrap")
            reset_games(games, starts, True, self.episodes, self.histories, *frame)
        self.started = True
        return frame

    def restart(self, games: Array, frame: Frame) -> None:
        """Start some games at random, and write what they show into the frame."""
        reset_games(games, self._pool, False, self.episodes, self.histories, *frame)

    def step(self, actions: Any, autoreset: bool) -> Frame:
        actions, frame = self._checked(actions), self._new_frame()
        if self.threads == 1:
            step_games(actions, self._pool, autoreset, self.episodes, self.histories, *frame)
            return frame

        def step_part(part: slice) -> None:
            histories = None if self.histories is None else self.histories[part]
            outputs = (array[part] for array in frame)
            step_games(
                actions[part], self._pool, autoreset, self.episodes[part], histories, *outputs
            )

        share_out(step_part, self.size, self.threads)
        return frame

    def masks(self) -> Array:
        self.require_started()
        masks: Array = self.episodes["mask"][:, : self.action_count].astype(bool)
        return masks

    def game(self, index: int) -> Game:
        """A copy of one game, so that playing on it cannot disturb the episode."""
        self.require_started()
        return Game(self.episodes["table"][[index]])

    def require_started(self) -> None:
        if not self.started:
            raise InputError("call reset() before using the env")

    def _new_frame(self) -> Frame:
        return Frame(
            np.empty((self.size, *self._space.shape), self._space.dtype),
            np.empty((self.size, self.action_count), np.int8),
            np.empty(self.size, OUTCOME),
        )

    def _checked(self, given: Any) -> Array:
        self.require_started()
        actions = np.asarray(given)
        if actions.shape != (self.size,) or actions.dtype.kind not in "iu":
            raise InputError(f"expected {self.size} whole-number actions, not {quote(given)}")
        actions = np.array(actions, np.int64)
        # Read as unsigned, a negative number is huge, so one pass checks both ends.
        if actions.view(np.uint64).max() >= self.action_count:
            raise InputError(f"every action must be from 0 to {self.action_count - 1}")
        if self.options.on_illegal == "raise":
            allowed = self.episodes["mask"][np.arange(self.size), actions]
            for game in np.flatnonzero((allowed == 0) & ~self.episodes["reported"]):
                raise IllegalMoveError(f"action {actions[game]} is masked in game {game}")
        return actions

    def _requested_deals(self, options: Mapping[str, Any]) -> Sequence[Deal] | None:
        for key in options:
            if key not in ("deal", "position"):
                raise unknown("reset option", key, ("deal", "position"))
        given = [value for value in options.values() if value is not None]
        if not given:
            return None
        if len(given) > 1:
            raise InputError("give either a deal or a position, not both")
        deals = read_deals(self.options.variant, given[0])
        if len(deals) in (1, self.size):
            return deals
        if not isinstance(given[0], str):
            raise InputError(f"give one deal or position, or {self.size}, not {len(deals)}")
        self.episodes["stream"] += np.uint64(1)
        picks = np.random.default_rng(self.episodes["stream"]).integers(len(deals), size=self.size)
        return [deals[pick] for pick in picks]

    def _starts(self, deals: Sequence[Deal]) -> Array:
        starts = np.zeros(len(deals), START)
        tables, numbers = starts["table"], starts["deal"]
        for index, deal in enumerate(deals):
            tables[index] = start_table(self.options.variant, deal)[0]
            numbers[index] = deal if isinstance(deal, int) else NO_DEAL
        return starts


def _streams(seed: int | None, count: int) -> Array:
    entropy = None if seed is None else whole_number("seed", seed, 0, 2**128)
    return np.random.SeedSequence(entropy).generate_state(count, np.uint64)
