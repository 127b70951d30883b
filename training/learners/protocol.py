"""What a training run needs from an algorithm."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch

from solitaire_gym.envs.data.deal_sets import Deal


class Round(NamedTuple):
    """One round of playing and learning."""

    steps: int
    wins: list[bool]
    """The result of each game that ended."""
    measures: dict[str, float]


class Learner(Protocol):
    @property
    def network(self) -> torch.nn.Module: ...

    @property
    def optimizer(self) -> torch.optim.Optimizer: ...

    def warm_up(self) -> None:
        """Load the compiled code, so that a run's clock does not count it."""

    def learn(self, progress: float) -> Round:
        """Do one round, with the schedules at `progress`, from 0 to 1."""

    def count_wins(self, deals: Sequence[Deal]) -> int:
        """Play each deal once, without learning and without chance."""


def between(first: float, last: float, progress: float) -> float:
    return first + (last - first) * progress
