"""The latest samples of a learner, to be learned from again in random order."""

from typing import Any

import numpy as np

from solitaire_gym.envs.engine.table import Array


class ReplayMemory:
    """A ring of `size` samples, in which the newest replace the oldest."""

    def __init__(self, size: int, sample: np.dtype[Any]) -> None:
        self.samples = np.zeros(size, sample)
        self.added = 0

    def add(self, samples: Array) -> None:
        self.samples[(self.added + np.arange(len(samples))) % len(self.samples)] = samples
        self.added += len(samples)

    def draw(self, shape: int | tuple[int, ...], random: np.random.Generator) -> Array:
        """Random indexes into `samples`."""
        return random.integers(min(max(self.added, 1), len(self.samples)), size=shape)
