"""A best-first search of the visible position, for the best place to meet a hidden card.

Until a card is turned or dealt the game holds no chance. A line ends at a *stop*: a win, a move
that turns a card, or a deal. The network values the stops, and the line to the best one is played.
"""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.searching import add_if_new, new_seen_set, worthwhile_moves
from solitaire_gym.agents.value import evaluate
from solitaire_gym.envs.engine import rules, spider
from solitaire_gym.envs.engine.cards import NO_CARD
from solitaire_gym.envs.engine.compiled import compiled, inlined
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.intrinsics import scratch
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    STOCK,
    TABLE,
    WASTE,
    Array,
    Record,
    Table,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER

OVERTIME = 8
"""A search that has found no stop, as at the end of a game, may take this many times its budget."""
MOVE_COST = 0.001
"""In log-odds: of two equal lines, the shorter wins."""
CERTAIN = 30.0
NOWHERE = -1

NODE = np.dtype(
    [
        ("table", TABLE),
        ("parent", np.int32),
        ("move", np.int16),
        ("depth", np.int16),
    ],
    align=True,
)
_ENTRY = np.dtype([("priority", np.float32), ("node", np.int32)])


class Workspace(NamedTuple):
    nodes: Array
    heap: Array
    seen: Array
    tune: Array


def new_workspace(budget: int) -> Workspace:
    capacity = OVERTIME * budget + MAX_MOVES
    return Workspace(np.zeros(capacity, NODE), np.zeros(capacity, _ENTRY), new_seen_set(capacity), np.zeros(8))


@compiled
def search(root: Table, network: Record, budget: int, space: Workspace) -> tuple[int, bool, float]:
    """Returns the best stop's node, whether to deal there, and its value.

    With no stop in reach, the node is the best one that made lasting progress, or NOWHERE.
    """
    nodes, heap, seen = space.nodes, space.heap, space.seen
    moves = scratch(MAX_MOVES, np.int16)
    for slot in range(len(seen)):
        seen[slot] = 0
    nodes[0].table = root
    nodes[0].parent, nodes[0].depth = NOWHERE, 0
    add_if_new(seen, fingerprint(root, False, 0))
    best, deals, best_value = NOWHERE, False, -np.inf
    if _can_deal(root):
        best, deals, best_value = 0, True, evaluate(root, network)[1]
    fallback, fallback_value = NOWHERE, -np.inf

    count, waiting = 1, _push(heap, 0, 0.0, 0)
    while waiting > 0 and count < (budget if best != NOWHERE else OVERTIME * budget):
        waiting -= 1
        parent = _pop(heap, waiting)
        for index in range(worthwhile_moves(nodes[parent].table, False, moves)):
            move, node = moves[index], nodes[count]
            if move == DEAL:
                continue
            node.table = nodes[parent].table
            table = node.table
            rules.play(table, move)
            if not add_if_new(seen, fingerprint(table, False, 0)):
                continue
            node.parent, node.move, node.depth = parent, move, nodes[parent].depth + 1
            if rules.is_won(table):
                return count, False, CERTAIN
            playing_on, dealing = evaluate(table, network)
            cost = MOVE_COST * node.depth
            if _turned_a_card(table, move):
                if playing_on - cost > best_value:
                    best, deals, best_value = count, False, playing_on - cost
            else:
                waiting = _push(heap, waiting, playing_on - space.tune[0] * node.depth + space.tune[1] * (dealing - playing_on), count)
                if dealing - cost > best_value and _can_deal(table):
                    best, deals, best_value = count, True, dealing - cost
                if playing_on - cost > fallback_value and _made_progress(root, table):
                    fallback, fallback_value = count, playing_on - cost
            count += 1
    return (best, deals, best_value) if best != NOWHERE else (fallback, False, fallback_value)


@compiled
def line_to(nodes: Array, stop: int, deals: bool, line: Array) -> int:
    """Write the moves from the root to a stop, and return their number."""
    length = nodes[stop].depth
    for index in range(length - 1, -1, -1):
        line[index] = nodes[stop].move
        stop = nodes[stop].parent
    line[length] = DEAL
    return int(length + deals)


@inlined
def _can_deal(table: Table) -> bool:
    return spider.can_deal(table) if table.family == SPIDER else height(table, STOCK) > 0


@inlined
def _turned_a_card(table: Table, move: int) -> bool:
    """A hidden card of the visible position turns up blank."""
    source, target, _ = unpack(move)
    return table.family == SPIDER and (_shows_blank(table, source) or _shows_blank(table, target))


@inlined
def _shows_blank(table: Table, pile: int) -> bool:
    return height(table, pile) > 0 and top_card(table, pile) == NO_CARD


@inlined
def _made_progress(root: Table, table: Table) -> bool:
    return height(table, HOME) > height(root, HOME) or height(table, WASTE) < height(root, WASTE)


@inlined
def _push(heap: Array, size: int, priority: float, node: int) -> int:
    """Add to a binary max-heap, and return its new size."""
    place = size
    while place > 0 and heap[(place - 1) // 2].priority < priority:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place].priority, heap[place].node = priority, node
    return size + 1


@inlined
def _pop(heap: Array, size: int) -> int:
    """Take the best node from a heap that is shrinking to `size`."""
    best, place = heap[0].node, 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1].priority > heap[child].priority
        if heap[child].priority <= heap[size].priority:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[size]
    return int(best)
