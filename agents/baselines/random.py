"""The agent that picks any allowed action."""

import numpy as np

from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant


class RandomAgent:
    """Gives every allowed action the same chance, in any variant."""

    observation = "board"

    def __init__(self, variant: Variant) -> None:
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Start the stream of random numbers that `seed` names."""
        self._random = np.random.default_rng(seed)

    def act(self, observation: Array, mask: Array) -> int:
        """Draw an action from the mask. Raises InputError if it allows none."""
        refuse_batch(observation, mask)
        allowed = np.flatnonzero(mask)
        if len(allowed) == 0:
            raise InputError("the mask allows no action: the game is over")
        return int(allowed[int(self._random.random() * len(allowed))])
