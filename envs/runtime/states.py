"""States: games in progress as plain data, to save and restore.

A state holds a game and none of its env's arguments. Its table is the position at which the repeat
history starts, and a byte for each action since then follows. Only compiled code that cannot go
astray reads a state before its checksum has been found right.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.table import TABLE, Array, Record
from solitaire_gym.envs.engine.variants import VARIANTS, Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.runtime.options import STEP_LIMIT
from solitaire_gym.envs.runtime.repeats import ACTION_BITS, remember

# The fields leave no gaps, which NumPy would not copy.
_FIELDS = [
    ("checksum", np.uint64),
    ("table", TABLE),
    ("deal", np.int64),
    ("stream", np.uint64),
    ("steps", np.int32),
    ("remembered", np.int32),
    ("idle", np.int32),
    ("last_move", np.int16),
    ("reported", np.int16),
]
_HEAD = np.dtype(_FIELDS, align=True)
_HEAD_BYTES = _HEAD.itemsize
_NOT_STATES = "states come from get_state or sample_states"


def blank_states(count: int, longest_history: int) -> Array:
    """All have one size, so that NumPy can join them, unless a history is past the usual limit."""
    return np.zeros(count, _dtype(STEP_LIMIT * max(-(-longest_history // STEP_LIMIT), 1)))


def saved_states(episodes: Array, histories: Array | None) -> Array:
    states = blank_states(len(episodes), int(episodes["remembered"].max()))
    _save(episodes, histories, heads_of(states), actions_of(states))
    return sealed(states)


def resized(states: Array, longest_history: int) -> Array:
    """The same states, with room for a history of this length."""
    new = blank_states(len(states), int(longest_history))
    words = min(new.itemsize, states.itemsize) // 8
    _words(new)[:, :words] = _words(states)[:, :words]
    return new


def sealed(states: Array) -> Array:
    """The states, with their checksums written."""
    _seal(heads_of(states), _words(states))
    return states


def checked_states(given: Any, variants: Collection[Variant]) -> Array:
    """A flat array of sound states of these variants, or else InputError."""
    try:
        states = np.asarray(given)
    except (TypeError, ValueError):
        raise InputError(f"{_NOT_STATES}, and must all have one size") from None
    room = states.itemsize - _HEAD_BYTES
    if room < 0 or room % STEP_LIMIT or states.dtype != _dtype(room):
        raise InputError(f"{_NOT_STATES}, and {quote(given)} does not")
    states = np.require(states.reshape(-1), requirements=["C", "A"])
    if len(states) == 0:
        return states
    if (row := _first_damaged(heads := heads_of(states), _words(states))) >= 0:
        raise InputError(f"state {row:,} is damaged or was edited; {_NOT_STATES}")
    is_foreign = np.array([each not in variants for each in VARIANTS])[heads["table"]["variant"]]
    if is_foreign[row := int(is_foreign.argmax())]:
        name = VARIANTS[heads["table"]["variant"][row]].name
        raise InputError(f"state {row:,} is a game of {name}, which is not played here")
    return states


def load_states(states: Array, episodes: Array, histories: Array | None) -> None:
    """Put a checked state into each episode. The histories must have room."""
    _load(heads_of(states), actions_of(states), episodes, histories)


def heads_of(states: Array) -> Array:
    """A view without the actions, so that all lengths of them share their compiled code."""
    return np.ndarray(len(states), _HEAD, states.data, strides=(states.itemsize,))


def actions_of(states: Array) -> Array:
    return _words(states).view(np.uint8)[:, _HEAD_BYTES:]


@cache
def _dtype(room: int) -> np.dtype[np.void]:
    return np.dtype([*_FIELDS, ("actions", f"V{room}")], align=True) if room else _HEAD


def _words(states: Array) -> Array:
    return states.view(np.uint64).reshape(len(states), states.itemsize // 8)


@inlined
def _checksum(words: Array, remembered: int) -> np.uint64:
    """Of a state's words up to the end of what it remembers. A slice cannot reach past them."""
    total = salt = GOLDEN
    for word in words[1 : (_HEAD_BYTES + max(remembered, 0) + 7) // 8]:
        salt += GOLDEN
        total += mix(word + salt)
    return total


@compiled
def _seal(heads: Array, words: Array) -> None:
    for game in range(len(heads)):
        heads[game].checksum = _checksum(words[game], heads[game].remembered)


@compiled
def _first_damaged(heads: Array, words: Array) -> int:
    for game in range(len(heads)):
        remembered = heads[game].remembered
        if _HEAD_BYTES + remembered > 8 * words.shape[1]:
            return game
        if heads[game].checksum != _checksum(words[game], remembered):
            return game
    return -1


@inlined
def _copy_game(source: Record, target: Record) -> None:
    target.table, target.deal, target.stream = source.table, source.deal, source.stream
    target.steps, target.idle = source.steps, source.idle
    target.last_move, target.reported = source.last_move, source.reported


@compiled
def _save(episodes: Array, histories: Array | None, heads: Array, actions: Array) -> None:
    for game in range(len(episodes)):
        episode, state = episodes[game], heads[game]
        _copy_game(episode, state)
        if histories is not None and episode.remembered:
            state.table, state.remembered = episode.origin, episode.remembered
            for past in range(episode.remembered):
                actions[game, past] = histories[episode.history + past] & ACTION_BITS


@compiled
def _load(heads: Array, actions: Array, episodes: Array, histories: Array | None) -> None:
    for game in range(len(episodes)):
        episode = episodes[game]
        _copy_game(heads[game], episode)
        episode.remembered = 0
        rules.survey(episode.table, episode.survey)
        for byte in actions[game, : heads[game].remembered]:
            action = int(np.int64(byte))
            move = rules.move_of(episode.table, episode.survey, action)
            if histories is not None:
                remember(episode, action, move, histories)
            rules.play(episode.table, move)
            rules.survey_after(episode.table, move, episode.survey)
