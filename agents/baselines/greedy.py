"""A fair heuristic: players' advice as one weight for each feature of a move."""

import numpy as np

from solitaire_gym.agents.features import facts, maria, spider
from solitaire_gym.agents.features.choices import MOVE_SIZE, best_actions, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant

# A deal is worth this much, so a move that gains less is not made.
_EFFORT = 0.5
_WORTH = for_each_family(
    spider={
        spider.HIDDEN: -4.0,
        spider.SUIT_LINKS: 4.0,
        spider.RUN_SQUARES: 0.3,
        spider.GAPS: -2.5,
        spider.INVERSIONS: -2.5,
        spider.EMPTY_AT_LEAST: 3.0,
        spider.EMPTY_AT_LEAST + 1: 3.0,
        spider.EMPTY_AT_LEAST + 2: 3.0,
        spider.RUNS_REMOVED: 10.0,
        spider.SUIT_JOINS: 1.5,
        spider.RANK_JOINS: 0.7,
        spider.EASIEST_CLEARS: 0.7,
        SUMMARY_SIZE + facts.HEAD_RANK: 0.3,
    },
    maria={
        maria.CARDS_HOME: 3.0,
        maria.WASTE_SIZE: -3.0,
        maria.BREAKS: -2.5,
        maria.OVER_LOWER: -0.3,
        maria.EMPTY_AT_LEAST: 3.0,
        maria.EMPTY_AT_LEAST + 1: 2.0,
        maria.EMPTY_AT_LEAST + 2: 2.0,
        maria.EMPTY_AT_LEAST + 3: 1.0,
        maria.WANTED_IN_PILES: 2.0,
        maria.WANTED_IN_WASTE: 2.0,
        maria.JOINS: 0.5,
        maria.ORDERED_ROOM: 0.7,
        SUMMARY_SIZE + facts.TARGET_HEIGHT: -0.3,
    },
)


class GreedyAgent:
    """Makes the move whose features are worth most, without looking further ahead."""

    observation = "board"

    def __init__(self, variant: Variant) -> None:
        self._variant, self._worth = variant, np.zeros(MOVE_SIZE, np.float32)
        for feature, worth in _WORTH[variant.family].items():
            self._worth[feature] = worth
        self._worth[SUMMARY_SIZE + facts.DEALS] = _EFFORT

    def act(self, observation: Array, mask: Array) -> int:
        """The best allowed action. Raises InputError for a wrong observation or empty mask."""
        refuse_batch(observation, mask)
        return int(self.act_batch(observation, mask)[0])

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """The best allowed action in each position."""
        offered = describe_choices(self._variant, observations, masks)
        return best_actions(offered, offered.moves @ self._worth)
