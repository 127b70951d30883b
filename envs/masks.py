"""Masks: kept as bit sets of actions, and shown as bytes."""

import numpy as np

from solitaire_gym.envs.actions import (
    FIRST_SPLIT,
    MARIA_DEAL,
    MARIA_PLACES,
    SPIDER_DEAL,
    SPLITS_PER_COLUMN,
)
from solitaire_gym.envs.engine.spider import COLUMNS
from solitaire_gym.envs.engine.table import HOME, Array, Record, Table
from solitaire_gym.envs.engine.variants import SPIDER
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.jit.vectors import as_bytes, store, store_from

WORDS, _BITS = 4, 64
"""A bit set of actions is an array of so many int64."""


@inlined
def find_legal(table: Table, found: Record, actions: Array) -> None:
    """Write the bit set of the legal actions, given the position's survey."""
    words = scratch(WORDS, np.int64)  # These stay in registers.
    if table.family == SPIDER:
        for source in range(COLUMNS):
            _add(words, COLUMNS * source, found.targets[source])
        if found.empty:
            for source in range(COLUMNS):
                splits = (1 << found.movable[source]) - 1 >> 1
                _add(words, FIRST_SPLIT + SPLITS_PER_COLUMN * source, splits)
        _add(words, SPIDER_DEAL, int(found.can_deal))
    else:
        for source in range(MARIA_PLACES):
            piles, home = found.targets[source] & ~(1 << HOME), found.targets[source] >> HOME
            _add(words, MARIA_PLACES * source, piles | home << MARIA_PLACES - 1)
        _add(words, MARIA_DEAL, int(found.can_deal))
    for index in range(WORDS):
        actions[index] = words[index]


@inlined
def _add(words: Array, first: int, bits: int) -> None:
    """Add up to 16 actions, from the first on."""
    word, shift = divmod(first, _BITS)
    words[word] |= bits << shift
    if shift > _BITS - 16:
        words[word + 1] |= bits >> _BITS - shift


@inlined
def allows(actions: Array, action: int) -> bool:
    return bool(actions[action >> 6] >> (action & _BITS - 1) & 1)


@inlined
def bar(actions: Array, action: int) -> None:
    actions[action >> 6] &= ~(1 << (action & _BITS - 1))


@inlined
def write_mask(table: Table, actions: Array, mask: Array) -> None:
    if table.family == SPIDER:
        _spread(actions, SPIDER_DEAL + 1, mask)
    else:
        _spread(actions, MARIA_DEAL + 1, mask)


@inlined
def _spread(actions: Array, count: int, mask: Array) -> None:
    """The last vector overlaps the one before, so that it ends where the mask does."""
    whole, rest = divmod(count, _BITS)
    for word in range(whole):
        store(mask, word, as_bytes(actions[word], _BITS))
    overlap = actions[whole - 1] >> rest & (1 << _BITS - rest) - 1
    store_from(mask, count - _BITS, as_bytes(overlap | actions[whole] << _BITS - rest, _BITS))


def as_bools(actions: Array, count: int) -> Array:
    """The masks for an array of bit sets."""
    words = np.ascontiguousarray(actions, "<i8")
    return np.unpackbits(words.view(np.uint8), axis=1, count=count, bitorder="little").view(bool)
