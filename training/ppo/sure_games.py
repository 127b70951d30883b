"""Games that are as good as won teach little, so most of them can stop early."""

from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from scipy.special import logit

from solitaire_gym.agents.ppo.cards.describing import VALUE, squeezed
from solitaire_gym.agents.ppo.cards.policy import CardScorerPolicy
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.training.ppo.vec_env import SolitaireVecEnv

_ONE_PLAYS_ON_IN = 8
"""These keep the policy and its critic in practice to the end, and they give the win rate."""


class StopsSureGames(SolitaireVecEnv):
    """Ends a game after a step from a position that the planner's network values highly.

    The critic's value of the rest is added to the last reward.
    """

    def serve(self, model: MaskablePPO, sure_value: float) -> None:
        """Call this before the first step. The model's policy must be a card scorer."""
        self._policy, self._gamma = cast(CardScorerPolicy, model.policy), model.gamma
        self._bar = squeezed(logit(sure_value))
        self._may_stop = np.arange(self.num_envs) % _ONE_PLAYS_ON_IN != 0

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        boards, rewards, dones, infos = super().step_wait()
        for game in np.flatnonzero(dones & self._may_stop):
            del infos[game]["is_success"]
        is_sure = self._policy.last_input.summaries[:, VALUE] > self._bar
        if len(sure := np.flatnonzero(is_sure & self._may_stop & ~dones)):
            with torch.no_grad():
                values = self._policy.predict_values(torch.as_tensor(boards[sure]))
            rewards[sure] += self._gamma * values.cpu().numpy()[:, 0]
            dones[sure] = True
            self._restart(sure)
        return boards, rewards, dones, infos
