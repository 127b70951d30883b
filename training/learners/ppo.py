"""PPO: sb3-contrib's MaskablePPO on the compiled batch."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from solitaire_gym.agents.ppo.networks import policy_recipe
from solitaire_gym.envs.data.deal_sets import Deal
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import PLAYING, WON
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.learners.imitation import Imitator
from solitaire_gym.training.learners.protocol import Round, between
from solitaire_gym.training.learners.rollouts import keep_choices
from solitaire_gym.training.vec_env import SolitaireVecEnv

_VALIDATION_BATCH = 2048
_LOGGED = ("entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")


def build_model(config: Config, seed: int) -> MaskablePPO:
    ppo = config.ppo
    policy, arguments = policy_recipe(config.model_dump())
    return MaskablePPO(
        policy,
        SolitaireVecEnv(config.variant, ppo.envs, deals=config.deals, **config.env.model_dump()),
        learning_rate=ppo.learning_rate,
        n_steps=ppo.rollout_steps,
        batch_size=ppo.batch_size,
        n_epochs=ppo.epochs,
        gamma=ppo.gamma,
        gae_lambda=ppo.gae_lambda,
        clip_range=ppo.clip_range,
        ent_coef=ppo.entropy,
        vf_coef=ppo.value_weight,
        max_grad_norm=ppo.max_grad_norm,
        policy_kwargs=arguments,
        seed=seed,
        device=config.device,
    )


class PPOLearner:
    def __init__(self, config: Config, seed: int) -> None:
        self._config = config
        self._model = build_model(config, seed)
        keep_choices(self._model)
        self._model.set_logger(Logger(None, []))
        self.network = self._model.policy
        self.optimizer = self._model.policy.optimizer
        self._imitator = Imitator(config, self.network, seed) if config.imitation.share else None

    def warm_up(self) -> None:
        self.count_wins([0])
        if self._imitator:
            self._imitator.warm_up()

    def learn(self, progress: float) -> Round:
        share = self._config.imitation.share
        if self._imitator and progress < share:
            return self._imitator.learn(progress / share)
        self._imitator = None  # Its memory is large.
        return self._reinforce((progress - share) / (1 - share))

    def _reinforce(self, progress: float) -> Round:
        # The run owns the schedules: SB3's own would jump on resuming, and overshoot at the end.
        model, ppo = self._model, self._config.ppo
        rate = between(ppo.learning_rate, ppo.final_learning_rate, progress)
        model.lr_schedule = ConstantSchedule(rate)
        model.ent_coef = between(ppo.entropy, ppo.final_entropy, progress)
        model.ep_info_buffer, model.ep_success_buffer = deque(), deque()
        steps = ppo.envs * ppo.rollout_steps
        model.learn(steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        measures = {name: float(model.logger.name_to_value[f"train/{name}"]) for name in _LOGGED}
        measures |= {"learning_rate": rate, "entropy_weight": model.ent_coef}
        return Round(steps, list(model.ep_success_buffer), measures)

    def count_wins(self, deals: Sequence[Deal]) -> int:
        parts = range(0, len(deals), _VALIDATION_BATCH)
        return sum(self._count_wins(deals[first : first + _VALIDATION_BATCH]) for first in parts)

    def _count_wins(self, deals: Sequence[Deal]) -> int:
        """Greedy play with repeats masked, as in `evaluate`."""
        config = self._config
        options = EnvOptions.of(
            config.variant, observation=config.env.observation, mask_repeats=True
        )
        batch = Batch(options, len(deals))
        frame, actions = batch.start(deals), np.zeros(len(deals), np.int64)
        self.network.set_training_mode(False)
        while (playing := frame.outcomes["end"] == PLAYING).any():
            seen = torch.as_tensor(frame.observations[playing], device=self._model.device)
            with torch.no_grad():
                chosen = self.network(seen, deterministic=True, action_masks=frame.masks[playing])
            actions[playing] = chosen[0].cpu().numpy()
            frame = batch.step(actions, autoreset=False)
        return int((frame.outcomes["end"] == WON).sum())
