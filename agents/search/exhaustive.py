"""A search that tries every legal move and needs no value, to tell whether a game can go on."""

import numpy as np

from solitaire_gym.agents.search.best_first import advance, begin, best_leaf, line_to
from solitaire_gym.agents.search.transpositions import add_if_new
from solitaire_gym.agents.search.tree import NO_NODE, Tree, fingerprint_of, make_root
from solitaire_gym.envs.engine.table import TABLE, Array, Table
from solitaire_gym.envs.jit.compiled import compiled

NOTHING = np.zeros(0, TABLE)
_CROWD_COST = 3.0
"""With no value to go by, the shuffles of one dead end would otherwise fill the tree."""
_NODES_FOR_A_BARRED = 32
"""Each barred position takes up piles, so a tree can hold only one for so many nodes."""


def way_on(tree: Tree, tables: Array, barred: Array = NOTHING) -> list[int] | None:
    """Moves from an array of one table that turn a card, deal or win, and avoid `barred` tables.

    None if there are none, or if the tree is full before it finds any.
    """
    leaf = _search(tree, tables[0], barred[-len(tree.nodes) // _NODES_FOR_A_BARRED :])
    return None if leaf == NO_NODE else line_to(tree, leaf)


@compiled
def _search(tree: Tree, table: Table, barred: Array) -> int:
    context, spare = tree.context[0], tree.nodes[1]
    begin(tree, table, len(tree.nodes), 1)
    context.tries_all, context.unfinished_cost, context.crowd_cost = True, np.inf, _CROWD_COST
    for index in range(len(barred)):
        make_root(tree, barred[index], spare)
        add_if_new(tree.seen, fingerprint_of(tree, spare))
    # Every other node starts as a copy of its parent.
    tree.nodes[0].playing_on = tree.nodes[0].dealing = 0
    while advance(tree) and best_leaf(tree) == NO_NODE:
        pass
    return best_leaf(tree)
