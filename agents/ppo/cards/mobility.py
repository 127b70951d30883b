"""How much could be done in a position: the planner's compound moves, counted by kind.

None is played or valued here. A move that makes one of them shorter shows as a rise in its kind.
"""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.search.compound import parts_of, steps_of
from solitaire_gym.envs.engine.cards import FACE_DOWN, NO_CARD
from solitaire_gym.envs.engine.families import HAS_WASTE, MOVES_RUNS
from solitaire_gym.envs.engine.table import HOME, WASTE, Array, Record
from solitaire_gym.envs.games.maria.rules import wanted_at_home
from solitaire_gym.envs.jit.compiled import compiled, inlined

# In Spider the first three join a suit: with part of a sequence, by a swap, or with all of one. In
# the Maria family they go home, from the waste to a card, and from the waste to an empty pile.
_JOINS_PART, _SWAPS, _JOINS_ALL = _GOES_HOME, _LEAVES_WASTE, _ = range(3)
# Each of the rest but _EMPTIES is followed by the same onto an empty pile.
_FREES, _EMPTIES, _UNCOVERS, _SHIFTS, KINDS = 3, 5, 6, 14, 16
_UNCOVERS_A_MOVER, _UNCOVERS_A_PARENT = 2, 4
MOBILITY_SIZE = 2 * KINDS
"""For each kind the ease of its shortest move, and then the ease of all its moves together."""
_OTHER_COLOUR = (16, 48)
"""XOR with a card, these give the two of its rank in the other colour."""


@compiled
def write_mobility(context: Record, piles: Array, node: Record, moves: Array, out: Array) -> None:
    """`moves` is room to work in."""
    for index in range(MOBILITY_SIZE):
        out[index] = 0
    moves_runs = MOVES_RUNS[context.table.family]
    wanted, accepted, heads, last = (
        wanted_at_home(node) if HAS_WASTE[context.table.family] else 0,
        0,
        0,
        -1,
    )
    for index in range(WASTE + 1):
        pile = piles[node.piles[index]]
        if pile.units:
            accepted |= pile.accepts
            heads |= 1 << pile.cards[pile.height - pile.unit_ends[pile.units - 1]]
    for index in range(family.list_moves(context, piles, node, moves)):
        source, _, count, _ = parts_of(moves[index])
        kind = _kind(piles, node, moves[index], moves_runs, wanted, accepted, heads)
        ease = np.float32(1) / np.float32(1 + steps_of(moves[index]))
        out[kind] = max(out[kind], np.float32(2) * ease)
        cards = source | count << 4 | kind << 8  # The same cards to another pile count once.
        out[KINDS + kind] += ease if cards != last else np.float32(0)
        last = cards


@inlined
def _kind(
    piles: Array, node: Record, move: int, moves_runs: bool, wanted: int, accepted: int, heads: int
) -> int:
    source, target, count, back = parts_of(move)
    if target == HOME:
        return _GOES_HOME
    pile, other = piles[node.piles[source]], piles[node.piles[target]]
    head, to_empty = pile.cards[pile.height - count], int(other.height == 0)
    beneath = pile.cards[pile.height - count - 1] if count < pile.height else NO_CARD
    is_whole = count == pile.unit_ends[pile.units - 1]
    if back:
        return _SWAPS
    if source == WASTE:
        return _LEAVES_WASTE + to_empty
    if moves_runs and not to_empty and other.cards[other.height - 1] == head + 1:
        return _JOINS_ALL if is_whole else _JOINS_PART
    if beneath == NO_CARD:
        return _EMPTIES
    if beneath >= FACE_DOWN or wanted >> beneath & 1:
        return _FREES + to_empty
    if not is_whole:
        return _SHIFTS + to_empty
    children = heads >> beneath - 1
    if not moves_runs:
        children = heads >> (beneath ^ _OTHER_COLOUR[0]) - 1
        children |= heads >> (beneath ^ _OTHER_COLOUR[1]) - 1
        children = heads >> beneath - 1 if node.in_suit else children
    uses = _UNCOVERS_A_MOVER * (accepted >> beneath & 1) + _UNCOVERS_A_PARENT * (children & 1)
    return int(_UNCOVERS + to_empty + uses)
