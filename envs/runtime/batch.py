"""A batch of games behind checked calls. The env classes are thin adapters over it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from solitaire_gym.common.errors import IllegalMoveError, InputError, quote, whole_number
from solitaire_gym.envs.engine.masks import as_bools
from solitaire_gym.envs.engine.moves import Move, to_move
from solitaire_gym.envs.engine.rewards import REWARDS
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.sampling import MAX_SEED, streams_from
from solitaire_gym.envs.engine.table import Array, blank_tables
from solitaire_gym.envs.engine.variants import VARIANTS, Variant, find_variants
from solitaire_gym.envs.formats.deal_sets import Deal, DealSet, read_deals
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.runtime.episodes import (
    EPISODE,
    NO_MOVE,
    OUTCOME,
    START,
    reset_games,
    show_games,
    step_game,
    step_games,
)
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.runtime.repeats import make_room, with_room
from solitaire_gym.envs.runtime.starts import (
    ResetOptions,
    chosen_deals,
    request_for_each,
    requested,
    starts_of,
)
from solitaire_gym.envs.runtime.states import checked_states, load_states, resized, saved_states
from solitaire_gym.envs.runtime.threads import MAX_THREADS, share_out

MAX_ENVS = 1_000_000
_FEWEST_STEPS_OF_ROOM, _ENTRIES_OF_ROOM = 32, 2048
"""Repeat histories take the memory that they need, and are laid out anew after so many steps."""

Seed: TypeAlias = int | Sequence[int | None] | None
"""One seed for the whole batch, or one for each game."""


class Frame(NamedTuple):
    """What a reset or a step gives. The arrays are new each time."""

    observations: Array
    masks: Array
    outcomes: Array


class Batch:
    """Games that step together. No call lets a bad argument through to compiled code."""

    def __init__(self, options: EnvOptions, size: int, threads: int = 1) -> None:
        self.options = options
        self.size = size = whole_number("num_envs", size, 1, MAX_ENVS)
        self.threads = min(whole_number("threads", threads, 1, MAX_THREADS), size)
        self.action_count = action_count(options.variant)
        self.episodes = np.zeros(size, EPISODE)
        self._room = self._steps_left = max(_FEWEST_STEPS_OF_ROOM, _ENTRIES_OF_ROOM // size)
        self.histories: Array | None = None
        self._empty_histories(np.zeros(size, int))
        self.episodes["table"] = blank_tables(options.variant)
        self.episodes["reward"] = REWARDS.index(options.reward)
        for name in ("reveal", "max_steps"):
            self.episodes[name] = getattr(options, name)
        self.episodes["patience"] = options.patience or 0
        self._pools: dict[Variant, Array] = {}
        """The starts to draw from, for each variant that the batch has been given."""
        self.assign([options.variant])
        self._space = options.observation_space()
        self.started = False
        self.seed(None)

    def assign(self, variants: Sequence[Variant]) -> None:
        """Give the games these variants in turn, from the next start of each."""
        pools, deals = dict(self._pools), self.options.deals
        for variant in dict.fromkeys(variants):
            if variant not in pools:
                pools[variant] = starts_of(
                    variant, [] if deals is None else read_deals(variant, deals)
                )
        if len(pools) > len(self._pools):
            self._pools, self._pool = pools, _joined(list(pools.values()))
        counts = np.array([len(pool) for pool in pools.values()])
        places = np.resize([list(pools).index(variant) for variant in variants], self.size)
        self.episodes["next_variant"] = np.array([VARIANTS.index(each) for each in pools])[places]
        self.episodes["first_start"] = (counts.cumsum() - counts)[places]
        self.episodes["start_count"] = counts[places]

    def mix(self, names: Sequence[str]) -> None:
        """Like `assign`, for the names of variants that must be able to share this batch."""
        variants = find_variants(names)
        find_variants([each.name for each in (self.options.variant, *variants)])
        if len(variants) > self.size:
            raise InputError(f"{self.size} games cannot play a list of {len(variants)} variants")
        self.assign(variants)

    def seed(self, seed: Seed) -> None:
        """Give each game its own stream of deals. Nearby seeds share none.

        In a list, None leaves that game's stream as it is.
        """
        seed, streams = checked_seed(seed, self.size), self.episodes["stream"]
        if isinstance(seed, list):
            for game, each in enumerate(seed):
                if each is not None:
                    streams[game] = streams_from(each, 1)[0]
        else:
            streams[:] = streams_from(seed, self.size)

    def reset(self, options: ResetOptions = None, games: Array | None = None) -> Frame:
        """Start all or some games: at the `deal` or `position` in the options, or at random."""
        given = requested(options)
        if games is not None or (given is not None and len(self._pools) > 1):
            games = np.arange(self.size) if games is None else games
            return self._reset_some(request_for_each(given, games, self.size), in_order=True)
        if given is None:
            return self.start(None)
        deals = read_deals(self.options.variant, given)
        return self.start(chosen_deals(given, deals, self.episodes["stream"]))

    def reset_each(self, options: Sequence[ResetOptions]) -> Frame:
        """Start each game as a single env would, with options of its own."""
        if len(options) != self.size:
            raise InputError(f"give options for {self.size} games, not for {len(options)}")
        return self._reset_some(dict(enumerate(map(requested, options))))

    def _reset_some(self, requests: Mapping[int, Any], in_order: bool = False) -> Frame:
        """Start these games, each at what it asks for or at random. The others stay as they are.

        With `in_order`, a set that has a deal for each game is shared out, and not drawn from.
        """
        asking = {game: given for game, given in requests.items() if given is not None}
        starts = np.zeros(self.size if asking else 0, START)
        sets: dict[tuple[Variant, int], DealSet] = {}
        for place, (game, given) in enumerate(asking.items()):
            variant = VARIANTS[self.episodes["next_variant"][game]]
            # Games often share one request, which is then read only once.
            if (key := (variant, id(given))) not in sets:
                sets[key] = read_deals(variant, given)
            deals: Sequence[Deal] = sets[key]
            if in_order and len(deals) in (self.size, len(asking)):
                deals = [deals[game if len(deals) == self.size else place]]
            deals = chosen_deals(given, deals, self.episodes["stream"][game : game + 1])
            starts[game] = starts_of(variant, deals)[0]
        frame = self._new_frame() if len(requests) == self.size else self._shown()
        reset_games(np.array([*asking], int), starts, True, self.episodes, self.histories, *frame)
        self.restart(np.array([game for game in requests if game not in asking], int), frame)
        self.started = True
        return frame

    def start(self, deals: Sequence[Deal] | None) -> Frame:
        """Start every game at its own deal, or all at the only one, or all at random."""
        frame, games = self._new_frame(), np.arange(self.size)
        if deals is None:
            self.restart(games, frame)
        else:
            starts = starts_of(self.options.variant, deals).take(games, mode="wrap")
            reset_games(games, starts, True, self.episodes, self.histories, *frame)
        self.started = True
        return frame

    def restart(self, games: Array, frame: Frame) -> None:
        """Start some games at random, and write what they show into the frame."""
        reset_games(games, self._pool, False, self.episodes, self.histories, *frame)

    def restart_at(self, games: Array, starts: Array, frame: Frame) -> None:
        """Like `restart`, at given starts. `starts` has one for each game of the batch."""
        reset_games(games, starts, True, self.episodes, self.histories, *frame)

    def step(self, actions: Any, autoreset: bool) -> Frame:
        """Step every game. With `autoreset`, one that has ended starts anew instead."""
        actions, frame = self._checked(actions), self._new_frame()
        self._count_step()
        if self.threads == 1:
            step_games(actions, self._pool, autoreset, self.episodes, self.histories, *frame)
            return frame

        def step_part(part: slice) -> None:
            episodes, outputs = self.episodes[part], (array[part] for array in frame)
            step_games(actions[part], self._pool, autoreset, episodes, self.histories, *outputs)

        share_out(step_part, self.size, self.threads)
        return frame

    def step_one(
        self, action: int, observation: Array, mask: Array
    ) -> tuple[float, bool, int, int]:
        """Step the only game by an action of the space, as `step_game` does."""
        self._count_step()
        return step_game(action, self.episodes, self.histories, observation, mask)

    def keep(self, games: Array) -> None:
        """Drop all the other games."""
        self.size, self.episodes = len(games), self.episodes[games]

    def get_states(self, games: Any = slice(None)) -> Array:
        self.require_started()
        return saved_states(self.episodes[games], self.histories)

    def set_states(self, given: Any) -> Frame:
        """Go on from these states. If one is refused, no game changes."""
        states = checked_states(given, self._pools)
        if len(states) != self.size:
            raise InputError(f"give {self.size:,} states, one for each game, not {len(states):,}")
        if (is_late := states["steps"] > self.options.max_steps).any():
            raise InputError(f"state {is_late.argmax():,} is past this env's max_steps")
        self._empty_histories(states["remembered"])
        load_states(states, self.episodes, self.histories)
        self.started = True
        return self._shown()

    def set_state_of(self, game: int, given: Any) -> Frame:
        """Like `set_states`, for one game."""
        if len(state := checked_states(given, self._pools)) != 1:
            raise InputError(f"give one state, not {len(state):,}")
        states = self.get_states()
        longest = max(state["remembered"].max(), states["remembered"].max())
        states, state = (resized(each, longest) for each in (states, state))
        states[game] = state[0]
        return self.set_states(states)

    def masks(self, games: Any = slice(None)) -> Array:
        self.require_started()
        return as_bools(self.episodes["allowed"][games], self.action_count)

    def game(self, index: int) -> Game:
        """A copy of one game, so that playing on it cannot disturb the episode."""
        self.require_started()
        return Game(self.episodes["table"][[index]])

    def last_move(self, index: int) -> Move | None:
        """The move that one game's latest legal action made."""
        packed = int(self.episodes["last_move"][index])
        if not self.started or packed == NO_MOVE:
            return None
        return to_move(packed, self.options.variant.family.moves_runs)

    def require_started(self) -> None:
        if not self.started:
            raise InputError("call reset() before using the env")

    def _empty_histories(self, lengths: Array) -> None:
        if self.options.mask_repeats:
            self.histories = make_room(self.episodes, lengths, self._room)
            self._steps_left = self._room

    def _count_step(self) -> None:
        if not self._steps_left and self.histories is not None:
            self.histories = with_room(self.episodes, self.histories, self._room)
            self._steps_left = self._room
        self._steps_left -= 1

    def _shown(self) -> Frame:
        self.require_started()
        show_games(self.episodes, self.histories, *(frame := self._new_frame()))
        return frame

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
            allowed = self.masks()[np.arange(self.size), actions]
            for game in np.flatnonzero(~allowed & ~self.episodes["reported"]):
                raise IllegalMoveError(f"action {actions[game]} is masked in game {game}")
        return actions


def _joined(pools: list[Array]) -> Array:
    """One pool can be large, and is not copied."""
    return pools[0] if len(pools) == 1 else np.concatenate(pools, dtype=START)


def checked_seed(seed: Any, size: int) -> int | list[int | None] | None:
    """A `Seed` for a batch of this size, in Python's own types."""
    if isinstance(seed, np.ndarray):
        seed = seed.tolist()
    if isinstance(seed, str) or not isinstance(seed, Sequence):
        return None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
    if len(seed) != size:
        raise InputError(f"seed must be a number or {size} numbers, not {quote(seed)}")
    return [None if each is None else whole_number("seed", each, 0, MAX_SEED) for each in seed]
