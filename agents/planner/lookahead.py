"""Looking past the next hidden card: the best few leaves are tried on imagined cards.

Every leaf meets the same samples, so their luck cancels. Leaves that fall clearly behind drop out.
"""

import math
from collections.abc import Generator

import numpy as np
from scipy.special import expit

from solitaire_gym.agents.planner.network import probability
from solitaire_gym.agents.planner.unseen import imagine_each
from solitaire_gym.agents.planner.values import Searches, Trees, searches
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine.families import DEAL_SIZES
from solitaire_gym.envs.engine.table import TABLE, Array
from solitaire_gym.envs.jit.compiled import compiled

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

    def __init__(self) -> None:
        self._trees, self._line = Trees(MOST_NODES * _PATIENCE), np.zeros(MAX_LINE, np.int16)

    def best_leaf(
        self, tree: Tree, best: int, budget: int, seed: np.uint64
    ) -> Generator[Searches, None, int]:
        """A thought of about `budget` nodes. It returns the leaf to play in place of `best`."""
        leaves = _rivals(tree, best)
        if len(leaves) < 2:
            return best
        nodes, tables = tree.nodes[leaves], np.repeat(tree.context["table"], len(leaves))
        for leaf, table in zip(leaves, tables, strict=True):
            play_to(tree.nodes, leaf, table, self._line)
        expected, scores = expit(nodes["value"]), expit(nodes["score"])
        values, live = np.zeros((len(leaves), _MAX_SAMPLES)), np.arange(len(leaves))
        if nodes["deals"].any():  # The more cards it brings, the more samples a deal needs.
            budget *= math.isqrt(DEAL_SIZES[tables["family"][0]])
        for end in range(_SAMPLES_AT_ONCE, _MAX_SAMPLES + 1, _SAMPLES_AT_ONCE):
            if len(live) < 2 or budget <= 0:
                break
            for index in live:
                first, samples = end - _SAMPLES_AT_ONCE, np.empty(_SAMPLES_AT_ONCE, TABLE)
                imagine_each(tables[index], nodes["deals"][index], seed, first, samples)
                yield (tried := searches(samples, _PATIENCE, self._trees))
                budget -= _note_values(tried.found, values[index, first:end])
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
def _note_values(found: Array, values: Array) -> int:
    """Write what each search makes of its sample, and return the nodes that they took."""
    nodes = 0
    for index in range(len(found)):
        is_dead = found[index].leaf == NO_NODE
        values[index] = _DEAD_END if is_dead else probability(found[index].value)
        nodes += found[index].nodes
    return nodes
