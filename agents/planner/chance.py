"""From the value of a position to the planner's chance of winning it.

The network's value also pays for progress, and was learned from a smaller search than the one that
plays. `benchmarks/planner_chance.py` fits the correction, and checks it.
"""

from typing import NamedTuple, TypeVar

from scipy.special import expit

from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.table import Array

Number = TypeVar("Number", float, Array)


class Fit(NamedTuple):
    """A logistic regression for the shipped weights, on their games of validation deals."""

    slope: float = 1.0
    """For the value's log-odds."""
    offset: float = 0.0
    unseen: float = 0.0
    """For the share of the deck that is unseen: the more is to come, the more a search adds."""

    def corrected(self, log_odds: Number, unseen_share: Number) -> Number:
        return self.slope * log_odds + self.offset + self.unseen * unseen_share

    def chance(self, log_odds: float, unseen_share: float) -> float:
        return float(expit(self.corrected(log_odds, unseen_share)))


FITS = {
    "spider1": Fit(slope=0.78, offset=-0.4, unseen=1.84),
    "spider2": Fit(slope=0.84, offset=-0.43, unseen=1.1),
    "spider4": Fit(slope=0.92, offset=-0.19, unseen=0.48),
    "maria": Fit(slope=1.01, offset=-0.98, unseen=1.43),
    "streets": Fit(slope=0.89, offset=-0.85, unseen=2.94),
    "forty-thieves": Fit(slope=1.03, offset=-0.75, unseen=-0.06),
}


def fit_of(weights: Weights) -> Fit:
    return FITS.get(weights.variant.name, Fit())
