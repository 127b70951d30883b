"""The Gymnasium env for one game."""

from typing import Any

import gymnasium
import numpy as np

from solitaire_gym.common.errors import IllegalMoveError
from solitaire_gym.envs.drawing.renderer import FRAMES_PER_SECOND, RENDER_MODES, Renderer
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.member import BatchMember
from solitaire_gym.envs.runtime.batch import Batch, Frame
from solitaire_gym.envs.runtime.episodes import NO_DEAL, TRUNCATED
from solitaire_gym.envs.runtime.infos import game_info
from solitaire_gym.envs.runtime.options import EnvOptions, suggests_keywords
from solitaire_gym.envs.runtime.seeding import SeededDeals


class SolitaireEnv(BatchMember, SeededDeals, gymnasium.Env[Array, np.int64]):
    """One game at a time. Made by `gym.make`, which passes its keywords on.

    Args:
        variant: A variant's name. The env id supplies it.
        render_mode: `"ansi"`, `"rgb_array"`, `"human"` or None.
        **options: The keywords that all envs share, which `EnvOptions` lists.

    Raises:
        InputError: An argument is unknown or has a wrong value.
    """

    metadata = {"render_modes": [*RENDER_MODES], "render_fps": FRAMES_PER_SECOND}  # noqa: RUF012

    @suggests_keywords
    def __init__(
        self,
        variant: str,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        chosen = EnvOptions(find_variant(variant), **options)
        self._renderer, self.render_mode = Renderer(render_mode), render_mode
        self.observation_space = space = chosen.observation_space()
        self.action_space = chosen.action_space()
        self._batch = Batch(chosen, 1)
        self._layout = space.shape, space.dtype
        self._strict = chosen.on_illegal == "raise"
        self._deal = NO_DEAL
        self._seed(None)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start a game.

        Args:
            seed: Starts a repeatable stream of deals. With None the stream goes on.
            options: `{"deal": ...}` or `{"position": ...}` chooses the game.

        Returns:
            The observation and `info`.

        Raises:
            InputError: The seed, an option, the deal or the position is wrong.
        """
        if seed is not None:
            self._seed(seed)
        return self._begun(self._batch.reset(options))

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Take an action.

        Args:
            action: A whole number in the action space.

        Returns:
            The observation, the reward, `terminated`, `truncated` and `info`.

        Raises:
            IllegalMoveError: The action is masked, and `on_illegal` is `"raise"`.
            InputError: The action is outside the space, or the env has not been reset.
        """
        batch, action = self._batch, self._checked(action)
        if not batch.started or (self._strict and not self.action_masks()[action]):
            batch.require_started()
            raise IllegalMoveError(f"action {action} is masked")
        observation, mask = np.empty(*self._layout), np.empty(batch.action_count, np.int8)
        reward, illegal, end, score = batch.step_one(action, observation, mask)
        if self.render_mode == "human":
            self.render()
        info = game_info(mask, illegal, end, score, self._deal)
        return observation, reward, 0 < end < TRUNCATED, end == TRUNCATED, info

    def set_state(self, state: Any) -> tuple[Array, dict[str, Any]]:
        """Go on from a state. The env keeps its own arguments.

        Args:
            state: One state from `get_state` or `sample_states`.

        Returns:
            The observation and `info`.

        Raises:
            InputError: The state is damaged, or of another variant. The env is unchanged.
        """
        return self._begun(self._batch.set_states(state))

    def render(self) -> Any:
        """Show the visible cards.

        Returns:
            Text for `"ansi"`, an array of pixels for `"rgb_array"`, and otherwise None.
        """
        return self._renderer.render(self.game)

    def close(self) -> None:
        """Close the window of the `"human"` mode."""
        self._renderer.close()

    def _begun(self, frame: Frame) -> tuple[Array, dict[str, Any]]:
        _, self._deal, score, end, _ = frame.outcomes[0].item()
        if self.render_mode == "human":
            self.render()
        return frame.observations[0], game_info(frame.masks[0], False, end, score, self._deal)
