"""A best-first search, for the best way to meet the next hidden card.

Until a card is turned or dealt, the game holds no chance. A line ends at a *leaf*: a win, a turned
card, a deal, or any position after a move that cannot be taken back. So no line that follows can
return to a position of this one.

The search takes turns with whatever values positions. After `begin`, and whenever `advance` returns
True, the caller fills in the values of the nodes from `context.judged` to `context.nodes`.
"""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.search.compound import play_compound, single
from solitaire_gym.agents.search.frontier import pop, push
from solitaire_gym.agents.search.guidance import steer
from solitaire_gym.agents.search.judging import MAX_DEPTH, NO_SCORE, can_go_on, judge
from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.agents.search.transpositions import add_if_new
from solitaire_gym.agents.search.tree import (
    NO_NODE,
    Tree,
    fingerprint_of,
    follow,
    has_room,
    plant,
    write_table,
)
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

_OVERTIME = 8
"""A search that keeps making headway may take this many times its patience."""
MOST_NODES = _OVERTIME * family.MOST_EFFORT
"""A tree needs room for this many times the patience."""
_LEAST_PATIENCE = 500
"""However good its best leaf is."""
MAX_LINE = 8192
"""Above the number of the engine's moves in a line."""
_FEWEST_LINKS = -DECK_SIZE - 1


@compiled
def begin(tree: Tree, table: Table, patience: int, batch: int) -> None:
    """Start a search, to go on until `patience` nodes bring neither a better leaf nor more links.

    Its turns make at least `batch` nodes each. With 1, it keeps strictly to the best first.
    """
    context = tree.context[0]
    plant(tree, table)
    keep_if_new(tree)
    steer(context, family.guidance(context))
    context.patience = patience * family.effort(context, tree.piles, tree.nodes[0])
    context.wait = context.deadline = context.patience
    context.limit, context.batch = min(_OVERTIME * context.patience, len(tree.nodes)), batch
    context.judged = context.opened = context.best = 0
    context.most_links = _FEWEST_LINKS
    context.is_overdue = context.is_closed = context.has_many_roots = context.tries_all = False
    _grow(tree)


@inlined
def advance(tree: Tree) -> bool:
    """Judge the nodes that have just been valued, and make more. Returns False at the end."""
    context = tree.context[0]
    judge_new_nodes(tree)
    context.is_overdue = context.nodes >= context.deadline
    if not (context.is_overdue and best_leaf(tree) != NO_NODE):
        _grow(tree)
    return bool(context.judged < context.nodes)


@inlined
def best_leaf(tree: Tree) -> int:
    """The best leaf so far, or NO_NODE."""
    best = tree.context[0].best
    return best if tree.nodes[best].score > NO_SCORE else NO_NODE


@inlined
def keep_if_new(tree: Tree) -> bool:
    """Count the next free node, unless the search has met its position."""
    context = tree.context[0]
    is_new = add_if_new(tree.seen, fingerprint_of(tree, tree.nodes[context.nodes]))
    context.nodes += is_new
    return is_new


@inlined
def judge_new_nodes(tree: Tree) -> None:
    """Score each as a leaf, and put it on the frontier."""
    context, nodes = tree.context[0], tree.nodes
    for number in range(context.judged, context.nodes):
        node = nodes[number]
        promise = judge(tree, node)
        if number >= context.opened and can_go_on(node):
            push(tree, promise, number)
        if number == 0 or node.score > nodes[context.best].score:
            still = int(context.patience * np.exp(min(context.content - node.score, 0)))
            context.wait = max(still, min(context.patience, _LEAST_PATIENCE))
            context.best, context.deadline = number, number + context.wait
        if node.links > context.most_links and not node.turned:
            context.most_links, context.deadline = node.links, number + context.wait
    context.judged = context.opened = context.nodes


@inlined
def _grow(tree: Tree) -> None:
    """If the frontier runs out before a batch is full, nodes are opened before they are valued."""
    context = tree.context[0]
    while context.nodes - context.judged < context.batch and not context.is_closed:
        if context.waiting:
            parent = pop(tree)
        elif context.opened < context.nodes:
            parent = context.opened
            context.opened += 1
        else:
            break
        if can_go_on(tree.nodes[parent]):
            _expand(tree, parent)


@inlined
def _expand(tree: Tree, parent: int) -> None:
    context, nodes = tree.context[0], tree.nodes
    found = family.list_moves(context, tree.piles, nodes[parent], tree.moves)
    if context.tries_all:
        found = _add_single_moves(context, tree.piles, nodes[parent], tree.moves, found)
    for index in range(found):
        if context.nodes >= context.limit or not has_room(tree):
            context.is_closed = True
            return
        node = nodes[context.nodes]
        follow(tree, parent, tree.moves[index], node)
        if keep_if_new(tree) and node.home == DECK_SIZE:
            context.is_closed = True
            return


@compiled
def _add_single_moves(context: Record, piles: Array, node: Record, moves: Array, found: int) -> int:
    tables, singles = scratch(1, TABLE), scratch(MAX_MOVES, np.int16)
    write_table(context, piles, node, tables)
    for move in singles[: worthwhile_moves(tables[0], False, singles)]:
        source, target, count = unpack(move)
        moves[found] = single(source, target, count)
        found += move != DEAL
    return found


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


def line_to(tree: Tree, leaf: int) -> list[int]:
    """The engine's moves from the only root to a leaf, with its deal if it has one."""
    line = np.empty(MAX_LINE, np.int16)
    length = play_to(tree.nodes, leaf, tree.context["table"].copy()[0], line)
    return [*line[:length].tolist(), *[DEAL] * int(tree.nodes["deals"][leaf])]
