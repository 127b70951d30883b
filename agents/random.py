"""The agent that picks any allowed action."""

import numpy as np

from solitaire_gym.envs.engine.table import Array


class RandomAgent:
    observation = "board"

    def __init__(self) -> None:
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def act(self, observation: Array, mask: Array) -> int:
        allowed = np.flatnonzero(mask)
        return int(allowed[int(self._random.random() * len(allowed))])
