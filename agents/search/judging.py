"""From a node's two values to its score as a leaf, and to its promise on the frontier."""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.search.tree import SITUATIONS, Tree
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import mix
from solitaire_gym.envs.engine.table import WASTE, Record
from solitaire_gym.envs.jit.compiled import inlined

MAX_DEPTH = 255
NO_SCORE = -np.inf
CERTAIN = 30.0
"""The log-odds of a game that is won."""

# What puts a node further back on the frontier, beside the family's guidance.
_DEPTH_COST = 0.005
_GAP_COST = 2.0  # For each empty pile that bars a deal, once the time is up and no leaf is found.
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

    crowd = min(tree.crowds[node.situation], len(_LOGS) - 1)
    tree.crowds[node.situation] += 1
    promise = node.playing_on + context.link_bonus * node.links
    promise += context.home_bonus * node.home - context.empty_cost * empty
    promise -= _DEPTH_COST * node.steps + context.crowd_cost * _LOGS[crowd]
    if context.is_overdue and gaps:
        promise += _GAP_COST * (WASTE - gaps)
    return float(promise)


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
