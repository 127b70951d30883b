"""Masks: kept as bit sets of actions, and shown as bytes."""

import numpy as np

from solitaire_gym.envs.engine.table import HOME, Array
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.vectors import as_bytes, store, store_from

WORDS, BITS = 4, 64
"""A bit set of actions is an array of so many int64."""
NO_ACTION = -1
FIRST_EMPTY, AS_FITS = HOME + 1, 0
"""What an action may say in place of its target, and of its count of cards."""


@inlined
def add(words: Array, first: int, bits: int) -> None:
    """Add up to 16 actions, from the first on."""
    word, shift = divmod(first, BITS)
    words[word] |= bits << shift
    if shift > BITS - 16:
        words[word + 1] |= bits >> BITS - shift


@inlined
def allows(actions: Array, action: int) -> bool:
    return bool(actions[action >> 6] >> (action & BITS - 1) & 1)


@inlined
def spread(actions: Array, count: int, mask: Array) -> None:
    """Write a byte for each action. The last vector overlaps, to end where the mask does."""
    whole, rest = divmod(count, BITS)
    for word in range(whole):
        store(mask, word, as_bytes(actions[word], BITS))
    overlap = actions[whole - 1] >> rest & (1 << BITS - rest) - 1
    store_from(mask, count - BITS, as_bytes(overlap | actions[whole] << BITS - rest, BITS))


def as_bools(actions: Array, count: int) -> Array:
    """The masks for an array of bit sets."""
    words = np.ascontiguousarray(actions, "<i8")
    return np.unpackbits(words.view(np.uint8), axis=1, count=count, bitorder="little").view(bool)
