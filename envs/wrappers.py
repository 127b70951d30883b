"""Wrappers for libraries that want the mask somewhere else."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from solitaire_gym.common.errors import unknown
from solitaire_gym.envs.engine.table import Array

_LAYOUTS: dict[str, tuple[str, str, type[Any]]] = {
    "rllib": ("observations", "action_mask", np.float32),
    "tianshou": ("obs", "mask", np.bool_),
    "torchrl": ("observation", "action_mask", np.bool_),
}
"""The key of the observation, and the key and type of the mask."""


class MaskInObservation(gymnasium.ObservationWrapper[Any, Any, Array], RecordConstructorArgs):
    """Observations become a dictionary that also holds the mask, as a library expects it.

    Args:
        env: A single solitaire env, which may already have wrappers.
        library: `"rllib"` for the keys `observations` and `action_mask` (floats), `"tianshou"` for
            `obs` and `mask` (bools), or `"torchrl"` for `observation` and `action_mask` (bools).

    Raises:
        InputError: The library is none of these.
    """

    def __init__(self, env: gymnasium.Env[Array, Any], library: str = "rllib") -> None:
        RecordConstructorArgs.__init__(self, library=library)
        super().__init__(env)
        if str(library).lower() not in _LAYOUTS:
            raise unknown("library", library, _LAYOUTS)
        self._key, self._mask_key, self._mask_type = _LAYOUTS[library.lower()]
        mask = spaces.Box(0, 1, (spaces.flatdim(env.action_space),), self._mask_type)
        self.observation_space = spaces.Dict(
            [(self._key, env.observation_space), (self._mask_key, mask)]
        )

    def observation(self, observation: Array) -> dict[str, Array]:
        """Pair an observation with the current mask.

        Args:
            observation: The wrapped env's observation.

        Returns:
            A dictionary of it and the mask.
        """
        mask = self.env.get_wrapper_attr("action_masks")().astype(self._mask_type)
        return {self._key: observation, self._mask_key: mask}
