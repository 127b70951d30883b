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
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor, nn

from solitaire_gym.agents.features.choices import Choices
from solitaire_gym.agents.ppo.sb3_private import PolicyWithOwnNetworks
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.jit.compiled import compiled

NEVER = -1e9
"""The log-probability of an action that is not on offer."""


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

    @classmethod
    def of(cls, choices: Choices, scores: Tensor, values: Tensor) -> "Judgement":
        positions = torch.as_tensor(choices.positions, device=scores.device)
        best = _best_rows(scores.detach().cpu().numpy(), choices)[choices.positions]
        shifted = scores - scores.detach()[torch.as_tensor(best, device=scores.device)]
        totals = shifted.new_zeros(len(values)).index_add(0, positions, shifted.exp())
        return cls(shifted - totals.index_select(0, positions).log(), values)


class ScoringPolicy(PolicyWithOwnNetworks):
    """A subclass gives the layers, the features and the scores. `MoveScorerPolicy` says more."""

    scorer: nn.Sequential
    critic: nn.Sequential
    last_choices: Choices
    """What `forward` last chose from. `evaluate_actions` takes a list of such as observations."""

    def __init__(
        self,
        *args: Any,
        variant: str,
        actor: Sequence[int] = (64, 32),
        critic: Sequence[int] = (128, 64),
        net_arch: list[int] | dict[str, list[int]] | None = None,
        activation_fn: type[nn.Module] = nn.ReLU,
        ortho_init: bool = False,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        extractor = kwargs.get("features_extractor_class", FlattenExtractor)
        if extractor is not FlattenExtractor or kwargs.get("features_extractor_kwargs"):
            raise InputError(f"{type(self).__name__} makes its own features: give no extractor")
        self._variant, self._actor, self._critic = find_variant(variant), actor, critic
        self._net_arch = net_arch
        kwargs |= {"net_arch": net_arch, "activation_fn": activation_fn, "ortho_init": ortho_init}
        kwargs |= {"optimizer_class": optimizer_class, "optimizer_kwargs": optimizer_kwargs}
        super().__init__(*args, **kwargs)

    @abstractmethod
    def make_layers(self, actor: Sequence[int], critic: Sequence[int]) -> None:
        """Make the networks, with these hidden layers."""

    @abstractmethod
    def describe(self, boards: Array, masks: Array) -> Choices:
        """What `judge` takes."""

    @abstractmethod
    def judge(self, choices: Choices) -> Judgement:
        """Score the moves, and value the positions."""

    def build_networks(self, learning_rate: float) -> None:
        """Make the layers and the optimiser."""
        self.make_layers(*self._widths())
        if self.ortho_init:  # With the gains of the stock policy.
            self.apply(partial(self.init_weights, gain=2**0.5))
            self.init_weights(self.scorer[-1], gain=0.01)
            self.init_weights(self.critic[-1])
        keywords: dict[str, Any] = {"lr": learning_rate} | self.optimizer_kwargs
        if self.optimizer_class is torch.optim.Adam and "foreach" not in keywords:
            keywords.setdefault("fused", True)
        self.optimizer = self.optimizer_class(self.parameters(), **keywords)
        self.optimizer.register_load_state_dict_pre_hook(_unless_of_another_optimizer)

    def own_keywords(self) -> dict[str, Any]:
        """The keywords that `save` stores besides those of the stock policy."""
        widths = {"actor": self._actor, "critic": self._critic, "net_arch": self._net_arch}
        return {"variant": self._variant.name} | widths

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Choose an action for each board. Returns the actions, values and log-probabilities."""
        choices = self.last_choices = self._described(obs, action_masks)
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
        """The critic's value for each board."""
        return self.judge(self._described(obs, None)).values[:, None]

    def _widths(self) -> tuple[Sequence[int], Sequence[int]]:
        actor, critic, given = self._actor, self._critic, self._net_arch
        if isinstance(given, dict):
            actor, critic = given.get("pi", []), given.get("vf", [])
        elif given is not None:
            actor = critic = given
        if not len(actor):
            raise InputError(f"{type(self).__name__} needs a hidden layer to score moves")
        return actor, critic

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
        return torch.as_tensor(array, device=self.device)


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


def _unless_of_another_optimizer(
    optimizer: torch.optim.Optimizer, saved: dict[str, Any]
) -> dict[str, Any]:
    """Release 0.1.0 stored Adam's state, whatever `optimizer_class` was."""
    is_adams = "betas" in saved["param_groups"][0]
    return optimizer.state_dict() if is_adams and "betas" not in optimizer.defaults else saved
