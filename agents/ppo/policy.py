"""The move-scoring policy for sb3-contrib's MaskablePPO.

One small network scores each allowed move from what it changes, so nothing is spent on masked
actions and what is learned about one pile holds for all. Another values the position.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from solitaire_gym.agents.features.choices import MOVE_SIZE, Choices, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.envs.actions import action_count
from solitaire_gym.envs.engine.variants import find_variant

_NEVER = -1e9


def perceptron(sizes: Sequence[int]) -> list[nn.Module]:
    """Linear layers with a ReLU between each two."""
    layers: list[list[nn.Module]] = [
        [nn.ReLU(inplace=True), nn.Linear(*pair)] for pair in pairwise(sizes)
    ]
    return [layer for pair in layers for layer in pair][1:]


class MoveScorerPolicy(MaskableActorCriticPolicy):
    """Needs `observation="board"`, and the variant's name among the `policy_kwargs`."""

    last_choices: Choices
    """What `forward` last chose from. `evaluate_actions` takes such in place of observations."""

    def __init__(
        self,
        *args: Any,
        variant: str,
        actor: Sequence[int] = (64, 32),
        critic: Sequence[int] = (128, 64),
        **kwargs: Any,
    ) -> None:
        self._variant, self._actor, self._critic = find_variant(variant), actor, critic
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        self.move = nn.Linear(MOVE_SIZE, self._actor[0], bias=False)
        self.context = nn.Linear(SUMMARY_SIZE, self._actor[0])
        self.scorer = nn.Sequential(nn.ReLU(inplace=True), *perceptron([*self._actor, 1]))
        self.critic = nn.Sequential(*perceptron([SUMMARY_SIZE, *self._critic, 1]))
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"variant": self._variant.name, "actor": self._actor, "critic": self._critic}
        return super()._get_constructor_parameters() | own

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        self.last_choices = self._describe(obs, action_masks)
        log_probs, actions, values = self._judge(self.last_choices)
        noise = 0 if deterministic else torch.empty_like(log_probs).exponential_().log()
        chosen = (log_probs - noise).argmax(1, keepdim=True)  # The Gumbel-max way to sample.
        return (
            actions.gather(1, chosen)[:, 0].clamp(min=0),
            values,
            log_probs.gather(1, chosen)[:, 0],
        )

    def evaluate_actions(
        self, obs: Tensor | Choices, actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """An action that the policy would never take has a hugely negative log-probability."""
        choices = obs if isinstance(obs, Choices) else self._describe(obs, action_masks)
        log_probs, offered, values = self._judge(choices)
        is_offered, chosen = (offered == actions[:, None]).max(1, keepdim=True)
        entropy = -(log_probs.exp() * log_probs).sum(1)
        return values, log_probs.gather(1, chosen).where(is_offered, _NEVER)[:, 0], entropy

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        log_probs, actions, _ = self._judge(self._describe(obs, action_masks))
        count = action_count(self._variant)
        # Padding has the action -1, which lands in a spare last column.
        logits = log_probs.new_full((len(actions), count + 1), _NEVER)
        logits = logits.scatter(1, actions % (count + 1), log_probs)[:, :count]
        return self.action_dist.proba_distribution(logits)

    def predict_values(self, obs: Any) -> Tensor:
        no_moves = np.zeros((len(obs), action_count(self._variant)), bool)
        values: Tensor = self.critic(self._tensor(self._describe(obs, no_moves).summaries))
        return values

    def _describe(self, obs: Tensor, masks: Any) -> Choices:
        if masks is None:
            masks = np.ones((len(obs), action_count(self._variant)), bool)
        masks = masks.cpu().numpy() if isinstance(masks, Tensor) else masks
        return describe_choices(self._variant, obs.cpu().numpy(), masks)

    def _judge(self, choices: Choices) -> tuple[Tensor, Tensor, Tensor]:
        """The log-probabilities and actions of each position's moves, padded; and its value."""
        summaries, moves, positions = map(self._tensor, choices[:3])
        context = self.context(summaries).index_select(0, positions)
        scores = self.scorer(torch.addmm(context, moves, self.move.weight.T))[:, 0]

        places, actions = _padded(choices)
        logits = scores.new_full((actions.size,), _NEVER).index_copy(
            0, self._tensor(places), scores
        )
        log_probs = logits.view(actions.shape).log_softmax(1)
        return log_probs, self._tensor(actions), self.critic(summaries)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.move.weight.device)


def _padded(choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """Each move's place in a table with one row per position, and that table of actions."""
    counts = np.bincount(choices.positions, minlength=len(choices.summaries))
    width = max(int(counts.max()), 1)
    shifts = np.arange(len(counts)) * width - (counts.cumsum() - counts)
    places = np.arange(len(choices.positions)) + shifts[choices.positions]
    actions = np.full((len(counts), width), -1)
    actions.flat[places] = choices.actions
    return places, actions
