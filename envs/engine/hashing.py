"""Random numbers and fingerprints of positions, both from the SplitMix64 mixing function."""

import numpy as np

from solitaire_gym.envs.engine.table import STOCK, WASTE, Table, height
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import load_word

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""SplitMix64 adds this to its state for each number, and returns the state mixed."""


@inlined
def mix(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@inlined
def pile_fingerprint(table: Table, pile: int, salt: int) -> np.uint64:
    """The pile is read eight cards at a time, shifting out what lies past its end."""
    first, end = table.start[pile], table.start[pile + 1]
    word = np.uint64(salt << 8 | end - first) * GOLDEN
    for index in range(first, end, 8):
        excess = np.uint64(8 * max(index + 8 - end, 0))
        word = mix(word ^ load_word(table.cards, index) << excess)
    return word


@inlined
def pile_share(table: Table, pile: int, piles_differ: bool, salt: int) -> np.uint64:
    """What a pile adds to the table's fingerprint."""
    place = pile + 1 if piles_differ or pile == WASTE else 0
    return pile_fingerprint(table, pile, salt << 8 | place)


@compiled
def fingerprint(table: Table, piles_differ: bool, salt: int) -> np.uint64:
    """64 bits, never all zero, that tell apart the positions of one game.

    It is a sum over the piles, so their order counts only when `piles_differ`. Another `salt`
    gives an independent fingerprint.
    """
    total = np.uint64(height(table, STOCK))
    for pile in range(WASTE + 1):
        total += pile_share(table, pile, piles_differ, salt)
    return max(total, np.uint64(1))
