"""A batch of games behind checked calls. The env classes are thin adapters over it."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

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
from solitaire_gym.envs.engine.moves import Move, to_move
from solitaire_gym.envs.engine.table import Array, blank_tables
from solitaire_gym.envs.engine.variants import SPIDER
from solitaire_gym.envs.rewards import REWARDS
from solitaire_gym.envs.runtime.episodes import (
    EPISODE,
    NO_DEAL,
    NO_MOVE,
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
MAX_SEED = 2**128

Seed: TypeAlias = int | Sequence[int | None] | None
"""One seed for the whole batch, or one for each game."""
ResetOptions: TypeAlias = Mapping[str, Any] | None


class Frame(NamedTuple):
    """What a reset or a step gives. The arrays are new each time."""

    observations: Array
    masks: Array
    outcomes: Array


class Batch:
    """Games of one variant. No call lets a bad argument through to compiled code."""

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

    def seed(self, seed: Seed) -> None:
        """Give each game its own stream of deals. Nearby seeds share none.

        In a list, None leaves that game's stream as it is.
        """
        seed, streams = checked_seed(seed, self.size), self.episodes["stream"]
        if isinstance(seed, list):
            for game, each in enumerate(seed):
                if each is not None:
                    streams[game] = _streams(each, 1)[0]
        else:
            streams[:] = _streams(seed, self.size)

    def reset(self, options: ResetOptions = None) -> Frame:
        """Start every game: at the `deal` or `position` in the options, or else at random."""
        given = _requested(options)
        if given is None:
            return self.start(None)
        deals = read_deals(self.options.variant, given)
        return self.start(_chosen(given, deals, self.episodes["stream"]))

    def reset_each(self, options: Sequence[ResetOptions]) -> Frame:
        """Start each game as a single env would, with options of its own."""
        if len(options) != self.size:
            raise InputError(f"give options for {self.size} games, not for {len(options)}")
        requests = [_requested(each) for each in options]
        # Games often share one request, which is then read only once.
        unique = {id(given): given for given in requests if given is not None}
        sets = {key: read_deals(self.options.variant, given) for key, given in unique.items()}
        streams, is_random = self.episodes["stream"], np.array([each is None for each in requests])
        games = np.flatnonzero(~is_random)
        deals = [
            _chosen(requests[game], sets[id(requests[game])], streams[game : game + 1])[0]
            for game in games
        ]
        frame, starts = self._new_frame(), np.zeros(self.size, START)
        starts[games] = self._starts(deals)
        reset_games(games, starts, True, self.episodes, self.histories, *frame)
        self.restart(np.flatnonzero(is_random), frame)
        self.started = True
        return frame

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
        """Step every game. With `autoreset`, one that has ended starts anew instead."""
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

    def last_move(self, index: int) -> Move | None:
        """The move that one game's latest legal action made."""
        packed = int(self.episodes["last_move"][index])
        if not self.started or packed == NO_MOVE:
            return None
        return to_move(packed, self.options.variant.family == SPIDER)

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

    def _starts(self, deals: Sequence[Deal]) -> Array:
        starts = np.zeros(len(deals), START)
        tables, numbers = starts["table"], starts["deal"]
        for index, deal in enumerate(deals):
            tables[index] = start_table(self.options.variant, deal)[0]
            numbers[index] = deal if isinstance(deal, int) else NO_DEAL
        return starts


def checked_seed(seed: Any, size: int) -> int | list[int | None] | None:
    """A `Seed` for a batch of this size, in Python's own types."""
    if isinstance(seed, np.ndarray):
        seed = seed.tolist()
    if isinstance(seed, str) or not isinstance(seed, Sequence):
        return None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    if len(seed) != size:
        raise InputError(f"seed must be a number or {size} numbers, not {quote(seed)}")
    return [None if each is None else whole_number("seed", each, 0, MAX_SEED) for each in seed]


def _streams(seed: int | None, count: int) -> Array:
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)


def _requested(options: ResetOptions) -> Any:
    """The `deal` or the `position` that reset options ask for, or None."""
    if not isinstance(options := options or {}, Mapping):
        raise InputError(f"reset options are a dictionary, not {quote(options)}")
    for key in options:
        if key not in ("deal", "position"):
            raise unknown("reset option", key, ("deal", "position"))
    given = [value for value in options.values() if value is not None]
    if len(given) > 1:
        raise InputError("give either a deal or a position, not both")
    return given[0] if given else None


def _chosen(given: Any, deals: Sequence[Deal], streams: Array) -> Sequence[Deal]:
    """The deals for the games that own these streams: as they are, or drawn from a set."""
    if len(deals) in (1, len(streams)):
        return deals
    if not isinstance(given, str | os.PathLike):
        each = f", or {len(streams)}" if len(streams) > 1 else ""
        raise InputError(f"give one deal or position{each}, not {len(deals)}")
    streams += np.uint64(1)
    picks = np.random.default_rng(streams).integers(len(deals), size=len(streams))
    return [deals[pick] for pick in picks]
