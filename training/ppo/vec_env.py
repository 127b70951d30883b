"""A Stable-Baselines3 `VecEnv` over the compiled batch."""

import time
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Wrapper
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from solitaire_gym.envs.drawing.renderer import Renderer
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.member import BatchMember
from solitaire_gym.envs.runtime.batch import Batch, Frame, Seed, checked_seed
from solitaire_gym.envs.runtime.episodes import ENDS, TRUNCATED
from solitaire_gym.envs.runtime.infos import game_info
from solitaire_gym.envs.runtime.options import EnvOptions, suggests_keywords
from solitaire_gym.envs.runtime.starts import ResetOptions
from solitaire_gym.envs.single import SolitaireEnv


class SolitaireVecEnv(VecEnv):
    """Many games at once, for Stable-Baselines3. A game that ends restarts at once.

    It acts as a `DummyVecEnv` of single envs does, except that for speed a step fills a game's
    `info` only when the game ends or its action was illegal.

    Args:
        variant: A variant's name or env id.
        num_envs: How many games.
        threads: How many threads share each step. The results do not depend on it.
        render_mode: `"ansi"`, `"rgb_array"`, `"human"` or None.
        **options: The keywords that all envs share, which `EnvOptions` lists.

    Raises:
        InputError: An argument is unknown or has a wrong value.
    """

    render_mode: str | None = None

    @suggests_keywords
    def __init__(
        self,
        variant: str,
        num_envs: int,
        threads: int = 1,
        *,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        chosen = EnvOptions(find_variant(variant), **options)
        self._batch = Batch(chosen, num_envs, threads)
        self.num_envs, self.render_mode = self._batch.size, render_mode
        spec = gymnasium.spec(chosen.variant.env_id)
        self._spec = replace(spec, kwargs=spec.kwargs | options | {"render_mode": render_mode})
        self._renderers = [Renderer(render_mode) for _ in range(self.num_envs * bool(render_mode))]
        self._returns, self._began = np.zeros(self.num_envs), time.monotonic()
        self._actions: Array | None = None
        self._next_seed: Seed = None
        self._next_options: Sequence[ResetOptions] | None = None
        super().__init__(self.num_envs, chosen.observation_space(), chosen.action_space())
        self.metadata = self.get_attr("metadata", 0)[0]

    def set_variants(self, variants: Sequence[str]) -> None:
        """Change the mix of variants. A game that is under way keeps its own until it restarts.

        Args:
            variants: Spider variants, which the games take in turn.

        Raises:
            InputError: They cannot share this batch, or there are more of them than games.
        """
        self._batch.mix(variants)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Choose the deals from the next reset on.

        Args:
            seed: The batch's seed. With None it is drawn from NumPy's global generator.

        Returns:
            `seed`, `seed + 1` and so on, as from any `VecEnv`. All the games' deals derive from
            the first, so that batches with nearby seeds share none.

        Raises:
            InputError: The seed is not a whole number from 0 up.
        """
        checked = checked_seed(seed, self.num_envs)
        seeds = checked if isinstance(checked, list) else super().seed(checked)
        self._next_seed = checked if isinstance(checked, list) else seeds[0]
        return seeds

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Choose the games of the next reset.

        Args:
            options: A single env's reset options: one dictionary for all games, or one for each.
        """
        each = [options] * self.num_envs if isinstance(options, Mapping) else options
        self._next_options = deepcopy(each)

    def reset(self) -> Array:
        """Start every game, and put its `info` in `reset_infos`.

        Returns:
            The observations.

        Raises:
            InputError: The options from `set_options` are wrong.
        """
        options, self._next_options = self._next_options, None
        if self._next_seed is not None:
            self._batch.seed(self._next_seed)
        frame = self._batch.reset() if options is None else self._batch.reset_each(options)
        self._next_seed = None
        self._begin(np.arange(self.num_envs), frame)
        return frame.observations

    def step_async(self, actions: Array) -> None:
        """Note the actions for `step_wait`.

        Args:
            actions: A whole number for each game.
        """
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        """Take the noted actions.

        Returns:
            The observations, the rewards, which games ended, and each game's `info`.

        Raises:
            IllegalMoveError: An action is masked, and `on_illegal` is `"raise"`. No game moves.
            InputError: An action is outside the space, or the env has not been reset.
        """
        frame = self._frame = self._batch.step(self._actions, autoreset=False)
        outcomes = frame.outcomes
        rewards, dones = outcomes["reward"].astype(np.float32), outcomes["end"] != 0
        self._returns += outcomes["reward"]
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(outcomes["illegal"]).tolist():
            infos[game]["illegal_action"] = True
        if self.render_mode == "human":
            self.render()
        if len(ended := np.flatnonzero(dones)):
            steps, seconds = self._batch.episodes["steps"], time.monotonic() - self._began
            for game, info in _infos(ended, frame):
                infos[game] = info | {
                    "episode": {"r": self._returns.item(game), "l": steps.item(game), "t": seconds},
                    "terminal_observation": frame.observations[game].copy(),
                    "TimeLimit.truncated": info["end"] == ENDS[TRUNCATED],
                }
            self._restart(ended)
        return frame.observations, rewards, dones, infos

    def action_masks(self) -> Array:
        """Give the masks as bools.

        Returns:
            A row for each game, with a column for each action.

        Raises:
            InputError: The env has not been reset.
        """
        return self._batch.masks()

    def get_images(self) -> Sequence[Array | None]:
        """Draw the games.

        Returns:
            A picture of each game, or None for each unless the render mode is `"rgb_array"`.
        """
        if self.render_mode != "rgb_array":
            return [None] * self.num_envs
        return [self._render(game) for game in range(self.num_envs)]

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        """Call a single env's method on each game.

        Args:
            method_name: Any method of a single env but `reset` and `step`.
            *args: The method's arguments.
            indices: Which games, or None for all.
            **kwargs: The method's keywords.

        Returns:
            The result for each game. The masks come as the rows of one array.

        Raises:
            AttributeError: The games have no such method.
        """
        if method_name == "action_masks":
            masks = self.action_masks()
            return masks if indices is None else masks[self._games(indices)]
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Read an attribute of each game.

        Args:
            attr_name: An attribute of a single env, such as `"game"` or `"variant"`.
            indices: Which games, or None for all.

        Returns:
            The value for each game.

        Raises:
            AttributeError: The games have no such attribute.
        """
        return [getattr(_Member(self, game), attr_name) for game in self._games(indices)]

    def has_attr(self, attr_name: str) -> bool:
        """Say whether the games have an attribute, even before the first reset.

        Args:
            attr_name: Any name.

        Returns:
            Whether `get_attr` knows it.
        """
        return attr_name in dir(_Member(self, 0))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Refuse, since a batch's settings are fixed when it is made.

        Args:
            attr_name: Any name.
            value: Any value.
            indices: Any games.

        Raises:
            AttributeError: Always.
        """
        raise AttributeError(f"{attr_name!r} cannot be set on batched games")

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Say that the games have no wrappers.

        Args:
            wrapper_class: Any wrapper.
            indices: Which games, or None for all.

        Returns:
            False for each game.
        """
        return [False] * len(self._games(indices))

    def close(self) -> None:
        """Close the windows of the `"human"` mode."""
        for renderer in self._renderers:
            renderer.close()

    def _restart(self, games: Array) -> None:
        """Start these games anew, in the observations of the last step too."""
        self._batch.restart(games, self._frame)
        self._begin(games, self._frame)

    def _begin(self, games: Array, frame: Frame) -> None:
        self._returns[games] = 0
        for game, info in _infos(games, frame):
            self.reset_infos[game] = info
            if self.render_mode == "human":
                self._render(game)

    def _render(self, game: int) -> Any:
        return self._renderers[game].render(self._batch.game(game)) if self._renderers else None

    def _games(self, indices: VecEnvIndices) -> list[int]:
        games = range(self.num_envs)
        if indices is None:
            return list(games)
        return [games[game] for game in (indices if isinstance(indices, Iterable) else [indices])]


class _Member(BatchMember):
    """Stands for a single env in `get_attr` and `env_method`."""

    metadata = SolitaireEnv.metadata

    def __init__(self, envs: SolitaireVecEnv, index: int) -> None:
        self._envs, self._batch, self._index = envs, envs._batch, index
        self.observation_space, self.action_space = envs.observation_space, envs.action_space
        self.spec, self.render_mode = envs._spec, envs.render_mode

    @property
    def unwrapped(self) -> "_Member":
        return self

    def set_state(self, state: Any) -> tuple[Array, dict[str, Any]]:
        frame = self._batch.set_state_of(self._index, state)
        [(game, info)] = _infos(np.array([self._index]), frame)
        self._envs._returns[game] = 0
        return frame.observations[game], info

    def render(self) -> Any:
        return self._envs._render(self._index)

    def close(self) -> None:
        for renderer in self._envs._renderers[self._index : self._index + 1]:
            renderer.close()


def _infos(games: Array, frame: Frame) -> Iterable[tuple[int, dict[str, Any]]]:
    rows = zip(games.tolist(), frame.masks[games], frame.outcomes[games].tolist(), strict=True)
    for game, mask, (_, deal, score, end, illegal) in rows:
        yield game, game_info(mask, illegal, end, score, deal)
