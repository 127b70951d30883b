"""A best-first search of the visible position, for the best way to meet the next hidden card.

Until a card is turned or dealt, the game holds no chance. A line ends at a *leaf*: a win, a turned
card, a deal, or any position after a move that cannot be taken back. So no line that follows can
return to a position of this one.
"""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.frontier import pop, push
from solitaire_gym.agents.planner.tree import (
    NO_NODE,
    PILES_FOR_A_MOVE,
    SITUATIONS,
    Tree,
    fingerprint_of,
    follow,
    plant,
)
from solitaire_gym.agents.planner.valuing import values_of
from solitaire_gym.agents.search.compound import play_compound
from solitaire_gym.agents.search.transpositions import add_if_new
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.table import WASTE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

_OVERTIME = 8
"""A search that keeps making headway may take this many times its patience."""
MOST_NODES = _OVERTIME * family.MOST_EFFORT
"""A tree needs room for this many times the patience."""
MAX_DEPTH = 255
MAX_LINE = 8192
"""Above the number of the engine's moves in a line."""
NO_SCORE = -np.inf
CERTAIN = 30.0
"""The log-odds of a game that is won."""

# What a leaf's score is less than its value, in log-odds, beside the cost of its moves.
_UNFINISHED_COST = 0.2  # It neither turns nor deals a card, so another search must follow.
# What puts a node further back on the frontier.
_DEPTH_COST = 0.005
_GAP_COST = 2.0  # For each empty pile that bars a deal, once the time is up and no leaf is found.
_LOGS = np.log(np.arange(1, 4097))


@compiled
def search(tree: Tree, table: Table, network: Record, patience: int) -> int:
    """Search until `patience` nodes bring neither a better leaf nor more links.

    Returns the best leaf, or NO_NODE.
    """
    context, nodes = tree.context[0], tree.nodes
    plant(tree, table, network)
    add_if_new(tree.seen, fingerprint_of(tree, nodes[0]))
    _add_node(tree, network, nodes[0], False)
    patience *= family.effort(context, tree.piles, nodes[0])
    best, most_links, deadline = 0, nodes[0].links, patience
    limit = min(_OVERTIME * patience, len(nodes))
    while context.waiting:
        overdue = context.nodes >= deadline
        if overdue and nodes[best].score > NO_SCORE:
            break
        parent = pop(tree)
        for index in range(family.list_moves(context, tree.piles, nodes[parent], tree.moves)):
            if context.nodes >= limit or context.piles + PILES_FOR_A_MOVE > len(tree.piles):
                context.waiting = 0
                break
            number = context.nodes
            node = nodes[number]
            follow(tree, network, parent, tree.moves[index], node)
            if not add_if_new(tree.seen, fingerprint_of(tree, node)):
                continue
            _add_node(tree, network, node, overdue)
            if node.value == CERTAIN:
                return int(number)
            if node.score > nodes[best].score:
                best, deadline = number, number + patience
            if node.links > most_links and not node.turned:
                most_links, deadline = node.links, number + patience
    return best if nodes[best].score > NO_SCORE else NO_NODE


@inlined
def _add_node(tree: Tree, network: Record, node: Record, overdue: bool) -> None:
    """Value the next free node as a leaf and, unless it turned a card, put it on the frontier."""
    context = tree.context[0]
    number = context.nodes
    context.nodes += 1
    empty = _find_situation(tree, node)
    node.deals = False
    if node.home == DECK_SIZE:
        node.value = node.score = CERTAIN
        return
    playing_on, dealing = values_of(context, tree.piles, network, node)
    cost = context.move_cost * node.steps
    node.value, node.score = playing_on, playing_on - cost
    if node.turned:
        return
    node.score = node.score - _UNFINISHED_COST if node.committed else NO_SCORE
    gaps = family.gaps_before_dealing(context, node, empty) if context.stock else 0
    guidance = family.guidance(context.table)
    cost += guidance.deal_cost
    if context.stock and not gaps and dealing - cost > node.score:
        node.value, node.score, node.deals = dealing, dealing - cost, True

    crowd = min(tree.crowds[node.situation], len(_LOGS) - 1)
    tree.crowds[node.situation] += 1
    promise = playing_on + guidance.link_bonus * node.links
    promise += guidance.home_bonus * node.home - guidance.empty_cost * empty
    promise -= _DEPTH_COST * node.steps + guidance.crowd_cost * _LOGS[crowd]
    if overdue and gaps:
        promise += _GAP_COST * (WASTE - gaps)
    if node.steps < MAX_DEPTH:
        push(tree, promise, number)


@inlined
def _find_situation(tree: Tree, node: Record) -> int:
    """Count the node's links, and hash what idle moves leave the same. Returns its empty piles."""
    links, sequences, empty, blank = tree.piles[node.piles[WASTE]].links + node.home, 0, 0, 0
    for index in range(tree.context[0].table.piles):
        pile = tree.piles[node.piles[index]]
        links += pile.links
        sequences += pile.sequences
        empty += pile.height == 0
        blank += pile.hidden * (index + 1) * (pile.units == 0)
    mixed = links + 37 * sequences + 211 * empty + 83 * node.home + 307 * blank
    node.links, node.situation = links, mixed % SITUATIONS
    return empty


@compiled
def play_to(nodes: Array, leaf: int, table: Table, line: Array) -> int:
    """Play from the root to a leaf, short of its deal. Write the moves, and return their number."""
    path, depth, length = scratch(MAX_DEPTH, np.int32), 0, 0
    while nodes[leaf].parent != NO_NODE:
        path[depth], leaf = leaf, nodes[leaf].parent
        depth += 1
    for index in range(depth - 1, -1, -1):
        length = play_compound(table, nodes[path[index]].move, line, length)
    return length
