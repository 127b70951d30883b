"""The two compiled steps of the beam: list the candidates, and keep the best new ones."""

import numpy as np

from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.agents.search.transpositions import add_if_new
from solitaire_gym.agents.solver.spider.costs import score_moves
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.engine.table import STOCK, Array, Record, Table, height
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

CANDIDATE = np.dtype(
    [("parent", np.int32), ("move", np.int16), ("cost", np.int16), ("group", np.uint32)]
)
"""A move from a position of the beam. Small whole costs sort in linear time."""
MAX_POINTS = 30_000


@inlined
def piles_differ(table: Table) -> bool:
    """Whether swapping two columns could change the game. Only a deal tells them apart."""
    return height(table, STOCK) > 0


@compiled
def expand(tables: Array, first: int, scorer: Record, candidates: Array) -> tuple[int, int]:
    """List the moves of `tables[first:]` while they fit. Returns where it stopped, and how many."""
    moves = scratch(MAX_MOVES, np.int16)
    points, groups = scratch(MAX_MOVES, np.float64), scratch(MAX_MOVES, np.int64)
    count = 0
    for parent in range(first, len(tables)):
        table = tables[parent]
        found = worthwhile_moves(table, piles_differ(table), moves)
        if count + found > len(candidates):
            return parent, count
        score_moves(table, moves[:found], scorer, points, groups)
        for index in range(found):
            candidate = candidates[count]
            candidate.parent, candidate.move, candidate.group = parent, moves[index], groups[index]
            candidate.cost = min(max(points[index], -MAX_POINTS), MAX_POINTS)
            count += 1
    return len(tables), count


@compiled
def select(
    tables: Array, ranked: Array, seen: Array, salt: int, kept: Array, chosen: Array
) -> tuple[int, bool, bool]:
    """Fill `kept` with the first new positions among the ranked candidates, noted in `chosen`.

    Returns how many there are, whether any candidate was left over, and whether the last one wins.
    """
    count = 0
    for index in range(len(ranked)):
        if count == len(kept):
            return count, True, False
        candidate = ranked[index]
        kept[count] = tables[candidate.parent]
        table = kept[count]
        rules.play(table, candidate.move)
        if add_if_new(seen, fingerprint(table, piles_differ(table), salt)):
            chosen[count] = candidate
            count += 1
            if rules.is_won(table):
                return count, False, True
    return count, False, False


@compiled
def penalise_crowds(ranked: Array, crowding: int, crowds: Array) -> None:
    """Raise the cost of each ranked candidate by how many of its group stand before it.

    Otherwise the beam fills with one position's reversible shuffles. `crowds` is zeroed room.
    """
    for index in range(len(ranked)):
        candidate = ranked[index]
        crowd = candidate.group & len(crowds) - 1
        crowds[crowd] += 1
        candidate.cost = min(candidate.cost + crowding * np.log2(crowds[crowd]), MAX_POINTS)
