"""The planner as a fair agent."""

from collections import deque

import numpy as np

from solitaire_gym.agents.baselines.greedy import GreedyAgent
from solitaire_gym.agents.features.value import pack_network
from solitaire_gym.agents.planner.version1.search import (
    NOWHERE,
    key_of,
    line_to,
    new_workspace,
    search,
)
from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import whole_number
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.observations.reading import visible_tables

DEFAULT_NODES = {variant.name: 20_000 for variant in VARIANTS}
DEFAULT_NODES |= {"spider1": 8000, "spider2": 5000, "spider4": 10_000}
MAX_NODES = 1_000_000

Plan = deque[tuple[np.uint64, int]]
"""The actions to come, each with the key of the position that it is meant for."""


class PlannerAgent:
    """Searches `nodes` positions each time that it needs a new line. It uses no chance.

    Args:
        weights: Those of a run with `algorithm: planner`.
        nodes: The budget of a search, or None for the variant's default.

    Raises:
        InputError: If the weights are damaged or `nodes` is out of range.
    """

    observation = "board"

    def __init__(self, weights: Weights, nodes: int | None = None) -> None:
        self._variant = variant = weights.variant
        nodes = DEFAULT_NODES[variant.name] if nodes is None else nodes
        self._nodes = whole_number("the planner's nodes", nodes, 1, MAX_NODES)
        self._network, self._space = pack_network(weights), new_workspace(self._nodes)
        self._fallback = GreedyAgent(variant)
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Forget the last game."""
        self._plan = Plan()
        self._cards: list[int] = []
        self._past: list[np.uint64] = []
        """The positions met with these cards in view. `mask_repeats` would bar a way back."""
        self.is_hopeless = False

    def act(self, observation: Array, mask: Array) -> int:
        """The next action of the plan, or the greedy agent's if no plan fits the mask."""
        refuse_batch(observation, mask)
        tables = visible_tables(self._variant, observation)
        here, cards = key_of(tables[0]), sorted(tables["cards"][0].tolist())
        if cards != self._cards:
            self._cards, self._past, self.is_hopeless = cards, [], False
        self._past.append(here)
        if not self._plan or self._plan[0][0] != here:
            self._think(tables)
        if self._plan and len(mask) > self._plan[0][1] and mask[self._plan[0][1]]:
            return self._plan.popleft()[1]
        self._plan.clear()
        return self._fallback.act(observation, mask)

    def _think(self, tables: Array) -> None:
        self._plan.clear()
        # After a search that found nothing, merely shuffling the same cards deserves no other.
        if self.is_hopeless:
            return
        past = np.array(self._past[:-1], np.uint64)
        leaf, deals, _ = search(tables[0], past, self._network[0], self._nodes, self._space)
        if leaf == NOWHERE:
            self.is_hopeless = True
            return
        found = self._space.line[: line_to(self._space, leaf, False)].tolist()
        # The search kept clear of the past, but a shortcut may not.
        for line in (shorten(tables, found), found):
            self._plan, end = _plan_for(tables, [*line, DEAL] if deals else line)
            if {end, *(key for key, _ in self._plan)}.isdisjoint(self._past[:-1]):
                return


def _plan_for(tables: Array, line: list[int]) -> tuple[Plan, np.uint64]:
    """The plan that plays this line, and the key of the position at its end."""
    plan, tables = Plan(), tables.copy()
    for move in line:
        plan.append((key_of(tables[0]), action_of(tables[0], move)))
        rules.play(tables[0], move)
    return plan, key_of(tables[0])
