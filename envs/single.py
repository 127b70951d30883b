"""The Gymnasium env for one game."""

import operator
from typing import Any

import gymnasium
import numpy as np

from solitaire_gym.common.errors import IllegalMoveError, InputError, quote
from solitaire_gym.envs.drawing.renderer import FRAMES_PER_SECOND, Renderer
from solitaire_gym.envs.engine.game import Game
from solitaire_gym.envs.engine.moves import Move, to_move
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import SPIDER
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import ENDS, NO_DEAL, NO_MOVE, STEP_LIMIT, WON, step_game
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.envs.translation import actions_for, move_for


class SolitaireEnv(gymnasium.Env[Array, np.int64]):
    """Made by `gym.make`. The docs of each game list the arguments."""

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array", "human"],
        "render_fps": FRAMES_PER_SECOND,
    }

    def __init__(self, variant: str, render_mode: str | None = None, **options: Any) -> None:
        self._renderer = Renderer(render_mode, self.metadata["render_modes"])
        self.render_mode = render_mode
        checked = EnvOptions.of(variant, **options)
        self.observation_space = space = checked.observation_space()
        self.action_space = checked.action_space()
        self._batch = Batch(checked, 1)
        self._layout = space.shape, space.dtype
        self._strict = checked.on_illegal == "raise"
        self._counted = checked.variant.family == SPIDER
        self._deal = NO_DEAL

    @property
    def game(self) -> Game:
        """A copy of the game as it stands. It shows the hidden cards."""
        return self._batch.game(0)

    @property
    def last_move(self) -> Move | None:
        """The move that the latest legal action made."""
        packed = int(self._batch.episodes["last_move"][0])
        if not self._batch.started or packed == NO_MOVE:
            return None
        return to_move(packed, self._counted)

    def action_masks(self) -> Array:
        mask: Array = self._batch.masks()[0]
        return mask

    def move_for(self, action: int) -> Move:
        """The move that a legal action would make now."""
        return move_for(self.game, self._checked(action))

    def actions_for(self, move: Move | str) -> list[int]:
        """The action that makes a legal move, or the two for a split onto a later empty column."""
        return actions_for(self.game, move)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._batch.seed(seed)
        observations, masks, outcomes = self._batch.reset(options)
        _, self._deal, score, end, _ = outcomes[0].item()
        if self.render_mode == "human":
            self.render()
        return observations[0], self._info(masks[0], False, end, score)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        batch, action = self._batch, self._checked(action)
        if not batch.started or (self._strict and not self.action_masks()[action]):
            batch.require_started()
            raise IllegalMoveError(f"action {action} is masked")
        observation, mask = np.empty(*self._layout), np.empty(batch.action_count, np.int8)
        reward, illegal, end, score = step_game(
            action, batch.episodes, batch.histories, observation, mask
        )
        if self.render_mode == "human":
            self.render()
        info = self._info(mask, illegal, end, score)
        return observation, reward, 0 < end < STEP_LIMIT, end == STEP_LIMIT, info

    def render(self) -> Any:
        return self._renderer.render(self.game)

    def close(self) -> None:
        self._renderer.close()

    def _checked(self, action: Any) -> int:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self._batch.action_count:
            last = self._batch.action_count - 1
            raise InputError(f"an action is a whole number from 0 to {last}, not {quote(action)}")
        return number

    def _info(self, mask: Array, illegal: bool, end: int, score: int) -> dict[str, Any]:
        return {
            "action_mask": mask,
            "illegal_action": illegal,
            "end": ENDS[end],
            "is_success": end == WON,
            "score": score,
            "deal": self._deal,
        }
