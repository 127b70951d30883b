"""One stage of the guided beam: a best-first search from many positions that share a stock."""

import numpy as np

from solitaire_gym.agents.planner.nnue import value_new_nodes
from solitaire_gym.agents.search.best_first import (
    advance,
    begin,
    judge_new_nodes,
    keep_if_new,
    play_to,
)
from solitaire_gym.agents.search.guidance import Guidance, steer
from solitaire_gym.agents.search.tree import Tree, make_root
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled

_GUIDANCE = Guidance(
    link_bonus=0.6,
    home_bonus=-0.2,
    empty_cost=0.4,
    waste_cost=0.8,
    step_cost=0.04,
    crowd_cost=0.6,
    knot_cost=1.2,
    habit_cost=0.35,
    deal_cost=0.0,
    content=np.inf,
)


@compiled
def add_roots(tree: Tree, network: Record, tables: Array, first: int, end: int) -> None:
    """Add `tables[first:end]` to the frontier. The first table empties the tree."""
    context = tree.context[0]
    if first == 0:
        begin(tree, tables[0], len(tree.nodes), 1)
        steer(context, _GUIDANCE)
        context.has_many_roots, tree.nodes[0].move = True, 0
        # A stage ends in a deal or, with no stock left, after any move that cannot be taken back.
        context.unfinished_cost = np.inf if context.stock else 0.0
    for index in range(max(first, 1), end):
        root = tree.nodes[context.nodes]
        make_root(tree, tables[index], root)
        root.move = index
        keep_if_new(tree)
    value_new_nodes(tree, network)
    judge_new_nodes(tree)


@compiled
def explore(tree: Tree, network: Record, limit: int) -> bool:
    """Search until the tree has about `limit` nodes. Returns False if it has ended before."""
    while advance(tree):
        value_new_nodes(tree, network)
        if tree.context[0].nodes >= limit:
            return True
    return False


@compiled
def end_stage(nodes: Array, leaf: int, table: Table, line: Array) -> int:
    """Play from a leaf's root to the leaf, and deal. Write the moves, and return their number."""
    length = play_to(nodes, leaf, table, line)
    if nodes[leaf].deals:
        rules.play(table, DEAL)
        line[length] = DEAL
        length += 1
    return length
