"""The two compiled steps of the beam: list the candidates, and keep the best new ones."""

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.spider import MEMO
from solitaire_gym.agents.features.value import evaluate
from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.agents.search.transpositions import add_if_new
from solitaire_gym.agents.solver.scores import maria_kin, spider_change, weigh_spider
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.jit.intrinsics import scratch
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.engine.table import STOCK, TABLE, Array, Table, height
from solitaire_gym.envs.engine.variants import SPIDER

CANDIDATE = np.dtype(
    [("parent", np.int32), ("move", np.int16), ("cost", np.int16), ("kin", np.uint32)]
)
"""A move from a position of the beam. Small whole costs sort in linear time."""
MAX_POINTS = 30_000
POINTS_PER_COST = 4
POINTS_PER_LOG_ODDS = 1000


@inlined
def piles_differ(table: Table) -> bool:
    """Only Spider's deals tell one pile from another."""
    return table.family == SPIDER and height(table, STOCK) > 0


@compiled
def expand(
    tables: Array, first: int, score: Array, network: Array, candidates: Array
) -> tuple[int, int]:
    """List the moves of `tables[first:]` while they fit. Returns where it stopped, and how many."""
    moves, child = scratch(MAX_MOVES, np.int16), scratch(1, TABLE)
    summary, no_memos = scratch(SUMMARY_SIZE, np.float32), scratch(1, MEMO)
    count = 0
    for parent in range(first, len(tables)):
        table = tables[parent]
        found = worthwhile_moves(table, piles_differ(table), moves)
        if count + found > len(candidates):
            return parent, count
        cost, kin = weigh_spider(table, score[0]) if table.family == SPIDER else (0.0, 0)
        for index in range(found):
            move, candidate = moves[index], candidates[count]
            if table.family == SPIDER:
                more_cost, more_kin = spider_change(table, score[0], move)
                points, candidate.kin = POINTS_PER_COST * (cost + more_cost), kin + more_kin
            else:
                child[0] = table
                rules.play(child[0], move)
                value, _ = evaluate(child[0], network[0], no_memos, summary)
                points, candidate.kin = -POINTS_PER_LOG_ODDS * value, maria_kin(child[0])
            candidate.parent, candidate.move = parent, move
            candidate.cost = min(max(points, -MAX_POINTS), MAX_POINTS)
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
def thin_out(ranked: Array, crowding: int, crowds: Array) -> None:
    """Raise the cost of each ranked candidate by how many of its kin stand before it.

    Otherwise the beam fills with one position's reversible shuffles. `crowds` is zeroed room.
    """
    for index in range(len(ranked)):
        candidate = ranked[index]
        crowd = candidate.kin & len(crowds) - 1
        crowds[crowd] += 1
        candidate.cost = min(candidate.cost + crowding * np.log2(crowds[crowd]), MAX_POINTS)
