"""The stock policy's distribution over actions, at a fraction of the cost on a CPU.

Stable-Baselines3's own normalises its logits three times, and draws a number for every action.
"""

from typing import Any, Self, cast

import torch
from gymnasium.spaces import Discrete
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

_MASKED = -1e8


def quicken(policy: MaskableActorCriticPolicy) -> None:
    """A subclass is left alone, since it may use more of its distribution than is here."""
    if type(policy) is MaskableActorCriticPolicy and policy.device.type == "cpu":
        policy.action_dist = _QuickChoice(int(cast("Discrete[Any]", policy.action_space).n))


class _QuickChoice(MaskableCategoricalDistribution):
    def proba_distribution(self, action_logits: Tensor) -> Self:
        self._given = self._logits = action_logits
        return self

    def apply_masking(self, masks: Any) -> None:
        is_allowed = torch.as_tensor(masks, dtype=torch.bool).view_as(self._given)
        self._logits = self._given.where(is_allowed, _MASKED)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._logits.log_softmax(1).gather(1, actions.long()[:, None])[:, 0]

    def entropy(self) -> Tensor:
        return -(self._logits.softmax(1) * self._logits.log_softmax(1)).sum(1)

    def sample(self) -> Tensor:
        totals = self._logits.softmax(1).cumsum(1)
        drawn = (1 - torch.rand(len(totals), 1)) * totals[:, -1:]  # 0 could pick a masked action.
        return (totals < drawn).sum(1)

    def mode(self) -> Tensor:
        return self._logits.argmax(1)
