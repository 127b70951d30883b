"""All that PPO takes from the private or undocumented parts of Stable-Baselines3.

`tests/training/test_sb3_private.py` says which of them a new version has changed.
"""

from abc import abstractmethod
from collections import deque
from typing import Any

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import ConstantSchedule

from solitaire_gym.envs.engine.table import Array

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
    """A rollout buffer that chooses what its minibatches hold as observations."""

    @abstractmethod
    def observations_of(self, samples: Array) -> Any:
        """The samples are numbered by game, and within a game by step."""

    def _get_samples(self, samples: Array, env: Any = None) -> MaskableRolloutBufferSamples:  # type: ignore[override]
        batch = super()._get_samples(samples, env)
        return batch._replace(observations=self.observations_of(samples))


def learn_one_rollout(
    model: MaskablePPO, learning_rate: float, entropy_weight: float
) -> tuple[list[bool], dict[str, float]]:
    """Returns the result of each game that ended, and the figures in `LOGGED`."""
    model.lr_schedule, model.ent_coef = ConstantSchedule(learning_rate), entropy_weight
    model.ep_info_buffer, model.ep_success_buffer = deque(), deque()
    model.learn(model.n_envs * model.n_steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
    logged = model.logger.name_to_value
    return list(model.ep_success_buffer), {name: float(logged[f"train/{name}"]) for name in LOGGED}
