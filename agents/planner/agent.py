"""The planner as a fair agent: it searches, plays the line that it found, and searches again."""

from collections import defaultdict

import numpy as np

from solitaire_gym.agents.baselines.greedy import GreedyAgent
from solitaire_gym.agents.features.offers import checked_masks
from solitaire_gym.agents.planner.chance import Fit, fit_of
from solitaire_gym.agents.planner.course import Course
from solitaire_gym.agents.planner.network import NNUE, network_name
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.planner.thinking import Thinker
from solitaire_gym.agents.planner.values import (
    BatchValue,
    NetworkValue,
    Trees,
    Value,
    ValueFunction,
    searches,
)
from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.agents.search.best_first import MOST_NODES
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import whole_number
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.queries import survey_of
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.reading import visible_tables

DEFAULT_NODES = {"spider1": 100_000, "spider2": 64_000, "spider4": 92_000, "maria": 64_000}
OTHER_DEFAULT_NODES = 8000
BATCH_DEFAULT_NODES = 1000
"""A function of boards takes far longer for a node than the shipped network."""
MAX_NODES = 1_000_000

_OUTLOOK_PATIENCE = 4000
"""The same at any budget, so that one calibration holds."""


class Planner:
    """Sees only observations and masks. The same seed and views give the same actions.

    Args:
        variant: The game.
        value: What values its positions.
        nodes: How much to think before each hidden card.
        fit: What makes a chance of that value.

    Raises:
        InputError: If `nodes` is out of range.
    """

    observation = "board"

    def __init__(self, variant: Variant, value: Value, nodes: int, fit: Fit) -> None:
        self._variant, self.value, self._fit = variant, value, fit
        self._thinker = Thinker(
            variant.family, whole_number("the planner's nodes", nodes, 1, MAX_NODES)
        )
        self._fallback, self._outlook = GreedyAgent(variant), Trees(MOST_NODES * _OUTLOOK_PATIENCE)
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Forget the games so far. The seed chooses the samples of hidden cards."""
        self._seed, self._courses = int(seed) % 2**32, defaultdict[int, Course](Course)

    def act(self, observation: Array, mask: Array) -> int:
        """The next action of the plan, or the greedy agent's if no plan fits the mask."""
        refuse_batch(observation, mask)
        return self._act(observation, mask, [0])[0]

    def win_chance(self, observation: Array) -> float:
        """The chance, from 0 to 1, that the planner wins from a position at its default budget.

        Asking does not affect its play.

        Raises:
            InputError: If this is not one observation of the planner's variant.
        """
        return self._fit.chance(*self.outlook(observation))

    def blind_chance(self, observation: Array, action: int) -> float:
        """`win_chance` after a legal action that deals or turns a card, before any is seen."""
        tables = self._tables(observation)
        move = rules.move_of(tables[0], survey_of(tables), int(action))
        if not (deals := move == DEAL):
            rules.play(tables[0], move)
        self._search(tables, 0)
        root = self._outlook[0].nodes[0]
        return self._fit.chance(float(root["dealing" if deals else "playing_on"]), self._unseen())

    def outlook(self, observation: Array) -> tuple[float, float]:
        """The log-odds of the best leaf, and the share of the deck that is unseen."""
        return self._search(self._tables(observation), _OUTLOOK_PATIENCE), self._unseen()

    def _tables(self, observation: Array) -> Array:
        refuse_batch(observation, observation)
        return visible_tables(self._variant, observation)

    def _search(self, tables: Array, patience: int) -> float:
        search = searches(tables, patience, self._outlook)
        self.value.think([iter([search])])
        return float(search.found["value"][0])

    def _unseen(self) -> float:
        return int(self._outlook[0].context["unseen_total"][0]) / DECK_SIZE

    def _act(self, observations: Array, masks: Array, games: list[int]) -> list[int]:
        tables = visible_tables(self._variant, observations)
        masks = checked_masks(self._variant, masks, len(tables))
        courses = [self._courses[game] for game in games]
        for row, course in enumerate(courses):
            course.see(tables[row : row + 1].copy(), masks[row])
        thoughts = (self._thinker.think(each, self._seed) for each in courses if not each.has_plan)
        self.value.think(thoughts, self._thinker.capacity)
        rows = zip(courses, np.atleast_2d(observations), masks, strict=True)
        return [
            course.next_action() if course.has_plan else self._fallback.act(observation, mask)
            for course, observation, mask in rows
        ]


class PlannerAgent(Planner):
    """The planner with weights of the shipped kind, by default at the variant's own budget."""

    def __init__(self, weights: Weights, nodes: int | None = None) -> None:
        default = DEFAULT_NODES.get(weights.variant.name, OTHER_DEFAULT_NODES)
        value, nodes = NetworkValue(network_from(weights)), default if nodes is None else nodes
        super().__init__(weights.variant, value, nodes, fit_of(weights))


class BatchPlanner(Planner):
    """The planner with a function of boards as its value. It plays many games side by side."""

    def __init__(
        self, variant: Variant, value: ValueFunction, nodes: int | None, fit: Fit | None = None
    ) -> None:
        nodes = BATCH_DEFAULT_NODES if nodes is None else nodes
        super().__init__(variant, BatchValue(value), nodes, fit or Fit())

    def act_batch(self, observations: Array, masks: Array, games: Array | None = None) -> Array:
        """An action for each row. Without `games`, a row must stay with its game."""
        numbers = range(len(observations)) if games is None else np.asarray(games).tolist()
        return np.array(self._act(observations, masks, list(numbers)), np.int64)


def planner_agent(weights: Weights, nodes: int | None = None) -> Planner:
    """The planner for the weights of any self-play run. Raises `InputError` if they are damaged."""
    if network_name(weights.config) == NNUE:
        return PlannerAgent(weights, nodes)
    from solitaire_gym.agents.planner.torch_value import load_value

    return BatchPlanner(weights.variant, load_value(weights), nodes, fit_of(weights))
