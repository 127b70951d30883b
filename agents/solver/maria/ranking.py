"""Which leaves of a stage go on to the next."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.search.judging import NO_SCORE, count_in, knots_of
from solitaire_gym.agents.search.tree import Tree
from solitaire_gym.envs.engine.table import WASTE, Array
from solitaire_gym.envs.jit.compiled import compiled

_SITUATION_COST, _KNOT_COST, _WASTE_COST = 0.2, 3.0, 2.0
"""In log-odds, times the log of how many better leaves have the same situation, knots or waste."""


class Taste(NamedTuple):
    """What a pass adds to a leaf's value, in log-odds for each unit.

    The network never saw the stock, so it can dislike every winning line. A pass with a taste of
    its own, which also keeps many different wastes, finds many of those.
    """

    links: float = 0.0
    home: float = 0.0
    waste: float = 0.0


def best_leaves(tree: Tree, width: int, taste: Taste | None) -> Array:
    nodes = tree.nodes[: tree.context["nodes"][0]]
    leaves = np.flatnonzero(nodes["score"] > NO_SCORE)
    scores = nodes["score"][leaves]
    if taste is not None:
        scores += taste.links * nodes["links"][leaves] + taste.home * nodes["home"][leaves]
        scores += taste.waste * tree.piles["height"][nodes["piles"][leaves, WASTE]]
    order = _best_first(scores)
    leaves, scores, tree.crowds[:], tree.knots[:] = leaves[order], scores[order], 0, 0
    _penalise_likes(tree, leaves, scores)
    if taste is not None:
        _penalise_wastes(tree, leaves, scores, np.zeros(len(tree.piles), np.int32))
    return leaves.take(_best_first(scores)[:width])


def _best_first(scores: Array) -> Array:
    """Small whole numbers sort in linear time, and in the same order on every processor."""
    return np.argsort(np.clip(scores * -1000, -32_000, 32_000).astype(np.int16), kind="stable")


@compiled
def _penalise_likes(tree: Tree, leaves: Array, scores: Array) -> None:
    for index in range(len(leaves)):
        node = tree.nodes[leaves[index]]
        scores[index] -= _SITUATION_COST * count_in(tree.crowds, node.situation)
        scores[index] -= _KNOT_COST * count_in(tree.knots, knots_of(tree, node, 0))


@compiled
def _penalise_wastes(tree: Tree, leaves: Array, scores: Array, counts: Array) -> None:
    for index in range(len(leaves)):
        scores[index] -= _WASTE_COST * count_in(counts, tree.nodes[leaves[index]].piles[WASTE])
