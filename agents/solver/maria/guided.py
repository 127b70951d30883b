"""One pass of a beam that the planner's value guides, with a stage for each card of the stock."""

from functools import cache

import numpy as np

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.network import Shape
from solitaire_gym.agents.planner.nnue import with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.search.best_first import MAX_LINE
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.agents.search.records import NODE, PILE
from solitaire_gym.agents.search.tree import NO_NODE, ROWS_FOR_A_PILE, Tree, new_tree
from solitaire_gym.agents.solver.limits import Budget, OutOfBudget
from solitaire_gym.agents.solver.maria.ranking import Taste, best_leaves
from solitaire_gym.agents.solver.maria.stage import add_roots, end_stage, explore
from solitaire_gym.envs.engine.table import TABLE, WASTE, Array
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.jit.compiled import compiled

_NODES_FOR_A_ROOT, _SPARE_NODES = 24, 400
_CHUNK = 2**14
"""Nodes between two looks at the clock, and at Ctrl-C."""
_WORKING_BYTES, _TRAIL_BYTES = 120, 2000
_PILE_BYTES = PILE.itemsize + 2 * (ROWS_FOR_A_PILE + Shape().width)
BYTES_FOR_A_ROOT = (
    _NODES_FOR_A_ROOT * (NODE.itemsize + _WORKING_BYTES) + (WASTE + 1) * _PILE_BYTES + _TRAIL_BYTES
)


@cache
def network_for(variant: Variant) -> Array:
    """That of the variant whose rules are nearest, so that a new one needs none."""
    nearest = "forty-thieves" if variant.in_suit else "streets" if variant.piles > 9 else "maria"
    return network_from(shipped_weights("planner", find_variant(nearest)))


def guided_pass(
    root: Array, network: Array, width: int, budget: Budget, taste: Taste | None = None
) -> list[int] | None:
    """The packed moves of a win from an array of one table, or None. Raises `OutOfBudget`."""
    tree = with_sums(_tree_for(width), network)
    tables, trail = root, list[tuple[Array, Array, Array]]()
    while len(tables):
        won = _search(tree, network, tables, budget)
        leaves = best_leaves(tree, width, taste) if won == NO_NODE else np.array([won])
        tables, parents, ends, moves = _end_stages(tree, leaves, tables)
        trail.append((parents, ends, moves))
        if won != NO_NODE:
            return _line(trail)
    return None


def _tree_for(width: int) -> Tree:
    """Few moves make a pile that is new, so the room for piles is what the roots could need."""
    capacity = _NODES_FOR_A_ROOT * width + _SPARE_NODES
    tree = new_tree(capacity, piles=(WASTE + 1) * width + _SPARE_NODES)
    return tree._replace(crowds=np.zeros(2 << capacity.bit_length(), np.int32))


def _search(tree: Tree, network: Array, tables: Array, budget: Budget) -> int:
    """Fill the tree from these roots. Returns a won node, or NO_NODE."""
    if len(tables) > budget.nodes_left:
        raise OutOfBudget
    context = tree.context[0]
    for first in range(0, len(tables), _CHUNK):
        add_roots(tree, network[0], tables, first, end := min(first + _CHUNK, len(tables)))
        budget.spend(end - first)
    context["limit"], goes_on = min(len(tree.nodes), context["nodes"] + budget.nodes_left), True
    while goes_on:
        before = int(context["nodes"])
        goes_on = explore(tree, network[0], before + _CHUNK)
        budget.spend(int(context["nodes"]) - before)
    best = int(context["best"])
    return best if tree.nodes["score"][best] == CERTAIN else NO_NODE


def _end_stages(tree: Tree, leaves: Array, roots: Array) -> tuple[Array, Array, Array, Array]:
    """For each leaf: its table after the deal, its root, and where its moves end among all."""
    tables = np.empty(len(leaves), TABLE)
    parents, ends = np.empty((2, len(leaves)), np.int32)
    parts, done, written = [np.zeros(0, np.int16)], 0, 0
    while done < len(leaves):
        moves = np.empty(4 * MAX_LINE, np.int16)
        done = _play_leaves(tree.nodes, leaves, done, roots, tables, parents, ends, written, moves)
        parts.append(moves[: ends[done - 1] - written])
        written += len(parts[-1])
    return tables, parents, ends, np.concatenate(parts)


@compiled
def _play_leaves(
    nodes: Array,
    leaves: Array,
    first: int,
    roots: Array,
    tables: Array,
    parents: Array,
    ends: Array,
    written: int,
    moves: Array,
) -> int:
    """Go on from `leaves[first]` while `moves` has room. Returns where it stopped."""
    length = 0
    for index in range(first, len(leaves)):
        if length + MAX_LINE > len(moves):
            return index
        root = leaves[index]
        while nodes[root].parent != NO_NODE:
            root = nodes[root].parent
        parents[index] = nodes[root].move
        tables[index] = roots[parents[index]]
        length += end_stage(nodes, leaves[index], tables[index], moves[length:])
        ends[index] = written + length
    return len(leaves)


def _line(trail: list[tuple[Array, Array, Array]]) -> list[int]:
    line, index = list[int](), 0
    for parents, ends, moves in reversed(trail):
        line[:0] = moves[ends[index - 1] if index else 0 : ends[index]].tolist()
        index = parents[index]
    return line
