"""A best-first search of the visible position, for the best place to meet a hidden card.

Until a card is turned or dealt the game holds no chance. A line ends at a *leaf*: a win, a move
that turns a card, a deal, or a better position than the first, from which to think again. The
network values the leaves, and the line to the best one is played.
"""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.spider import MEMO, MEMO_SIZE
from solitaire_gym.agents.features.value import evaluate
from solitaire_gym.agents.heuristics.family import (
    achievement,
    can_deal,
    turned_a_card,
    visible_groups,
)
from solitaire_gym.agents.planner.version1.frontier import UNTRIED, pop, push
from solitaire_gym.agents.planner.version1.priors import NO_MOVE, piles_of, prior
from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.agents.search.transpositions import add_if_new, new_seen_set
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

OVERTIME = 4
"""A search whose best leaf is a SETBACK may take this many times its budget."""
HASTE = 8
"""One that starts from a SURE win takes this many times less, unless it finds no leaf."""

# These are in log-odds of the network's value.
SETBACK, SURE, CERTAIN = 0.18, 4.5, 30.0
GAIN = 0.05
"""A smaller rise in value may be the network's error."""
MOVE_COST = 0.001
"""Of two equal leaves, the nearer is better."""
SMALL_BUDGET = 500
"""A larger search finds more of the network's errors, so its moves cost more, by the root."""
UNFINISHED = 0.06
"""The handicap of a leaf that meets no hidden card, as its value is still a hope."""
OUT_OF_REACH = 0.6
"""A move whose promise lies this far below the best leaf is not tried."""
DEPTH_PENALTY = 0.003
CROWDING_PENALTIES = (0.07, 0.04)
"""Times the log of how often each of its groups was met, so that shuffles cannot take over."""

NOWHERE = -1
_GROUP_SLOTS = 2048
_UNTRIED_FOR_A_NODE = 24

NODE = np.dtype(
    [
        ("table", TABLE),
        ("parent", np.int32),
        ("depth", np.int32),
        ("peak", np.float32),  # The value when it last rose by GAIN, on the way here.
        ("manoeuvre", np.int16),  # The bit set of the piles touched since then.
        ("move", np.int16),
    ],
    align=True,
)


class Workspace(NamedTuple):
    """The memory of a search, made once because compiled code cannot allocate."""

    nodes: Array
    frontier: Array
    seen: Array
    memos: Array
    line: Array


def new_workspace(budget: int) -> Workspace:
    """Room for any search with this budget of nodes."""
    capacity = OVERTIME * budget + MAX_MOVES
    return Workspace(
        np.zeros(capacity, NODE),
        np.zeros(_UNTRIED_FOR_A_NODE * capacity, UNTRIED),
        new_seen_set(capacity),
        np.zeros(MEMO_SIZE, MEMO),
        np.zeros(capacity, np.int16),
    )


@compiled
def search(
    root: Table, past: Array, network: Record, budget: int, space: Workspace
) -> tuple[int, bool, float]:
    """Returns the best leaf's node or NOWHERE, whether to deal there, and its value.

    No line goes through a position whose `key_of` is in `past`.
    """
    nodes, frontier, seen = space.nodes, space.frontier, space.seen
    moves, summary = scratch(MAX_MOVES, np.int16), scratch(SUMMARY_SIZE, np.float32)
    crowds = scratch(_GROUP_SLOTS, np.float32)
    for slot in range(len(seen)):
        seen[slot] = 0
    add_if_new(seen, fingerprint(root, False, 0))
    start, dealing = evaluate(root, network, space.memos, summary)
    achieved, first = achievement(root, summary), nodes[0]
    first.table = root
    first.parent, first.depth, first.move = NOWHERE, 0, NO_MOVE
    first.peak, first.manoeuvre = start, 0
    best, deals, best_value = (0, True, dealing) if can_deal(root) else (NOWHERE, False, -np.inf)
    best_score, usual = best_value, budget // HASTE if start > SURE else budget

    move_cost = MOVE_COST * np.sqrt(max(budget / SMALL_BUDGET, 1))
    depth_penalty = max(DEPTH_PENALTY, move_cost)

    count, waiting = 1, _offer_moves(space, 0, start, best_score, 0, moves)
    while waiting > 0 and frontier[0].promise > best_score - OUT_OF_REACH:
        satisfied = best_value > min(start - SETBACK, SURE)
        if count >= (usual if satisfied else len(nodes) if best == NOWHERE else OVERTIME * budget):
            break
        waiting -= 1
        node = nodes[count]
        node.parent, node.move = pop(frontier, waiting)
        parent, table = nodes[node.parent], node.table
        node.table = parent.table
        rules.play(table, node.move)
        if _is_among(past, table) or not add_if_new(seen, fingerprint(table, False, 0)):
            continue
        node.depth = parent.depth + 1
        if rules.is_won(table):
            return count, False, CERTAIN
        value, dealing = evaluate(table, network, space.memos, summary)
        cost, turned = move_cost * node.depth, turned_a_card(table, node.move)
        # Achievement never falls from leaf to leaf, and value rises while it stands: no cycles.
        better = (achievement(table, summary), value - cost) > (achieved, start + GAIN)
        score = value - cost - (0 if turned else UNFINISHED)
        if (turned or better) and score > best_score:
            best, deals, best_value, best_score = count, False, value, score
        if not turned:
            if dealing - cost > best_score and can_deal(table):
                best, deals, best_value, best_score = count, True, dealing, dealing - cost
            rose = value > parent.peak + GAIN
            node.peak = value if rose else parent.peak
            node.manoeuvre = 0 if rose else parent.manoeuvre | piles_of(node.move)
            promise = value - depth_penalty * node.depth - _crowding(crowds, table, summary)
            waiting = _offer_moves(space, count, promise, best_score, waiting, moves)
        count += 1
    return best, deals, best_value


@compiled
def key_of(table: Table) -> np.uint64:
    """Tells positions apart as `mask_repeats` does."""
    return fingerprint(table, True, 0)


@inlined
def _is_among(keys: Array, table: Table) -> bool:
    found = False
    if len(keys):
        key = key_of(table)
        for index in range(len(keys)):
            found |= keys[index] == key
    return found


@inlined
def _offer_moves(
    space: Workspace, index: int, promise: float, to_beat: float, waiting: int, moves: Array
) -> int:
    """Put a node's moves on the frontier, and return its new size."""
    node = space.nodes[index]
    for number in range(worthwhile_moves(node.table, False, moves)):
        move = moves[number]
        if move != DEAL and waiting < len(space.frontier):
            hope = promise + prior(node.table, move, node.move, node.manoeuvre)
            if hope > to_beat - OUT_OF_REACH:
                waiting = push(space.frontier, waiting, hope, index, move)
    return waiting


@inlined
def _crowding(crowds: Array, table: Table, summary: Array) -> float:
    """Count this position in its groups, and return its penalty for those met before."""
    penalty = 0.0
    for kind, group in enumerate(visible_groups(table, summary)):
        crowds[group % _GROUP_SLOTS] += 1
        penalty += CROWDING_PENALTIES[kind] * np.log(crowds[group % _GROUP_SLOTS])
    return penalty


@compiled
def line_to(space: Workspace, leaf: int, deals: bool) -> int:
    """Write the moves from the root to a leaf into `space.line`, and return their number."""
    nodes, line = space.nodes, space.line
    length = nodes[leaf].depth
    for index in range(length - 1, -1, -1):
        line[index] = nodes[leaf].move
        leaf = nodes[leaf].parent
    line[length] = DEAL
    return int(length + deals)
