"""What a training run needs from an algorithm. Only NumPy arrays cross this boundary."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

import numpy as np

from solitaire_gym.agents.weights import Tensors
from solitaire_gym.envs.engine.deals import FIRST_RANDOM_DEAL, MAX_DEAL
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.training.config.algorithms import ALGORITHMS
from solitaire_gym.training.config.schema import Config


class Round(NamedTuple):
    """One round of playing and learning."""

    steps: int
    """The moves played, at least one."""
    wins: list[bool]
    """The result of each game that ended."""
    measures: dict[str, float]
    """Columns for `progress.csv`."""


class Learner(Protocol):
    """Made from a `Config` and a seed. The run validates, logs and saves it."""

    @property
    def planner_nodes(self) -> int | None:
        """The search budget of the agent that is validated, or None if it does not search."""

    def network(self) -> Tensors:
        """A copy of the weights, named as the agent reads them."""

    def load_network(self, tensors: Tensors) -> None:
        """Take over weights. Raises `InputError` with the cause if they do not fit."""

    def state(self) -> Tensors:
        """All else that resuming needs. No name starts with `network/` or `best/`."""

    def load_state(self, tensors: Tensors) -> None:
        """Take over what `state` gave. Raises `InputError` with the cause if it does not fit."""

    def warm_up(self) -> None:
        """Load the compiled code, so that a run's clock does not count it."""

    def learn(self, progress: float) -> Round:
        """Do one round, with the schedules at `progress`, from 0 to 1."""


def make_learner(config: Config, seed: int) -> Learner:
    """A new learner for the config's algorithm."""
    kind = resolve_name(f"{__package__}.{ALGORITHMS[config.algorithm].learner}")
    learner: Learner = kind(config, seed)
    return learner


def between(first: float, last: float, progress: float) -> float:
    """A straight-line schedule."""
    return first + (last - first) * progress


def draw_deal(deals: Sequence[Deal] | None, random: np.random.Generator) -> Deal:
    """One of a config's `deals`, or else a random deal that no named set holds."""
    if deals is None:
        return int(random.integers(FIRST_RANDOM_DEAL, MAX_DEAL, endpoint=True))
    return deals[int(random.integers(len(deals)))]
