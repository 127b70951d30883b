"""Which leaves of a stage go on to the next."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.search.judging import NO_SCORE
from solitaire_gym.agents.search.tree import Tree
from solitaire_gym.envs.engine.table import WASTE, Array
from solitaire_gym.envs.jit.compiled import compiled

_SITUATION_COST, _WASTE_COST = 0.6, 2.0
"""In log-odds, times the log of how many better leaves have the same situation, or waste."""


class Taste(NamedTuple):
    """What a pass adds to a leaf's value, in log-odds for each unit.

    The network never saw the stock, so it can dislike every winning line. A pass with a taste of
    its own, which also keeps many different wastes, finds many of those.
    """

    links: float = 0.0
    home: float = 0.0
    waste: float = 0.0
    empty: float = 0.0


def best_leaves(tree: Tree, width: int, taste: Taste | None) -> Array:
    nodes = tree.nodes[: tree.context["nodes"][0]]
    leaves = np.flatnonzero(nodes["score"] > NO_SCORE)
    scores, groups, cost = nodes["score"][leaves], nodes["situation"][leaves], _SITUATION_COST
    if taste is not None:
        piles = nodes["piles"][leaves]
        heights = tree.piles["height"][piles]
        scores = scores + taste.links * nodes["links"][leaves] + taste.home * nodes["home"][leaves]
        scores += taste.empty * (heights[:, :WASTE] == 0).sum(1)
        scores += taste.waste * heights[:, WASTE]
        scores, groups, cost = scores.astype(np.float32), piles[:, WASTE], _WASTE_COST
    order = _best_first(scores)
    leaves, scores = leaves[order], scores[order]
    tree.crowds[:] = 0
    _penalise_crowds(scores, groups[order], tree.crowds, cost)
    return leaves.take(_best_first(scores)[:width])


def _best_first(scores: Array) -> Array:
    """Small whole numbers sort in linear time, and in the same order on every processor."""
    return np.argsort(np.clip(scores * -1000, -32_000, 32_000).astype(np.int16), kind="stable")


@compiled
def _penalise_crowds(scores: Array, groups: Array, crowds: Array, cost: float) -> None:
    for index in range(len(scores)):
        crowds[groups[index]] += 1
        scores[index] -= cost * np.log(crowds[groups[index]])
