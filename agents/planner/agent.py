"""The planner as a fair agent: it searches, plays the line that it found, and searches again."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from solitaire_gym.agents.baselines.greedy import GreedyAgent
from solitaire_gym.agents.dead_ends import fixed_counts
from solitaire_gym.agents.planner.chance import chance_of_winning
from solitaire_gym.agents.planner.lookahead import Lookahead
from solitaire_gym.agents.planner.network import network_from
from solitaire_gym.agents.planner.resigning import way_out
from solitaire_gym.agents.planner.search import (
    CERTAIN,
    MAX_LINE,
    MOST_NODES,
    NO_SCORE,
    play_to,
    search,
)
from solitaire_gym.agents.planner.tree import NO_NODE, Tree, new_tree
from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import whole_number
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.observations.reading import visible_tables

DEFAULT_NODES = {"spider1": 30_000, "spider2": 100_000, "spider4": 16_000, "maria": 8000}
OTHER_DEFAULT_NODES = 2000
MAX_NODES = 1_000_000

_SEARCH_ALONE, _SEARCH_SHARE = 5000, 8
"""The search gets the first nodes of a budget and one in so many after; the lookahead the rest."""
_LAST_EFFORT, _LARGEST_TREE = 32, 250_000
"""Before it gives a game up, the planner searches this many times its patience."""
_MOST_TRIES = 50
_OUTLOOK_PATIENCE = 4000
"""The same at any budget, so that one calibration holds."""

Plan = deque[tuple[int, int]]
"""The actions to come, each with the key of the position that it is meant for."""


class PlannerAgent:
    """Sees only observations and masks. The same seed and views give the same actions.

    Args:
        weights: Those of a run with `algorithm: self-play`.
        nodes: How much to think before each hidden card, or None for the variant's default.

    Raises:
        InputError: If the weights are damaged or `nodes` is out of range.
    """

    observation = "board"

    def __init__(self, weights: Weights, nodes: int | None = None) -> None:
        self._variant = variant = weights.variant
        nodes = DEFAULT_NODES.get(variant.name, OTHER_DEFAULT_NODES) if nodes is None else nodes
        self._nodes = nodes = whole_number("the planner's nodes", nodes, 1, MAX_NODES)
        self._patience = min(nodes, _SEARCH_ALONE + (nodes - _SEARCH_ALONE) // _SEARCH_SHARE)
        self._network = network_from(weights)
        self._tree = new_tree(min(MOST_NODES * self._patience, _LARGEST_TREE))
        self._lookahead, self._fallback = Lookahead(self._network), GreedyAgent(variant)
        self._line = np.zeros(MAX_LINE, np.int16)
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Forget the last game. The seed chooses the samples of hidden cards."""
        self._seed, self._plan = int(seed) % 2**32, Plan()
        self._cards: bytes = b""
        self._past: set[int] = set()
        """The positions met with these cards in view. `mask_repeats` would bar a way back."""
        self._has_resigned = False

    def act(self, observation: Array, mask: Array) -> int:
        """The next action of the plan, or the greedy agent's if no plan fits the mask."""
        refuse_batch(observation, mask)
        tables, allowed = visible_tables(self._variant, observation), np.ravel(mask)
        here, cards = _key(tables), np.sort(tables["cards"][0]).tobytes()
        if cards != self._cards:
            self._cards, self._past, self._has_resigned = cards, set(), False
        self._past.add(here)
        if not _starts(self._plan, here, allowed):
            plans = (self._plan_for(tables, line) for line in self._lines(tables))
            self._plan = next((plan for plan in plans if _starts(plan, here, allowed)), Plan())
        return self._plan.popleft()[1] if self._plan else self._fallback.act(observation, mask)

    def win_chance(self, observation: Array) -> float:
        """The chance, from 0 to 1, that the planner wins from a position at its default budget.

        Asking does not affect its play.

        Raises:
            InputError: If this is not one "board" observation of the planner's variant.
        """
        return chance_of_winning(self._variant, *self.outlook(observation))

    def outlook(self, observation: Array) -> tuple[float, float]:
        """The log-odds of the best leaf, and the share of the deck that is unseen."""
        refuse_batch(observation, observation)
        tables, tree = visible_tables(self._variant, observation), self._outlook_tree
        leaf = search(tree, tables[0], self._network[0], _OUTLOOK_PATIENCE)
        value = NO_SCORE if leaf == NO_NODE else float(tree.nodes["value"][leaf])
        if rules.is_won(tables[0]):
            value = CERTAIN
        return value, int(tree.context["unseen_total"][0]) / DECK_SIZE

    def _search(self, tables: Array) -> tuple[Tree, int]:
        tree = self._tree
        leaf = search(tree, tables[0], self._network[0], self._patience)
        if leaf == NO_NODE and tree.context["nodes"][0] > self._patience:
            tree = self._large_tree
            leaf = search(tree, tables[0], self._network[0], len(tree.nodes))
        return tree, leaf

    @cached_property
    def _outlook_tree(self) -> Tree:
        return new_tree(MOST_NODES * _OUTLOOK_PATIENCE)

    @cached_property
    def _large_tree(self) -> Tree:
        return new_tree(min(_LAST_EFFORT * max(self._patience, 1000), _LARGEST_TREE))

    def _lines(self, tables: Array) -> Iterator[list[int]]:
        """Lines worth playing, the best first."""
        tree, best = (self._tree, NO_NODE) if self._has_resigned else self._search(tables)
        if best == NO_NODE:
            self._has_resigned = True
            yield way_out(tables, self._past)
            return
        if budget := self._nodes - self._patience:
            seed = np.uint64(fingerprint(tables[0], True, self._seed))
            best = self._lookahead.best_leaf(tree, best, budget, seed)
        yield from self._lines_to(tables, tree, best)
        # Only a position that others steered into, or a mask of the caller's own, gets this far.
        scores = tree.nodes["score"][: tree.context["nodes"][0]]
        for leaf in np.argsort(-scores, kind="stable")[:_MOST_TRIES]:
            if scores[leaf] > NO_SCORE:
                yield from self._lines_to(tables, tree, int(leaf))

    def _lines_to(self, tables: Array, tree: Tree, leaf: int) -> Iterator[list[int]]:
        """The way to a leaf, as far as its last move that cannot be taken back: short, then whole.

        The next search starts there, so `mask_repeats` never bars its line.
        """
        line = self._line[: play_to(tree.nodes, leaf, tables.copy()[0], self._line)].tolist()
        if tree.nodes["deals"][leaf]:
            line.append(DEAL)
        else:
            line = line[: _last_commitment(tables, line) + 1]
        yield shorten(tables, line)
        yield line

    def _plan_for(self, tables: Array, line: list[int]) -> Plan:
        """The plan that plays this line, or an empty one if the line enters the past."""
        plan, tables, key = Plan(), tables.copy(), _key(tables)
        for move in line:
            plan.append((key, action_of(tables[0], move)))
            rules.play(tables[0], move)
            if (key := _key(tables)) in self._past:
                return Plan()
        return plan


def _key(tables: Array) -> int:
    return int(fingerprint(tables[0], True, 0))


def _starts(plan: Plan, here: int, mask: Array) -> bool:
    return bool(plan and plan[0][0] == here and 0 <= plan[0][1] < len(mask) and mask[plan[0][1]])


def _last_commitment(tables: Array, line: list[int]) -> int:
    """The index of the first move that turns a card, or else of the last that is for good."""
    tables, last = tables.copy(), 0
    for index, move in enumerate(line):
        before = fixed_counts(tables)
        rules.play(tables[0], move)
        after = fixed_counts(tables)
        if after[0] < before[0]:
            return index
        last = index if after != before else last
    return last
