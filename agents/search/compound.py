"""Compound moves: carrying a whole sequence, or swapping the ends of two piles.

A *unit* is what one move of the engine takes: a run in Spider, a card in Maria. To carry several,
the upper ones are parked on cards that they fit, or in empty piles, and fetched back. That can be
done when no stretch between two parking places has more units than 2 ** (empty piles).
"""

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.families import MOVES_RUNS
from solitaire_gym.envs.engine.moves import pack, unpack
from solitaire_gym.envs.engine.table import Array, Table, card_at, empty_piles, top_card
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, lowest_bit, scratch

MAX_EXPANSION = 512
"""Above the number of moves in one compound move: each of its three carries takes at most 99."""
_MAX_UNITS = 13
_MAX_TASKS = 32


@inlined
def compound(source: int, target: int, count: int, back: int, barred: int, steps: int) -> int:
    """Pack a move of `count` cards, in exchange for the `back` top cards of the target.

    Nothing is parked on the bit set of `barred` piles, which holds the source and the target.
    `steps` is about how many of the engine's moves it takes.
    """
    return pack(source, target, count) | back << 12 | barred << 16 | steps << 32


@inlined
def single(source: int, target: int, count: int) -> int:
    """One move of the engine, as a compound move."""
    return compound(source, target, count, 0, 0, 1)


@inlined
def parts_of(move: int) -> tuple[int, int, int, int]:
    """A compound move's source, target, count and count back."""
    source, target, count = unpack(move & 0xFFF)
    return source, target, count, move >> 12 & 15


@inlined
def steps_of(move: int) -> int:
    return move >> 32


@compiled
def play_compound(table: Table, move: int, line: Array, length: int) -> int:
    """Make the move through the engine, add its moves to the line, and return the new length."""
    source, target, count, back = parts_of(move)
    barred = move >> 16 & 0xFFFF
    tasks = scratch(_MAX_TASKS, np.int16)
    tasks[0], waiting = pack(source, target, count), 1
    if back:
        spot = _spot_for(table, card_at(table, source, count - 1), barred)
        tasks[0], tasks[1] = pack(spot, target, count), pack(target, source, back)
        tasks[2], waiting = pack(source, spot, count), 3
    while waiting:
        source, target, count = unpack(tasks[waiting - 1])
        if count <= rules.movable_cards(table, source):
            waiting -= 1
            rules.play(table, tasks[waiting])
            line[length] = tasks[waiting]
            length += 1
        else:
            spot, upper = _first_to_park(table, source, count, barred | 1 << source | 1 << target)
            tasks[waiting - 1] = pack(spot, target, upper)
            tasks[waiting] = pack(source, target, count - upper)
            tasks[waiting + 1] = pack(source, spot, upper)
            waiting += 2
    return length


@compiled
def _first_to_park(table: Table, source: int, count: int, barred: int) -> tuple[int, int]:
    """Where to park the fewest top cards that leave the rest able to follow, and how many."""
    ends, units, parked = scratch(_MAX_UNITS, np.int8), 0, 0
    for depth in range(count):
        card = card_at(table, source, depth)
        in_run = MOVES_RUNS[table.family] and card_at(table, source, depth + 1) == card + 1
        if depth == count - 1 or not in_run:
            ends[units] = depth + 1
            parked |= int(_parents(table, card) & ~barred != 0) << units
            units += 1
    empty = count_bits(empty_piles(table) & ~barred)
    for upper in range(1, units):
        room = 1 << empty if parked >> upper - 1 & 1 else 1 << empty >> 1
        if max(_longest_stretch(parked, 0, upper), _longest_stretch(parked, upper, units)) <= room:
            break
    cards = int(ends[upper - 1])
    return _spot_for(table, card_at(table, source, cards - 1), barred), cards


@inlined
def _longest_stretch(parked: int, first: int, end: int) -> int:
    """`parked` is the bit set of the units that have a parking place."""
    longest = stretch = 0
    for unit in range(first, end):
        stretch += 1
        longest = max(longest, stretch)
        stretch = 0 if parked >> unit & 1 else stretch
    return longest


@compiled
def _spot_for(table: Table, card: int, barred: int) -> int:
    """A pile that the card fits, or else an empty one."""
    return int(lowest_bit(_parents(table, card) & ~barred or empty_piles(table) & ~barred))


@compiled
def _parents(table: Table, card: int) -> int:
    piles = 0
    for pile in range(table.piles):
        piles |= int(rules.fits_on(table, card, top_card(table, pile))) << pile
    return piles
