"""Masking the moves that lead back to an earlier position.

No move puts a card where it does not fit. So after a move that takes a card off such a place, no
earlier position can return, and nor can it after a deal or after cards have gone home. A game's
*history* is its moves since then: for each, the hash of the position that it reached.

A hash is the sum, over all cards, of the card times a weight for its place, less that sum at the
start of the history. A move changes it by one product, and hidden cards never enter it.
"""

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, NO_CARD
from solitaire_gym.envs.engine.masks import BITS, WORDS
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import CHUNK, HOME, WASTE, Array, Record, card_at, height
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import differences, load, load_from, matches, store

FILTER_WORDS = 16
"""A Bloom filter of a history's hashes spares most moves a search of it."""
ACTION_BITS = 0xFF
"""An entry of a history is a hash, whose lowest byte is free, and there the move's action."""
_NO_HASH = -1
_LANES = 8
_MOST_ACTIONS = BITS * WORDS

# Going up a pile multiplies the weight by a constant, so a run has one sum wherever it lies.
_ODD = np.random.SeedSequence(0).generate_state(CHUNK + 1, np.uint64).view(np.int64) | 1
_POWERS = np.cumprod(np.full(DECK_SIZE + 1, _ODD[CHUNK] & ~7 | 3))
_WEIGHTS = np.outer(_ODD[:CHUNK] * (ACTION_BITS + 1), _POWERS)
_RUN_SUMS = np.array(
    [
        [(top + np.arange(count)[::-1]) @ _POWERS[:count] for count in range(CHUNK)]
        for top in range(FACE_DOWN)
    ]
)


@inlined
def remember(episode: Record, action: int, move: int, histories: Array) -> None:
    """Call this before the move is made. If cards then go home, empty the history."""
    if not can_be_undone(episode.table, move):
        episode.remembered = 0
        return
    if episode.remembered == 0:
        episode.origin, episode.hash = episode.table, 0
        store(episode.filter, 0, load(episode.filter, 0, FILTER_WORDS) & 0)
        episode.filter[0] = 1  # The place of the first hash, 0.
    episode.hash = there = _hash_after(episode, move)
    word, bits = _filter_place(there)
    episode.filter[word] |= bits
    histories[episode.history + episode.remembered] = there | action
    episode.remembered += 1


@inlined
def can_be_undone(table: Record, move: int) -> bool:
    """Unless it finishes a run."""
    source, target, count = unpack(move)
    beneath = card_at(table, source, count)
    fits = rules.fits_on(table, card_at(table, source, count - 1), beneath)
    return bool(((beneath == NO_CARD) | fits) & (source < WASTE) & (target != HOME))


@inlined
def _hash_after(episode: Record, move: int) -> int:
    """After a move that cannot be undone, this is the hash of no position."""
    table, (source, target, count) = episode.table, unpack(move)
    gain = _WEIGHTS[target, np.uint64(height(table, target))]
    gain -= _WEIGHTS[source, np.uint64(height(table, source) - count)]
    run = _RUN_SUMS[np.uint8(episode.survey.tops[source]), count]
    return _NO_HASH if move == DEAL else int(episode.hash + run * gain)


@inlined
def _filter_place(hashed: int) -> tuple[int, int]:
    """A word of the filter and three of its bits, all chosen by the top of the hash."""
    bits = 1 << (hashed >> 52 & 63) | 1 << (hashed >> 46 & 63) | 1 << (hashed >> 40 & 63)
    return hashed >> 58 & FILTER_WORDS - 1, bits


@inlined
def mask_repeats(episode: Record, histories: Array) -> bool:
    """Take the repeats out of the allowed actions. Returns whether that leaves none."""
    if episode.remembered == 0:
        return False
    # The first loop has no branch that a processor could not foresee, and settles most moves.
    suspects, count = scratch(_MOST_ACTIONS, np.uint8), 0
    before = histories[episode.history + episode.remembered - 2] & ~ACTION_BITS
    before = before if episode.remembered > 1 else 0
    for word in range(WORDS):
        allowed = waiting = episode.allowed[word]
        while waiting:
            action = BITS * word + lowest_bit(waiting)
            there = _hash_after(episode, rules.move_of(episode.table, episode.survey, action))
            place, bits = _filter_place(there)
            suspects[count] = action
            count += (episode.filter[place] & bits == bits) & (there != before)
            allowed ^= waiting & -waiting & -int(there == before)
            waiting &= waiting - 1
        episode.allowed[word] = allowed
    for index in range(count):
        action = int(np.int64(suspects[index]))
        there = _hash_after(episode, rules.move_of(episode.table, episode.survey, action))
        is_repeat = _was_reached(episode, there, histories)
        episode.allowed[action >> 6] ^= int(is_repeat) << action % BITS
    return not differences(load(episode.allowed, 0, WORDS), 0)


@inlined
def _was_reached(episode: Record, there: int, histories: Array) -> bool:
    """The latest entries come first, since most repeats undo a recent move."""
    left = 0 if there == 0 else episode.remembered
    while left > 0:
        entries = load_from(histories, episode.history + left - _LANES, _LANES)
        if matches(entries & ~ACTION_BITS, there) >> max(_LANES - left, 0):
            return True
        left -= _LANES
    return there == 0


def with_room(episodes: Array, histories: Array, steps: int) -> Array:
    """A new array for the games' histories, in which each can grow for so many steps."""
    roomy = np.zeros(_LANES + int(episodes["remembered"].sum()) + steps * len(episodes), np.int64)
    _move_histories(episodes, histories, roomy, steps)
    return roomy


def make_room(episodes: Array, lengths: Array, steps: int) -> Array:
    """Like `with_room`, for histories of these lengths that are still to be written."""
    episodes["remembered"] = 0
    ends = _LANES + np.cumsum(lengths + steps, dtype=np.int64)
    episodes["history"] = ends - lengths - steps
    return np.zeros(ends[-1], np.int64)


@compiled
def _move_histories(episodes: Array, old: Array, new: Array, steps: int) -> None:
    first = _LANES  # So that a vector can end at any entry.
    for game in range(len(episodes)):
        episode = episodes[game]
        for past in range(episode.remembered):
            new[first + past] = old[episode.history + past]
        episode.history = first
        first += episode.remembered + steps
