"""A Stable-Baselines3 `VecEnv` over the compiled batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import ENDS, STEP_LIMIT, WON
from solitaire_gym.envs.runtime.options import EnvOptions


class SolitaireVecEnv(VecEnv):
    """Takes a variant or env id, and the env's arguments. A game that ends restarts at once.

    For speed, a game's `info` is filled only when it ends or its action was illegal.
    """

    render_mode = None

    def __init__(self, variant: str, num_envs: int, threads: int = 1, **options: Any) -> None:
        checked = EnvOptions.of(variant, **options)
        self._batch = Batch(checked, num_envs, threads)
        self._returns = np.zeros(num_envs)
        self._actions: Array | None = None
        super().__init__(num_envs, checked.observation_space(), checked.action_space())

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._batch.seed(seed)
        return [seed] * self.num_envs

    def reset(self) -> Array:
        options = self._options
        self._reset_options()
        merged = {key: [each.get(key) for each in options] for key in set().union(*options)}
        self._returns[:] = 0
        return self._batch.reset(merged).observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        frame = self._batch.step(self._actions, autoreset=False)
        outcomes = frame.outcomes
        rewards, dones = outcomes["reward"].astype(np.float32), outcomes["end"] != 0
        self._returns += outcomes["reward"]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(outcomes["illegal"]):
            infos[game]["illegal_action"] = True
        ended = np.flatnonzero(dones)
        for game in ended:
            _, deal, score, end, illegal = outcomes[game].item()
            steps = int(self._batch.episodes["steps"][game])
            infos[game] = {
                "illegal_action": illegal,
                "end": ENDS[end],
                "is_success": end == WON,
                "score": score,
                "deal": deal,
                "episode": {"r": float(self._returns[game]), "l": steps},
                "terminal_observation": frame.observations[game].copy(),
                "TimeLimit.truncated": end == STEP_LIMIT,
            }
        self._returns[ended] = 0
        self._batch.restart(ended, frame)
        return frame.observations, rewards, dones, infos

    def action_masks(self) -> Array:
        return self._batch.masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name != "action_masks":
            raise AttributeError(f"the batched games have no method {method_name!r}")
        masks = self.action_masks()
        return masks if indices is None else masks[list(self._get_indices(indices))]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "game":
            return [self._batch.game(index) for index in self._get_indices(indices)]
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"{attr_name!r} cannot be set on batched games")

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """The batch holds nothing but memory."""
