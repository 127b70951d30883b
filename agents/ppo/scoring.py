"""What the policies share that score each allowed move with one network.

Nothing is spent on masked actions, and what is learned about one pile holds for all.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from torch import Tensor, nn

from solitaire_gym.agents.features.choices import Choices
from solitaire_gym.agents.ppo.own_policy import NEVER, BoardPolicy
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.jit.compiled import compiled


def perceptron(
    sizes: Sequence[int], activation: type[nn.Module] = nn.ReLU, first: bool = False
) -> list[nn.Module]:
    """Linear layers with an activation between each two, and with `first` before them too."""
    make = partial(nn.ReLU, inplace=True) if activation is nn.ReLU else activation
    layers = [(make(), nn.Linear(*pair)) for pair in pairwise(sizes)]
    return [layer for pair in layers for layer in pair][0 if first else 1 :]


class Judgement(NamedTuple):
    """What a policy makes of some `Choices`."""

    log_probs: Tensor
    """One for each move."""
    values: Tensor
    """One for each position."""


class ScoringPolicy(BoardPolicy):
    """A subclass gives the layers, the features and the scores. `MoveScorerPolicy` says more."""

    scorer: nn.Sequential
    critic: nn.Sequential
    last_input: Choices
    """What `forward` last chose from. `evaluate_actions` takes a list of such as observations."""

    def __init__(self, *args: Any, variant: str, **kwargs: Any) -> None:
        self._variant = find_variant(variant)
        super().__init__(*args, **kwargs)

    @abstractmethod
    def describe(self, boards: Array, masks: Array) -> Choices:
        """What `judge` takes."""

    @abstractmethod
    def judge(self, choices: Choices) -> Judgement:
        """Score the moves, and value the positions."""

    def own_keywords(self) -> dict[str, Any]:
        """The keywords that `save` stores besides those of the stock policy."""
        return super().own_keywords() | {"variant": self._variant.name}

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Choose an action for each board. Returns the actions, values and log-probabilities."""
        choices = self.last_input = self._described(obs, action_masks)
        log_probs, values = self.judge(choices)
        # The Gumbel-max way to sample.
        noise = 0 if deterministic else (-torch.rand_like(log_probs).log()).log()
        rows = _best_rows((log_probs.detach() - noise).cpu().numpy(), choices)
        actions = self._tensor(np.append(choices.actions, 0)[rows])
        return actions, values[:, None], self._of_rows(log_probs, rows, 0)

    def evaluate_actions(
        self, obs: Tensor | list[Choices], actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """An action that the policy would never take has a hugely negative log-probability."""
        parts = obs if isinstance(obs, list) else [self._described(obs, action_masks)]
        results, sizes = [], [len(choices.summaries) for choices in parts]
        for choices, taken in zip(parts, actions.cpu().split(sizes), strict=True):
            log_probs, values = self.judge(choices)
            found = np.flatnonzero(choices.actions == taken.numpy()[choices.positions])
            rows = np.full(len(taken), len(log_probs))
            rows[choices.positions[found]] = found
            surprise = -log_probs.exp() * log_probs
            entropy = values.new_zeros(len(taken))
            entropy = entropy.index_add(0, self._tensor(choices.positions), surprise)
            results.append((values[:, None], self._of_rows(log_probs, rows, NEVER), entropy))
        values, log_probs, entropy = map(torch.cat, zip(*results, strict=True))
        return values, log_probs, entropy

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        """The distribution over all actions for each board."""
        choices = self._described(obs, action_masks)
        log_probs = self.judge(choices).log_probs
        logits = log_probs.new_full((len(obs), action_count(self._variant)), NEVER)
        places = self._tensor(choices.positions), self._tensor(choices.actions)
        return self.action_dist.proba_distribution(logits.index_put(places, log_probs))

    def predict_values(self, obs: Any) -> Tensor:
        """The critic's value for each board. No mask changes it."""
        return self.judge(self._described(obs, None)).values[:, None]

    def _described(self, obs: Tensor, masks: Any) -> Choices:
        if masks is None:
            masks = np.ones((len(obs), action_count(self._variant)), bool)
        masks = masks.cpu().numpy() if isinstance(masks, Tensor) else masks
        return self.describe(obs.cpu().numpy(), masks)

    def _of_rows(self, log_probs: Tensor, rows: Array, otherwise: float) -> Tensor:
        """A row just past the end gives `otherwise`."""
        padded = torch.cat([log_probs, log_probs.new_full((1,), otherwise)])
        return padded.index_select(0, self._tensor(rows))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array).to(self.device, non_blocking=True)


def _best_rows(scores: Array, choices: Choices) -> Array:
    """Each position's first best row. For one with no move, the row just past the end."""
    rows = np.full(len(choices.summaries), len(scores))
    _find_best(np.ascontiguousarray(scores), choices.positions, rows)
    return rows


@compiled
def _find_best(scores: Array, positions: Array, rows: Array) -> None:
    last = best = -1
    for row in range(len(scores)):
        best = row if positions[row] != last or scores[row] > scores[best] else best
        last = positions[row]
        rows[last] = best
