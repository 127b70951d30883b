"""What self-play needs from a kind of network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from solitaire_gym.agents.weights import Tensors
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.self_play.games import Played, Start
from solitaire_gym.training.self_play.memory import ReplayMemory
from solitaire_gym.training.self_play.targets import Settings


class Trainer(ABC):
    """Holds the network that learns, and its running average, which plays and is saved.

    `network`, `load_network`, `state` and `load_state` are as in `Learner`.

    Args:
        config: The run.
        seed: For the first weights, and the order of the samples.
        remembered: The form in which a sample is kept.
    """

    def __init__(self, config: Config, seed: int, remembered: np.dtype[Any]) -> None:
        self._settings, self._random = config.self_play, np.random.default_rng([seed, 1])
        self._memory = ReplayMemory(config.self_play.memory, remembered)

    def learn(self, games: Sequence[Played], rate: float) -> float:
        """Remember these games, and learn from as many more samples. Returns the squared error."""
        settings, before = self._settings, self._memory.added
        for game in games:
            self._memory.add(self._remembered(game.samples))
        updates = int(np.ceil(settings.reuse * (self._memory.added - before) / settings.batch_size))
        return self._update(self._memory.draw((updates, settings.batch_size), self._random), rate)

    @abstractmethod
    def play_and_learn(
        self, starts: Sequence[Start], settings: Settings, rate: float
    ) -> tuple[list[Played], float]:
        """A round on this machine. Returns its games and the squared error."""

    @abstractmethod
    def blend(self, share: float) -> None:
        """Move the average a share of the way to the network that learns."""

    @abstractmethod
    def warm_up(self, start: Start, settings: Settings) -> None:
        """Load the compiled code, and learn nothing."""

    @abstractmethod
    def network(self) -> Tensors: ...

    @abstractmethod
    def load_network(self, tensors: Tensors) -> None: ...

    @abstractmethod
    def state(self) -> Tensors: ...

    @abstractmethod
    def load_state(self, tensors: Tensors) -> None: ...

    def _remembered(self, samples: Array) -> Array:
        return samples

    @abstractmethod
    def _update(self, batches: Array, rate: float) -> float:
        """One step for each row of `batches`, which indexes the memory."""
