"""Looking past the next hidden card: the best few leaves are tried on imagined cards.

Every leaf meets the same samples, so their luck cancels. Leaves that fall clearly behind drop out.
"""

import math

import numpy as np
from scipy.special import expit

from solitaire_gym.agents.planner.family import cards_in_a_deal
from solitaire_gym.agents.planner.network import probability
from solitaire_gym.agents.planner.search import MAX_LINE, MOST_NODES, play_to, search
from solitaire_gym.agents.planner.tree import NO_NODE, Tree, new_tree
from solitaire_gym.agents.planner.unseen import imagine
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch

_LEAVES = 6
_LEAVES_IN_A_SITUATION = 2
_MARGIN = 0.3
"""A leaf whose score is this far below the best, in log-odds, is not tried."""
_SETTLED = 3.2
"""Beyond these log-odds, a game is so nearly won or lost that the choice hardly matters."""
_PATIENCE = 200
"""About that of self-play, so that the samples' values agree with the network's on average."""
_SAMPLES_AT_ONCE, _MAX_SAMPLES = 13, 260
_TYPICAL_ERROR = 0.015
"""Of the network's value for a leaf, when it is compared with a similar one."""
_MOST_TRUST = 0.8
_NEGLIGIBLE = 0.001
_DEAD_END = 0.03
"""About what self-play gives for a lost game."""


class Lookahead:
    """Chooses among the leaves of a finished search."""

    def __init__(self, network: Array) -> None:
        self._network, self._tree = network, new_tree(MOST_NODES * _PATIENCE)
        self._line = np.zeros(MAX_LINE, np.int16)

    def best_leaf(self, tree: Tree, best: int, budget: int, seed: np.uint64) -> int:
        """The leaf to play in place of `best`, after about `budget` more nodes."""
        leaves = _rivals(tree, best)
        if len(leaves) < 2:
            return best
        nodes, tables = tree.nodes[leaves], np.repeat(tree.context["table"], len(leaves))
        for leaf, table in zip(leaves, tables, strict=True):
            play_to(tree.nodes, leaf, table, self._line)
        expected, scores = expit(nodes["value"]), expit(nodes["score"])
        values, live = np.zeros((len(leaves), _MAX_SAMPLES)), np.arange(len(leaves))
        if nodes["deals"].any():  # The more cards it brings, the more samples a deal needs.
            budget *= math.isqrt(cards_in_a_deal(tables[0]))
        for end in range(_SAMPLES_AT_ONCE, _MAX_SAMPLES + 1, _SAMPLES_AT_ONCE):
            if len(live) < 2 or budget <= 0:
                break
            for index in live:
                table, deals, found = tables[index], nodes["deals"][index], values[index, :end]
                budget -= _try_samples(self._tree, table, deals, self._network[0], seed, found)
            gains = _believed(values[live, :end] - expected[live, None], nodes["deals"][live])
            estimates = scores[live] + gains.mean(1)
            leader = estimates.argmax()
            doubt = (gains - gains[leader]).std(1) / np.sqrt(end)
            may_win = estimates + doubt > estimates[leader] + _NEGLIGIBLE
            may_win[leader] = True
            best, live = leaves[live[leader]], live[may_win]
        return best


def _rivals(tree: Tree, best: int) -> list[int]:
    """The best few leaves that meet a hidden card, and not too many that are alike."""
    nodes = tree.nodes[: tree.context["nodes"][0]]
    meets_a_card, scores = nodes["deals"] | nodes["turned"], nodes["score"]
    if not meets_a_card[best] or abs(scores[best]) > _SETTLED:
        return []
    near = np.flatnonzero(meets_a_card & (scores > scores[best] - _MARGIN))
    near = near[np.argsort(-scores[near], kind="stable")]
    chosen, situations = list[int](), list[int]()
    for leaf, situation in zip(near.tolist(), nodes["situation"][near].tolist(), strict=True):
        if situations.count(situation) < _LEAVES_IN_A_SITUATION:
            chosen.append(leaf)
            situations.append(situation)
            if len(chosen) == _LEAVES:
                break
    return chosen


def _believed(surprises: Array, deals: Array) -> Array:
    """Shrink what the samples say of each leaf, by how noisy it is.

    Leaves that deal share their luck, and so do those that turn a card. That shared part is far
    noisier than the differences within a group, so each is shrunk by its own variance.
    """
    believed, samples = np.empty_like(surprises), surprises.shape[1]
    for group in (deals, ~deals):
        if group.any():
            luck = surprises[group].mean(0)
            own = surprises[group] - luck
            believed[group] = _trust(luck.var(), samples) * luck + _trust(own.var(), samples) * own
    return believed


def _trust(variance: float, samples: int) -> float:
    return _MOST_TRUST * _TYPICAL_ERROR**2 / (_TYPICAL_ERROR**2 + variance / samples)


@compiled
def _try_samples(
    tree: Tree, table: Table, deals: bool, network: Record, seed: np.uint64, values: Array
) -> int:
    """Fill in the last few `values` by a search of each sample. Returns the nodes that took."""
    trial, nodes = scratch(1, TABLE), 0
    for number in range(len(values) - _SAMPLES_AT_ONCE, len(values)):
        trial[0] = table
        imagine(trial[0], deals, seed, number)
        leaf = search(tree, trial[0], network, _PATIENCE)
        values[number] = _DEAD_END if leaf == NO_NODE else probability(tree.nodes[leaf].value)
        nodes += tree.context[0].nodes
    return nodes
