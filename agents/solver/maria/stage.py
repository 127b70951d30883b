"""One stage of the guided beam: a best-first search from many positions that share a stock."""

import numpy as np

from solitaire_gym.agents.planner.frontier import pop, push
from solitaire_gym.agents.planner.maria.moves import list_moves
from solitaire_gym.agents.planner.search import MAX_DEPTH, NO_SCORE, play_to
from solitaire_gym.agents.planner.tree import (
    NO_NODE,
    PILES_FOR_A_MOVE,
    Tree,
    fingerprint_of,
    follow,
    make_root,
    plant,
)
from solitaire_gym.agents.planner.valuing import values_of
from solitaire_gym.agents.search.transpositions import add_if_new
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import mix
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import STOCK, WASTE, Array, Record, Table, height
from solitaire_gym.envs.jit.compiled import compiled

# What orders the frontier beside the network's value, in log-odds.
_HOME_BONUS = 0.35
_LOOSE_COST = 0.35  # For each sequence, and each card in the waste.
_EMPTY_COST = 0.2  # For each empty pile, since it multiplies the moves to try.
_CROWD_COST = 0.8  # Times the log of the nodes that are in the same situation.
_STEP_COST = 0.005


@compiled
def add_roots(tree: Tree, network: Record, tables: Array, first: int, end: int) -> None:
    """Add `tables[first:end]` to the frontier. The first table empties the tree."""
    if first == 0:
        plant(tree, tables[0], network)
    for index in range(first, end):
        root = tree.nodes[tree.context[0].nodes]
        make_root(tree, tables[index], network, root)
        root.move = index
        _add_if_new(tree, network, root)


@compiled
def explore(tree: Tree, network: Record, limit: int) -> int:
    """Search until the tree has about `limit` nodes. Returns a won node, or NO_NODE.

    The frontier is left empty if there is nothing more to find, or no room for it.
    """
    context, nodes = tree.context[0], tree.nodes
    while context.waiting and context.nodes < limit:
        parent = pop(tree)
        for index in range(list_moves(context, tree.piles, nodes[parent], tree.moves)):
            if context.nodes == len(nodes) or context.piles + PILES_FOR_A_MOVE > len(tree.piles):
                context.waiting = 0
                break
            node = nodes[context.nodes]
            follow(tree, network, parent, tree.moves[index], node)
            if node.home == DECK_SIZE:
                return int(context.nodes)
            _add_if_new(tree, network, node)
    return NO_NODE


@compiled
def _add_if_new(tree: Tree, network: Record, node: Record) -> None:
    """Score the next free node as the end of the stage, and put it on the frontier."""
    if not add_if_new(tree.seen, fingerprint_of(tree, node)):
        return
    context, waste = tree.context[0], tree.piles[node.piles[WASTE]]
    playing_on, dealing = values_of(context, tree.piles, network, node)
    node.value = dealing if context.stock else playing_on
    # With no stock left, a stage ends after any move that cannot be taken back.
    can_end = context.stock or node.committed
    node.score = node.value - context.move_cost * node.steps if can_end else NO_SCORE

    sequences = empty = 0
    for index in range(context.table.piles):
        sequences += tree.piles[node.piles[index]].sequences
        empty += tree.piles[node.piles[index]].height == 0
    situation = mix(waste.key + np.uint64(node.home | sequences << 8 | empty << 16))
    node.situation = np.int64(situation >> np.uint64(1)) & len(tree.crowds) - 1
    tree.crowds[node.situation] += 1
    promise = playing_on - _LOOSE_COST * (sequences + waste.height)
    promise += _HOME_BONUS * node.home - _EMPTY_COST * empty - _STEP_COST * node.steps
    if node.steps < MAX_DEPTH:
        push(tree, promise - _CROWD_COST * np.log(tree.crowds[node.situation]), context.nodes)
    context.nodes += 1


@compiled
def end_stage(nodes: Array, leaf: int, table: Table, line: Array) -> int:
    """Play from a leaf's root to the leaf, and deal. Write the moves, and return their number."""
    length = play_to(nodes, leaf, table, line)
    if height(table, STOCK):
        rules.play(table, DEAL)
        line[length] = DEAL
        length += 1
    return length
