"""The Gymnasium vector env: one compiled call steps all the games."""

from dataclasses import replace
from typing import Any

from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from solitaire_gym.common.errors import whole_number
from solitaire_gym.envs.drawing.renderer import FRAMES_PER_SECOND, Renderer
from solitaire_gym.envs.engine.game import Game
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.runtime.batch import Batch, Seed
from solitaire_gym.envs.runtime.episodes import PLAYING, TRUNCATED
from solitaire_gym.envs.runtime.infos import batch_info
from solitaire_gym.envs.runtime.options import STEP_LIMIT, EnvOptions, suggests_keywords
from solitaire_gym.envs.runtime.seeding import SeededDeals

_NO_TIME_LIMIT = -1
"""What `gym.make` takes for `max_episode_steps` to add no limit."""


class SolitaireVectorEnv(SeededDeals, VectorEnv[Array, Array, Array]):
    """Many games at once. Made by `gym.make_vec`. A game that has ended restarts on the next step.

    Args:
        variant: A variant's name. The env id supplies it.
        num_envs: How many games.
        max_episode_steps: Gymnasium's own limit. As in `gym.make`, it can only lower `max_steps`.
        threads: How many threads share each step. The results do not depend on it.
        render_mode: `"ansi"`, `"rgb_array"` or None.
        observation: `"flat"` or `"board"`.
        reward: `"shaped"`, `"sparse"` or `"score"`.
        mask_repeats: Also mask the moves that lead back to a position already seen.
        reveal: Show the hidden cards in the observation.
        on_illegal: `"ignore"` lets a masked action use up a step, and `"raise"` refuses it.
        max_steps: The steps after which an episode is truncated.
        patience: The steps without progress after which a game is lost, or None for no limit.
        deals: The set of deals that resets draw from, or None for random deals.

    Raises:
        InputError: An argument is unknown or has a wrong value.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": FRAMES_PER_SECOND,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    @suggests_keywords
    def __init__(
        self,
        variant: str,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        *,
        observation: str = "flat",
        reward: str = "shaped",
        mask_repeats: bool = False,
        reveal: bool = False,
        on_illegal: str = "ignore",
        max_steps: int = STEP_LIMIT,
        patience: int | None = None,
        deals: Any = None,
    ) -> None:
        options = EnvOptions(
            find_variant(variant),
            observation=observation,
            reward=reward,
            mask_repeats=mask_repeats,
            reveal=reveal,
            on_illegal=on_illegal,
            max_steps=max_steps,
            patience=patience,
            deals=deals,
        )
        if max_episode_steps not in (None, _NO_TIME_LIMIT):
            limit = whole_number("max_episode_steps", max_episode_steps, 1, 2**63)
            options = replace(options, max_steps=min(options.max_steps, limit))
        self._renderer = Renderer(render_mode, self.metadata["render_modes"])
        self._batch = Batch(options, num_envs, threads)
        self.num_envs, self.render_mode = self._batch.size, render_mode
        self.single_observation_space = options.observation_space()
        self.single_action_space = options.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._seed(None)

    def game(self, index: int) -> Game:
        """Look at one game, hidden cards included.

        Args:
            index: Its place in the batch.

        Returns:
            A copy of the game as it stands.

        Raises:
            InputError: The env has not been reset.
        """
        return self._batch.game(index)

    def action_masks(self) -> Array:
        """Give the masks as bools.

        Returns:
            A row for each game, with a column for each action.

        Raises:
            InputError: The env has not been reset.
        """
        return self._batch.masks()

    def reset(
        self, *, seed: Seed = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Start every game.

        Args:
            seed: One seed for the batch, or a list with one for each game, which then gets the
                deals of a single env with that seed. With None a stream of deals goes on.
            options: `{"deal": ...}` or `{"position": ...}`, with one for all the games or a list
                with one for each.

        Returns:
            The observations and `info`.

        Raises:
            InputError: A seed, an option, a deal or a position is wrong.
        """
        if seed is not None:
            self._seed(seed)
        observations, masks, outcomes = self._batch.reset(options)
        return observations, batch_info(masks, outcomes, outcomes["end"])

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Take an action in every game.

        Args:
            actions: A whole number for each game. A game that restarts ignores its action.

        Returns:
            The observations, the rewards, `terminated`, `truncated` and `info`.

        Raises:
            IllegalMoveError: An action is masked, and `on_illegal` is `"raise"`. No game moves.
            InputError: An action is outside the space, or the env has not been reset.
        """
        observations, masks, outcomes = self._batch.step(actions, autoreset=True)
        end = outcomes["end"].copy()
        truncated = end == TRUNCATED
        terminated = (end != PLAYING) ^ truncated
        rewards = outcomes["reward"].copy()
        return observations, rewards, terminated, truncated, batch_info(masks, outcomes, end)

    def render(self) -> tuple[Any, ...] | None:
        """Show the visible cards.

        Returns:
            A text or a picture for each game, or None if there is no render mode.
        """
        if self.render_mode is None:
            return None
        return tuple(self._renderer.render(self.game(index)) for index in range(self.num_envs))
