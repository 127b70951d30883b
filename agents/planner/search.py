"""A best-first search of the visible position, for the best place to meet a hidden card.

Until a card is turned or dealt the game holds no chance. A line ends at a *stop*: a win, a move
that turns a card, a deal, or a position with more achieved than at the start, from which to think
again. The network values the stops, and the line to the best one is played.
"""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.spider import MEMO, MEMO_SIZE
from solitaire_gym.agents.features.summary import achievement, situation
from solitaire_gym.agents.searching import add_if_new, new_seen_set, worthwhile_moves
from solitaire_gym.agents.value import evaluate
from solitaire_gym.envs.engine import rules, spider
from solitaire_gym.envs.engine.cards import NO_CARD
from solitaire_gym.envs.engine.compiled import compiled, inlined
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.intrinsics import scratch
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.table import (
    STOCK,
    TABLE,
    Array,
    Record,
    Table,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER

OVERTIME = 4
"""A search that has found no stop at all may take this many times its budget."""
# These three are in log-odds of the network's value.
MOVE_COST = 0.001
"""Of two equal stops, the nearer is better."""
DEPTH_PENALTY = 0.006
CROWDING_PENALTY = 0.04
"""Times the log of how often a situation was met. It keeps reversible shuffles from taking over."""
CERTAIN = 30.0
NOWHERE = -1
_SITUATIONS = 4096

NODE = np.dtype(
    [
        ("table", TABLE),
        ("parent", np.int32),
        ("depth", np.int32),
        ("move", np.int16),
    ],
    align=True,
)
_ENTRY = np.dtype([("priority", np.float32), ("node", np.int32)])


class Workspace(NamedTuple):
    nodes: Array
    heap: Array
    seen: Array
    memos: Array
    line: Array


def new_workspace(budget: int) -> Workspace:
    capacity = OVERTIME * budget + MAX_MOVES
    return Workspace(
        np.zeros(capacity, NODE),
        np.zeros(capacity, _ENTRY),
        new_seen_set(capacity),
        np.zeros(MEMO_SIZE, MEMO),
        np.zeros(capacity, np.int16),
    )


@compiled
def search(root: Table, network: Record, budget: int, space: Workspace) -> tuple[int, bool, float]:
    """Returns the best stop's node or NOWHERE, whether to deal there, and its value."""
    nodes, heap, seen = space.nodes, space.heap, space.seen
    moves, summary = scratch(MAX_MOVES, np.int16), scratch(SUMMARY_SIZE, np.float32)
    crowds = scratch(_SITUATIONS, np.float32)
    for slot in range(len(seen)):
        seen[slot] = 0
    nodes[0].table = root
    nodes[0].parent, nodes[0].depth = NOWHERE, 0
    add_if_new(seen, fingerprint(root, False, 0))
    _, dealing = evaluate(root, network, space.memos, summary)
    achieved = achievement(root, summary)
    best, deals, best_value = (0, True, dealing) if _can_deal(root) else (NOWHERE, False, -np.inf)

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
            playing_on, dealing = evaluate(table, network, space.memos, summary)
            cost, turned = MOVE_COST * node.depth, _turned_a_card(table, move)
            if playing_on - cost > best_value and (
                turned or achievement(table, summary) > achieved
            ):
                best, deals, best_value = count, False, playing_on - cost
            if not turned:
                if dealing - cost > best_value and _can_deal(table):
                    best, deals, best_value = count, True, dealing - cost
                crowd = situation(table, summary) % _SITUATIONS
                crowds[crowd] += 1
                penalty = DEPTH_PENALTY * node.depth + CROWDING_PENALTY * np.log(crowds[crowd])
                waiting = _push(heap, waiting, playing_on - penalty, count)
            count += 1
    return best, deals, best_value


@compiled
def line_to(space: Workspace, stop: int, deals: bool) -> int:
    """Write the moves from the root to a stop into `space.line`, and return their number."""
    nodes, line = space.nodes, space.line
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
