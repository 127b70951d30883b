"""Wrappers for libraries that want the mask somewhere else."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from solitaire_gym.envs.engine.table import Array


class MaskInObservation(gymnasium.ObservationWrapper[Any, Any, Array], RecordConstructorArgs):
    """Observations become `{"observations": ..., "action_mask": ...}`, as RLlib expects.

    Args:
        env: A single solitaire env, which may already have wrappers.
    """

    def __init__(self, env: gymnasium.Env[Array, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        mask = spaces.Box(0, 1, (spaces.flatdim(env.action_space),), np.float32)
        self.observation_space = spaces.Dict(observations=env.observation_space, action_mask=mask)

    def observation(self, observation: Array) -> dict[str, Array]:
        """Pair an observation with the current mask.

        Args:
            observation: The wrapped env's observation.

        Returns:
            A dictionary of it and the mask, as float32.
        """
        mask = self.env.get_wrapper_attr("action_masks")().astype(np.float32)
        return {"observations": observation, "action_mask": mask}
