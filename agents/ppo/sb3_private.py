"""All that PPO takes from the private or undocumented parts of Stable-Baselines3.

`tests/training/ppo/test_sb3_private.py` says which of them a new version has changed.
"""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import ConstantSchedule

LOGGED = ("entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")


class PolicyWithOwnNetworks(MaskableActorCriticPolicy):
    """A policy that builds its own networks in place of the stock ones."""

    @abstractmethod
    def build_networks(self, learning_rate: float) -> None:
        """Make the networks and `self.optimizer`."""

    @abstractmethod
    def own_keywords(self) -> dict[str, Any]:
        """What `save` must store for `load` to make this policy again."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.build_networks(lr_schedule(1))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self.own_keywords()


class BufferWithOwnObservations(MaskableRolloutBuffer):
    """A rollout buffer that keeps no observations or masks, and takes its steps in random order.

    The games of one step are independent, so they need no shuffling among themselves.
    """

    @abstractmethod
    def observations_of(self, step: int, games: slice) -> Any:
        """One item of the list that a minibatch holds in place of observations."""

    def reset(self) -> None:
        RolloutBuffer.reset(self)

    def add(self, *args: Any, **kwargs: Any) -> None:
        RolloutBuffer.add(self, self.observations[self.pos], *args[1:])

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        steps, games = np.random.permutation(self.buffer_size), self.n_envs
        fields = self.actions, self.values, self.log_probs, self.advantages, self.returns
        columns = [self.to_torch(field[steps].reshape(-1)) for field in fields]
        total = len(steps) * games
        for first in range(0, total, size := batch_size or total):
            end = min(first + size, total)
            stretches = (
                (index, slice(max(first - index * games, 0), min(end - index * games, games)))
                for index in range(first // games, (end - 1) // games + 1)
            )
            seen: Any = [self.observations_of(steps[index], part) for index, part in stretches]
            rest: list[Any] = [*(column[first:end] for column in columns), None]
            yield MaskableRolloutBufferSamples(seen, *rest)


def spare_loops_over_games(model: MaskablePPO) -> None:
    """Keep Stable-Baselines3 from going through each step's masks and infos one game at a time.

    The policy then gets its masks with an extra first axis.
    """
    env: Any = model.env
    note_infos, masks = model._update_info_buffer, env.action_masks

    def note_ended(infos: list[dict[str, Any]], dones: Any) -> None:
        ended = np.flatnonzero(dones)
        note_infos([infos[game] for game in ended], dones[ended])

    vars(model)["_update_info_buffer"] = note_ended
    env.env_method = lambda _: [masks()]


def learn_one_rollout(
    model: MaskablePPO, learning_rate: float, entropy_weight: float
) -> tuple[list[bool], dict[str, float]]:
    """Returns the result of each game that ended, and the figures in `LOGGED`."""
    model.lr_schedule, model.ent_coef = ConstantSchedule(learning_rate), entropy_weight
    model.ep_info_buffer, model.ep_success_buffer = deque(), deque()
    model.learn(model.n_envs * model.n_steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
    logged = model.logger.name_to_value
    return list(model.ep_success_buffer), {name: float(logged[f"train/{name}"]) for name in LOGGED}
