"""From the value of a position to the planner's chance of winning it.

The network's value also pays for progress, and was learned from a smaller search than the one that
plays. A run fits the correction when it ends, and keeps it among the figures of its weights.
"""

import math
from typing import NamedTuple, TypeVar

from scipy.special import expit, log_expit

from solitaire_gym.agents.registry import AGENTS
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array

Number = TypeVar("Number", float, Array)


class Fit(NamedTuple):
    """A logistic regression, on the planner's games of validation deals."""

    slope: float = 1.0
    """For the value's log-odds."""
    offset: float = 0.0
    unseen: float = 0.0
    """For the share of the deck that is unseen: the more is to come, the more a search adds."""
    bend: float = 0.0
    """Adds to the slope at low values, of which much is pay for progress in lost games."""

    def corrected(self, log_odds: Number, unseen_share: Number) -> Number:
        bent: Number = self.slope * log_odds + self.bend * log_expit(log_odds)
        return bent + self.offset + self.unseen * unseen_share

    def chance(self, log_odds: float, unseen_share: float) -> float:
        if abs(log_odds) >= CERTAIN:
            return float(log_odds > 0)
        return float(expit(self.corrected(log_odds, unseen_share)))

    def figures(self) -> dict[str, float]:
        return dict(zip(_FIGURES, self, strict=True))


_FIGURES = [f"chance_{name}" for name in Fit._fields]


def fit_of(weights: Weights) -> Fit:
    """Weights that have none of their own, as in an unfinished run, take the shipped planner's."""
    if _FIGURES[0] in weights.figures:
        return _own_fit(weights)
    shipped = AGENTS["planner"].weights_file(weights.variant)
    return _own_fit(Weights.load(shipped)) if shipped else Fit()


def _own_fit(weights: Weights) -> Fit:
    figures = {"chance_bend": 0.0} | weights.figures  # Most shipped fits have no bend.
    numbers = [figures.get(name, "") for name in _FIGURES]
    if not all(isinstance(each, int | float) and math.isfinite(each) for each in numbers):
        raise InputError(f"{weights.source} is damaged: its chance of a win is not all numbers")
    return Fit(*numbers)
