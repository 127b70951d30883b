"""The Gymnasium vector env: one compiled call steps all the games."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from solitaire_gym.envs.drawing.renderer import FRAMES_PER_SECOND, Renderer
from solitaire_gym.envs.engine.game import Game
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.runtime.batch import Batch, Frame
from solitaire_gym.envs.runtime.episodes import ENDS, PLAYING, STEP_LIMIT, WON
from solitaire_gym.envs.runtime.options import EnvOptions

_END_NAMES = np.array(ENDS, dtype=object)


class SolitaireVectorEnv(VectorEnv[Array, Array, Array]):
    """Made by `gym.make_vec`. A game that has ended starts anew on the next step."""

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": FRAMES_PER_SECOND,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        variant: str,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._renderer = Renderer(render_mode, self.metadata["render_modes"])
        if max_episode_steps is not None:
            options["max_steps"] = max_episode_steps
        checked = EnvOptions.of(variant, **options)
        self._batch = Batch(checked, num_envs, threads)
        self.num_envs, self.render_mode = self._batch.size, render_mode
        self.single_observation_space = checked.observation_space()
        self.single_action_space = checked.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def game(self, index: int) -> Game:
        """A copy of one game as it stands. It shows the hidden cards."""
        return self._batch.game(index)

    def action_masks(self) -> Array:
        return self._batch.masks()

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if seed is not None:
            self._batch.seed(seed)
        if isinstance(seed, int):
            super().reset(seed=seed)
        frame = self._batch.reset(options)
        return frame.observations, self._info(frame, frame.outcomes["end"])

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        frame = self._batch.step(actions, autoreset=True)
        end = frame.outcomes["end"].copy()
        truncated = end == STEP_LIMIT
        terminated = (end != PLAYING) ^ truncated
        rewards = frame.outcomes["reward"].copy()
        return frame.observations, rewards, terminated, truncated, self._info(frame, end)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(self._renderer.render(self.game(index)) for index in range(self.num_envs))

    def _info(self, frame: Frame, end: Array) -> dict[str, Any]:
        info = {
            "action_mask": frame.masks,
            "illegal_action": frame.outcomes["illegal"],
            "end": _END_NAMES.take(end),
            "is_success": end == WON,
            "score": frame.outcomes["score"],
            "deal": frame.outcomes["deal"],
        }
        # Gymnasium pairs each key with one that says which games have it: here all do.
        everywhere = np.ones(self.num_envs, bool)
        return info | {f"_{key}": everywhere for key in info}
