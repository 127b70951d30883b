"""The latest lessons of a learner, to be learned from again in random order."""

from typing import Any

import numpy as np

from solitaire_gym.envs.engine.table import Array


class ReplayMemory:
    def __init__(self, size: int, lesson: np.dtype[Any]) -> None:
        self._lessons = np.zeros(size, lesson)
        self.added = 0

    def add(self, lessons: Array) -> None:
        self._lessons[(self.added + np.arange(len(lessons))) % len(self._lessons)] = lessons
        self.added += len(lessons)

    def sample(self, count: int, random: np.random.Generator) -> Array:
        filled = min(max(self.added, 1), len(self._lessons))
        return self._lessons.take(random.integers(filled, size=count))
