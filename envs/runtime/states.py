"""States: games in progress as plain data, to save, restore and sample.

A state holds a game and none of its env's arguments. Only compiled code that cannot go astray reads
one before its checksum has been found right.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.sampling import streams_from
from solitaire_gym.envs.engine.table import TABLE, Array, Record, blank_tables
from solitaire_gym.envs.engine.variants import VARIANTS, Variant, find_variants
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.observations.reading import boards_of, sample_table
from solitaire_gym.envs.runtime.episodes import NO_DEAL, NO_MOVE

# The fields leave no gaps, which NumPy would not copy. With `mask_repeats`, "history" follows.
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
STATE = np.dtype(_FIELDS, align=True)
_WORDS = STATE.itemsize // 8
_NOT_STATES = "states come from get_state or sample_states"


def sample_states(
    variant: str | Sequence[str], observations: Any, seed: int | None = None
) -> Array:
    """Make a state for each observation, with its unseen cards drawn at random.

    Every arrangement that a view allows is equally likely, and each row is drawn by itself: repeat
    an observation to get many samples of it. No hidden card is read, even if it is revealed.

    Args:
        variant: A variant's name or env id, or for a mixed batch one for each observation.
        observations: One `"board"` or `"flat"` observation, or a batch of them.
        seed: The same seed and views give the same states. With None each call differs.

    Returns:
        An array of states for `set_state`. An observation does not tell the past, so each has
        taken no steps, made no moves and remembers no position.

    Raises:
        InputError: No game of that variant has such an observation, or the seed is wrong.
    """
    boards, variants = boards_of(observations), find_variants(variant)
    if len(variants) not in (1, len(boards)):
        raise InputError(f"give one variant or {len(boards):,}, not {len(variants):,}")
    states = np.zeros(len(boards), STATE)
    states["table"] = blank_tables(variants[0])
    states["table"]["variant"] = [VARIANTS.index(each) for each in variants]
    if (row := _sample(boards, streams_from(seed, len(boards)), states, _words(states))) >= 0:
        name = variants[row % len(variants)].name
        raise InputError(f"no game of {name} has observation {row:,}")
    return states


def saved_states(episodes: Array, histories: Array | None) -> Array:
    states = np.zeros(len(episodes), _dtype(0 if histories is None else histories.shape[1]))
    _save(episodes, histories, _heads(states), _words(states))
    return states


def load_states(
    given: Any, episodes: Array, histories: Array | None, variants: Collection[Variant]
) -> None:
    """Put a state into each episode, or raise InputError and change none."""
    states = _as_states(given)
    if len(states) != len(episodes):
        raise InputError(f"give {len(episodes):,} states, one for each game, not {len(states):,}")
    heads, words = _heads(states), _words(states)
    if (row := _first_damaged(heads, words)) >= 0:
        raise InputError(f"state {row:,} is damaged or was edited; {_NOT_STATES}")
    is_foreign = np.array([each not in variants for each in VARIANTS])[heads["table"]["variant"]]
    if is_foreign[row := int(is_foreign.argmax())]:
        name = VARIANTS[heads["table"]["variant"][row]].name
        raise InputError(f"state {row:,} is a game of {name}, which this env does not play")
    if (is_late := heads["steps"] > episodes["max_steps"]).any():
        raise InputError(f"state {is_late.argmax():,} is past this env's max_steps")
    _load(heads, words, episodes, histories)


def _dtype(history: int) -> np.dtype[np.void]:
    return (
        np.dtype([*_FIELDS, ("history", np.uint64, (history,))], align=True) if history else STATE
    )


def _as_states(given: Any) -> Array:
    try:
        states = np.asarray(given)
    except (TypeError, ValueError):
        raise InputError(f"{_NOT_STATES}, and all from the same kind of env") from None
    if states.dtype != _dtype(max(states.itemsize // 8 - _WORDS, 0)):
        raise InputError(f"{_NOT_STATES}, and {quote(given)} does not")
    return np.require(states.reshape(-1), requirements=["C", "A"])


def _heads(states: Array) -> Array:
    """A view without the histories, so that all lengths of them share their compiled code."""
    return np.ndarray(len(states), STATE, states.data, strides=(states.itemsize,))


def _words(states: Array) -> Array:
    return states.view(np.uint64).reshape(len(states), states.itemsize // 8)


@inlined
def _checksum(words: Array, remembered: int) -> np.uint64:
    """Of a state's words up to the end of what it remembers. A slice cannot reach past them."""
    total = salt = GOLDEN
    for word in words[1 : _WORDS + max(remembered, 0)]:
        salt += GOLDEN
        total += mix(word + salt)
    return total


@inlined
def _copy_game(source: Record, target: Record) -> None:
    target.table, target.deal, target.stream = source.table, source.deal, source.stream
    target.steps, target.idle, target.remembered = source.steps, source.idle, source.remembered
    target.last_move, target.reported = source.last_move, source.reported


@compiled
def _save(episodes: Array, histories: Array | None, heads: Array, words: Array) -> None:
    for game in range(len(episodes)):
        state = heads[game]
        _copy_game(episodes[game], state)
        if histories is not None:
            for past in range(state.remembered):
                words[game, _WORDS + past] = histories[game, past]
        state.checksum = _checksum(words[game], state.remembered)


@compiled
def _first_damaged(heads: Array, words: Array) -> int:
    for game in range(len(heads)):
        remembered = heads[game].remembered
        if _WORDS + remembered > words.shape[1]:
            return game
        if heads[game].checksum != _checksum(words[game], remembered):
            return game
    return -1


@compiled
def _load(heads: Array, words: Array, episodes: Array, histories: Array | None) -> None:
    """A game remembers one position more than its steps at most, so its history has room."""
    for game in range(len(episodes)):
        episode = episodes[game]
        _copy_game(heads[game], episode)
        if histories is None:
            episode.remembered = 0
        else:
            for past in range(episode.remembered):
                histories[game, past] = words[game, _WORDS + past]


@compiled
def _sample(boards: Array, streams: Array, states: Array, words: Array) -> int:
    """Returns the first row that no game has, or -1."""
    for row in range(len(boards)):
        state = states[row]
        if not sample_table(boards[row], streams[row], state.table):
            return row
        state.deal, state.stream, state.last_move = NO_DEAL, mix(streams[row]), NO_MOVE
        state.checksum = _checksum(words[row], 0)
    return -1
