"""The compound moves that carry all or part of a pile's top sequence, in any family."""

import numpy as np

from solitaire_gym.agents.search.compound import compound
from solitaire_gym.agents.search.records import EMPTY
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, lowest_bit

MAX_CHILDREN = 2048 + MAX_MOVES
"""Above the number of compound and single moves in any position."""


@inlined
def add_carries(
    pile: Record, source: int, topped_by: Array, unfit: int, moves: Array, found: int
) -> int:
    """Add a pile's carries to `moves`, and return their new number.

    `topped_by[class]` is the bit set of the piles with such a top card. Nothing may be parked on
    the `unfit` piles.
    """
    room = 1 << count_bits(topped_by[EMPTY])
    stretch = longest = 0
    for unit in range(pile.units):
        stretch += 1
        longest = max(longest, stretch)
        if stretch > room:
            break
        count, fits = pile.unit_ends[unit], np.int64(topped_by[pile.unit_wants[unit]])
        stretch = 0 if fits & ~unfit else stretch
        if 2 * longest <= room and (count < pile.height or pile.is_waste):
            fits |= topped_by[EMPTY] & -topped_by[EMPTY]
        while fits:
            target = lowest_bit(fits)
            barred = unfit | 1 << source | 1 << target
            moves[found] = compound(source, target, count, 0, barred, 2 * unit + 1)
            found += 1
            fits &= fits - 1
    return found


@inlined
def steps_to_carry(pile: Record, count: int, topped_by: Array, barred: int, empty: int) -> int:
    """About how many moves take `count` cards of the top sequence elsewhere; 0 if none do."""
    stretch = 0
    for unit in range(pile.units):
        stretch += 1
        if stretch > 1 << empty:
            break
        if pile.unit_ends[unit] >= count:
            return 2 * unit + 1
        stretch = 0 if topped_by[pile.unit_wants[unit]] & ~barred else stretch
    return 0
