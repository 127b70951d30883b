"""The Gymnasium vector env: one compiled call steps all the games."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from solitaire_gym.common.errors import InputError, quote, unknown, whole_number
from solitaire_gym.envs.drawing.renderer import FRAMES_PER_SECOND, Renderer
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import VARIANTS, find_variant, find_variants
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.runtime.batch import Batch, Frame, Seed
from solitaire_gym.envs.runtime.episodes import PLAYING, TRUNCATED
from solitaire_gym.envs.runtime.infos import batch_info
from solitaire_gym.envs.runtime.options import EnvOptions, suggests_keywords
from solitaire_gym.envs.runtime.seeding import SeededDeals

_NO_TIME_LIMIT = -1
"""What `gym.make` takes for `max_episode_steps` to add no limit."""
_SUITS = np.array([len(variant.suits) for variant in VARIANTS])


class SolitaireVectorEnv(SeededDeals, VectorEnv[Array, Array, Array]):
    """Many games at once. Made by `gym.make_vec`.

    Args:
        variant: A variant's name. The env id supplies it.
        num_envs: How many games.
        max_episode_steps: Gymnasium's own limit. As in `gym.make`, it can only lower `max_steps`.
        threads: How many threads share each step. The results do not depend on it.
        render_mode: `"ansi"`, `"rgb_array"` or None.
        variants: Spider variants to mix, which the games take in turn. `info` then has `suits`.
        autoreset_mode: When a game that has ended restarts: on the `"NextStep"`, on the
            `"SameStep"`, or with `"Disabled"` only by `reset`. Gymnasium's enum serves too.
        **options: The keywords that all envs share, which `EnvOptions` lists.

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
        variants: Sequence[str] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        first = find_variant(variant)
        if variants is not None:
            _, first, *_ = find_variants([variant, find_variants(variants)[0].name])
        chosen = EnvOptions(first, **options)
        if max_episode_steps not in (None, _NO_TIME_LIMIT):
            limit = whole_number("max_episode_steps", max_episode_steps, 1, 2**63)
            chosen = replace(chosen, max_steps=min(chosen.max_steps, limit))
        self._renderer = Renderer(render_mode, self.metadata["render_modes"])
        self._batch = Batch(chosen, num_envs, threads)
        self.num_envs, self.render_mode = self._batch.size, render_mode
        self.single_observation_space = chosen.observation_space()
        self.single_action_space = chosen.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._tells_suits = False
        if variants is not None:
            self.set_variants(variants)
        self._seed(None)

    def set_variants(self, variants: Sequence[str]) -> None:
        """Change the mix of variants. A game that is under way keeps its own until it restarts.

        Args:
            variants: Spider variants, which the games take in turn: game `i` plays
                `variants[i % len(variants)]`.

        Raises:
            InputError: They cannot share this batch, or there are more of them than games.
        """
        self._batch.mix(variants)
        self._tells_suits = True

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
        """Start every game, or some.

        Args:
            seed: One seed for the batch, or a list with one for each game, which then gets the
                deals of a single env with that seed. With None a stream of deals goes on.
            options: `{"deal": ...}` or `{"position": ...}`, with one for all the games or a list
                with one for each. With `"reset_mask"`, an array of bools, only the games that it
                marks are started and seeded.

        Returns:
            The observations and `info`.

        Raises:
            InputError: A seed, an option, a deal or a position is wrong.
        """
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            if seed is not None:
                self._seed(seed)
            return self._begun(self._batch.reset(options))
        rest = dict(options)
        marked = _checked_mask(rest.pop("reset_mask"), self.num_envs)
        if seed is not None:
            streams = self._batch.episodes["stream"]
            kept = streams[~marked]
            self._seed(seed)
            streams[~marked] = kept
        return self._begun(self._batch.reset(rest, np.flatnonzero(marked)), marked)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Take an action in every game.

        Args:
            actions: A whole number for each game. A game that has ended ignores its action.

        Returns:
            The observations, the rewards, `terminated`, `truncated` and `info`.

        Raises:
            IllegalMoveError: An action is masked, and `on_illegal` is `"raise"`. No game moves.
            InputError: An action is outside the space, or the env has not been reset.
        """
        mode = self.autoreset_mode
        frame = self._batch.step(actions, autoreset=mode is AutoresetMode.NEXT_STEP)
        end, rewards = frame.outcomes["end"].copy(), frame.outcomes["reward"].copy()
        truncated = end == TRUNCATED
        terminated = (end != PLAYING) ^ truncated
        if mode is AutoresetMode.SAME_STEP and end.any():
            info = self._restart_ended(frame, end)
        else:
            info = batch_info(frame.masks, frame.outcomes, end, self._suits())
        return frame.observations, rewards, terminated, truncated, info

    def get_state(self) -> Array:
        """Save every game, with its hidden cards, repeat history, score and step count.

        Returns:
            An array with one state for each game. Index and repeat it freely.

        Raises:
            InputError: The env has not been reset.
        """
        return self._batch.get_states()

    def set_state(self, states: Any) -> tuple[Array, dict[str, Any]]:
        """Go on from saved or sampled states. The env keeps its own arguments.

        Args:
            states: One state for each game, from `get_state` or `sample_states`.

        Returns:
            The observations and `info`.

        Raises:
            InputError: A state is damaged, or of a variant that this env does not play. No game
                changes.
        """
        return self._begun(self._batch.set_states(states))

    def render(self) -> tuple[Any, ...] | None:
        """Show the visible cards.

        Returns:
            A text or a picture for each game, or None if there is no render mode.
        """
        if self.render_mode is None:
            return None
        return tuple(self._renderer.render(self.game(index)) for index in range(self.num_envs))

    def _begun(self, frame: Frame, games: Array | None = None) -> tuple[Array, dict[str, Any]]:
        observations, masks, outcomes = frame
        return observations, batch_info(masks, outcomes, outcomes["end"], self._suits(), games)

    def _restart_ended(self, frame: Frame, end: Array) -> dict[str, Any]:
        """Write the new games into the frame. The `info` tells how the old ones ended."""
        ended, final = end != PLAYING, np.full(self.num_envs, None, object)
        for game in np.flatnonzero(ended):
            final[game] = frame.observations[game].copy()
        last = batch_info(frame.masks.copy(), frame.outcomes.copy(), end, self._suits(), ended)
        self._batch.restart(np.flatnonzero(ended), frame)
        _, info = self._begun(frame)
        told = {"final_obs": final, "final_info": last}
        return info | told | {f"_{key}": ended for key in told}

    def _suits(self) -> Array | None:
        return _SUITS[self._batch.episodes["table"]["variant"]] if self._tells_suits else None


def _checked_mask(given: Any, size: int) -> Array:
    with suppress(ValueError):  # NumPy refuses a ragged list.
        if (marked := np.array(given)).shape == (size,) and marked.dtype == bool:
            return marked
    raise InputError(f"reset_mask must be {size} bools, not {quote(given)}")


def _autoreset_mode(mode: object) -> AutoresetMode:
    """Gymnasium's mode, from itself, its value or its name."""
    modes = {each.value.lower(): each for each in AutoresetMode}
    name = str(getattr(mode, "value", mode)).replace("_", "").lower()
    if name not in modes:
        raise unknown("autoreset_mode", mode, (each.value for each in AutoresetMode))
    return modes[name]
