"""Training games from which PPO learns faster, because the planner's network watches them."""

from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.ppo.luck import Onlooker
from solitaire_gym.training.ppo.retries import Retries
from solitaire_gym.training.ppo.vec_env import SolitaireVecEnv

_ONE_PLAYS_ON_IN = 8
"""These keep the policy and its critic in practice to the end, and they give the win rate."""


class GuidedVecEnv(SolitaireVecEnv):
    """Its rewards leave out the luck of the cards, and most games stop once as good as won.

    The last reward of such a game includes the critic's value of the rest. Most lost games are
    retried.
    """

    def serve(self, policy: MaskableActorCriticPolicy, config: Config, seed: int) -> None:
        """Call this before the first step."""
        self._policy, self._settings = policy, config.ppo
        self._onlooker = Onlooker(shipped_weights("planner", find_variant(config.variant)), seed)
        plays_on = np.arange(self.num_envs) % _ONE_PLAYS_ON_IN == 0
        self._may_stop = ~plays_on & (config.ppo.sure_value < 1)
        self._is_unreported = self._may_stop | (~plays_on & (config.ppo.retries > 0))
        self._retries = Retries(config.ppo.retries * ~plays_on, seed)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        self._retries.see(self._batch.episodes)
        values, luck = self._onlooker.judge(self._batch.episodes, np.asarray(self._actions))
        observations, rewards, dones, infos = super().step_wait()
        rewards -= self._settings.luck_weight * luck
        for game in np.flatnonzero(dones & self._is_unreported):
            del infos[game]["is_success"]
        is_sure = (values > self._settings.sure_value) & self._may_stop & ~dones
        if len(sure := np.flatnonzero(is_sure)):
            with torch.no_grad():
                last = torch.as_tensor(observations[sure], device=self._policy.device)
                rest = self._policy.predict_values(last).cpu().numpy()[:, 0]
            rewards[sure] += self._settings.gamma * rest
            dones[sure] = True
            self._restart(sure)
        return observations, rewards, dones, infos

    def _restart(self, games: Array) -> None:
        retried = self._retries.among(games, self._batch.episodes)
        super()._restart(games)
        self._batch.restart_at(retried, self._retries.starts, self._frame)
