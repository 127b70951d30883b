"""Looking past the next hidden card: the best leaves are tried on imagined cards.

Many leaves get a quick look, which picks a few finalists. Where a turned card can be one of few,
they are tried on every one. Otherwise all meet the same samples, so that their luck cancels, and
the finalists are tried again and again, until all but one have fallen clearly behind.
"""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from solitaire_gym.agents.planner.network import probability
from solitaire_gym.agents.planner.prospects import DEAD_END, Prospects
from solitaire_gym.agents.planner.rivals import find_rivals
from solitaire_gym.agents.planner.unseen import imagine_each, kinds_unseen
from solitaire_gym.agents.planner.values import Searches
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine.families import DEAL_SIZES
from solitaire_gym.envs.engine.table import STOCK, TABLE, Array, height
from solitaire_gym.envs.jit.compiled import compiled

_LEAVES, _FINALISTS = 32, 4
_AT_SIGHT, _QUICK, _CLOSE = 0, 20, 150
"""The patience of a sample's search."""
_BUDGET_STEP = 25_000
"""Past this, more samples bring little, so the patience grows with each multiple of it."""
_NODES_FOR_A_ROOT = 5
"""About what it costs to set up a sample."""
_SAMPLES_AT_ONCE, _MAX_SAMPLES = 13, 260
_CLOSE_ROUND = _FINALISTS * _SAMPLES_AT_ONCE * _CLOSE
_TYPICAL_ERROR = 0.01
"""Of the network's value for a leaf, when it is compared with a similar one."""
_MOST_TRUST = 0.9
_NEGLIGIBLE = 0.001
_FEW_KINDS = 26
"""Of unseen cards. Trying each of so many costs about as much as a race."""
_EVERY_CARD_STEP = 100_000
"""Like _BUDGET_STEP, where every card is tried."""
_LATE_STOCK = 10
"""With at most one deal left the network errs the most, and a second card is worth a look."""
_CLEAR_LEAD = 0.03
"""A closer look seldom makes up so much."""


class _Rivals(NamedTuple):
    """The arrays have a row for each leaf. Its value and score are probabilities here."""

    tables: Array
    values: Array
    scores: Array
    deals: bool
    seed: np.uint64


class Lookahead:
    """Chooses among the leaves of a finished search."""

    def __init__(self) -> None:
        self._prospects, self._leaves = Prospects(), np.zeros(_LEAVES, np.int32)
        self._nodes_left = 0

    def best_leaf(
        self, tree: Tree, best: int, budget: int, seed: np.uint64
    ) -> Generator[Searches, None, int]:
        """A thought of about `budget` nodes. It returns the leaf to play in place of `best`."""
        leaves = self._leaves[: find_rivals(tree, best, self._leaves)]
        if len(leaves) < 2:
            return best
        nodes, tables = tree.nodes[leaves], self._prospects.tables_at(tree, leaves)
        deals = bool(nodes["deals"][0])
        rivals = _Rivals(tables, expit(nodes["value"]), expit(nodes["score"]), deals, seed)
        cards = DEAL_SIZES[tables["family"][0]] if deals else 1
        self._nodes_left = budget * math.isqrt(cards)
        scale = max(budget // _BUDGET_STEP, 1)
        if cards > 1:  # The samples are then so noisy that their number matters most.
            ranked = yield from self._race(rivals, np.arange(len(leaves)), _AT_SIGHT)
            if scale > 1:
                ranked = yield from self._race(rivals, ranked[: 2 * _FINALISTS], _QUICK * scale)
        elif budget < 2 * _CLOSE_ROUND:
            ranked = yield from self._screen(rivals, _QUICK, 0)
        elif not deals and kinds_unseen(tables[0]) <= _FEW_KINDS:
            ranked = yield from self._try_every_card(rivals, max(budget // _EVERY_CARD_STEP, 1))
        else:
            ranked = yield from self._screen(rivals, _QUICK * scale, _CLOSE_ROUND * scale)
            ranked = yield from self._race(rivals, ranked[:_FINALISTS], _CLOSE * scale)
        return int(leaves[ranked[0]])

    def _try_every_card(self, rivals: _Rivals, scale: int) -> Generator[Searches, None, Array]:
        """A quick look at all the leaves, then a close one. Returns the finalists, best first."""
        quick, close, live = _QUICK * scale, _CLOSE * scale, np.arange(len(rivals.tables))
        is_late = height(rivals.tables[0], STOCK) <= _LATE_STOCK
        for patiences in (quick,), (close, quick) if is_late else (close,):
            expected = np.empty(len(live))
            for index, table in enumerate(rivals.tables[live]):
                expected[index] = yield from self._prospects.expected(table, *patiences)
            estimates = rivals.scores[live] + _MOST_TRUST * (expected - rivals.values[live])
            order = np.argsort(-estimates, kind="stable")[:_FINALISTS]
            live = live[order[estimates[order] > estimates.max() - _CLEAR_LEAD]]
            if len(live) < 2:
                break
        return live

    def _screen(
        self, rivals: _Rivals, patience: int, to_spare: int
    ) -> Generator[Searches, None, Array]:
        """Take a quick look at as many as the nodes allow. Returns their rows, the best first."""
        surprises = list[Array]()
        for row in range(len(rivals.tables)):
            if row < 2 or self._nodes_left > to_spare:
                # Other samples than those of a race, which would share their errors.
                surprises.append((yield from self._try(rivals, row, _MAX_SAMPLES, patience)))
        estimates = rivals.scores[: len(surprises)] + _believed(np.array(surprises)).mean(1)
        return np.argsort(-estimates, kind="stable")

    def _race(
        self, rivals: _Rivals, live: Array, patience: int
    ) -> Generator[Searches, None, Array]:
        """Try these rows round by round. Returns them, the best first."""
        surprises, ranked = np.zeros((len(rivals.tables), _MAX_SAMPLES)), live.copy()
        for first in range(0, _MAX_SAMPLES, _SAMPLES_AT_ONCE):
            end = first + _SAMPLES_AT_ONCE
            for row in live.tolist():
                surprises[row, first:end] = yield from self._try(rivals, row, first, patience)
            order, left = _standings(rivals.scores[live], surprises[live, :end])
            ranked[: len(live)] = live[order]
            live = ranked[:left]
            if len(live) < 2 or self._nodes_left <= 0:
                break
        return ranked

    def _try(
        self, rivals: _Rivals, row: int, first: int, patience: int
    ) -> Generator[Searches, None, Array]:
        """By how much each of some samples turns out better than the leaf's value."""
        samples, values = np.empty(_SAMPLES_AT_ONCE, TABLE), np.empty(_SAMPLES_AT_ONCE)
        imagine_each(rivals.tables[row], rivals.deals, rivals.seed, first, samples)
        yield (tried := self._prospects.searches(samples, patience))
        self._nodes_left -= _note_values(tried.found, patience == _AT_SIGHT, values)
        surprises: Array = values - rivals.values[row]
        return surprises


def _believed(surprises: Array) -> Array:
    """What the samples say of each leaf beside the others, shrunk by how noisy they are."""
    own = surprises - surprises.mean(0)
    noise = own.var(1).mean() / surprises.shape[1]
    believed: Array = own * _MOST_TRUST / (1 + noise / _TYPICAL_ERROR**2)
    return believed


def _standings(scores: Array, surprises: Array) -> tuple[Array, int]:
    """The places of the leaves in order, and how many at its front may be the best."""
    gains = _believed(surprises)
    estimates = scores + gains.mean(1)
    leader = estimates.argmax()
    hopes = estimates + (gains - gains[leader]).std(1) / np.sqrt(gains.shape[1])
    is_out = hopes <= estimates[leader] + _NEGLIGIBLE
    is_out[leader] = False
    return np.lexsort((-estimates, is_out)), int((~is_out).sum())


@compiled
def _note_values(found: Array, at_sight: bool, values: Array) -> int:
    """Write what each search makes of its sample, and return the nodes that they took."""
    nodes = 0
    for index in range(len(found)):
        each = found[index]
        value = DEAD_END if each.leaf == NO_NODE else probability(each.value)
        values[index] = probability(each.at_sight) if at_sight else value
        nodes += max(each.nodes, _NODES_FOR_A_ROOT)
    return nodes
