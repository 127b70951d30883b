"""From a node's two values to its score as a leaf, and to its promise on the frontier."""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.search.compound import parts_of
from solitaire_gym.agents.search.tree import NO_NODE, SITUATIONS, Tree
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import mix
from solitaire_gym.envs.engine.table import HOME, WASTE, Array, Record
from solitaire_gym.envs.jit.compiled import inlined

MAX_DEPTH = 255
NO_SCORE = -np.inf
CERTAIN = 30.0
"""The log-odds of a game that is won."""

_GAP_COST = 2.0
"""For each empty pile that bars a deal, once the time is up and no leaf is found."""
_LOGS = np.log(np.arange(1, 4097))


@inlined
def can_go_on(node: Record) -> bool:
    return bool(not node.turned and node.home < DECK_SIZE and node.steps < MAX_DEPTH)


@inlined
def judge(tree: Tree, node: Record) -> float:
    """Score a node that has its values, and return its promise if it `can_go_on`."""
    context = tree.context[0]
    empty = _find_situation(tree, node)
    node.deals = False
    if node.home == DECK_SIZE:
        node.value = node.score = CERTAIN
        return NO_SCORE
    cost = context.move_cost * node.steps
    node.value, node.score = node.playing_on, node.playing_on - cost
    if node.turned:
        return NO_SCORE
    node.score = node.score - context.unfinished_cost if node.committed else NO_SCORE
    gaps = family.gaps_before_dealing(context, node, empty) if context.stock else 0
    cost += context.deal_cost
    if context.stock and not gaps and node.dealing - cost > node.score:
        node.value, node.score, node.deals = node.dealing, node.dealing - cost, True

    promise = node.playing_on + context.link_bonus * node.links
    promise += context.home_bonus * node.home - context.empty_cost * empty
    promise -= context.waste_cost * tree.piles[node.piles[WASTE]].height
    promise -= context.step_cost * node.steps + _sameness(tree, node, empty)
    if context.is_overdue and gaps:
        promise += _GAP_COST * (WASTE - gaps)
    return float(promise)


@inlined
def _sameness(tree: Tree, node: Record, empty: int) -> float:
    """Count a node among its likes, in three ways, and return the cost of those before it."""
    context = tree.context[0]
    cost = context.crowd_cost * count_in(tree.crowds, node.situation)
    cost += context.knot_cost * count_in(tree.knots, knots_of(tree, node, empty))
    if node.parent != NO_NODE:
        source, target, _, _ = parts_of(node.move)
        giver = tree.piles[node.piles[source]]
        taker = tree.piles[node.piles[source if target == HOME else target]]
        cost += context.habit_cost * _LOGS[min(giver.made, taker.made, len(_LOGS) - 1)]
        giver.made += 1
        taker.made += 1
    return float(cost)


@inlined
def knots_of(tree: Tree, node: Record, empty: int) -> int:
    """The place in `tree.knots` of the nodes with these knots, and so many empty piles."""
    knots = np.uint64(empty << 8 | node.home)
    for index in range(WASTE + 1):
        knots += tree.piles[node.piles[index]].knots
    return int(np.int64(mix(knots) >> np.uint64(1))) & len(tree.knots) - 1


@inlined
def count_in(counts: Array, slot: int) -> float:
    """Add one to a count, and return its log."""
    before = counts[slot]
    counts[slot] = min(before + 1, len(_LOGS) - 1)
    return float(_LOGS[before])


@inlined
def _find_situation(tree: Tree, node: Record) -> int:
    """Count the node's links, and hash what idle moves leave the same. Returns its empty piles."""
    context, waste = tree.context[0], tree.piles[node.piles[WASTE]]
    links, sequences, empty, blank = waste.links + node.home, 0, 0, 0
    for index in range(context.table.piles):
        pile = tree.piles[node.piles[index]]
        links += pile.links
        sequences += pile.sequences
        empty += pile.height == 0
        blank += pile.hidden * (index + 1) * (pile.units == 0)
    mixed = links + 37 * sequences + 211 * empty + 83 * node.home + 307 * blank
    node.links, node.situation = links, mixed % SITUATIONS
    if context.has_many_roots:  # Then wastes of one height differ, and situations are many.
        finer = mix(waste.key + np.uint64(node.home | sequences << 8 | empty << 16))
        node.situation = np.int64(finer >> np.uint64(1)) & len(tree.crowds) - 1
    return empty
