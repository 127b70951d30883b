"""The transposition table: the set of positions that a search has seen, by their fingerprints."""

import numpy as np

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.jit.compiled import compiled, inlined


def new_seen_set(capacity: int) -> Array:
    """An open-addressing table of fingerprints, at most half full with `capacity` of them."""
    return np.zeros(2 << capacity.bit_length(), np.uint64)


@inlined
def add_if_new(seen: Array, key: np.uint64) -> bool:
    """Add a fingerprint to a table that has room, and say whether it was absent."""
    last = len(seen) - 1
    slot = int(np.int64(key >> np.uint64(1))) & last
    while seen[slot] != 0:
        if seen[slot] == key:
            return False
        slot = slot + 1 & last
    seen[slot] = key
    return True


@compiled
def rehash(seen: Array, larger: Array) -> None:
    """Copy every fingerprint into a larger table."""
    for key in seen:
        if key != 0:
            add_if_new(larger, key)
