"""The move-scoring policy for sb3-contrib's MaskablePPO.

One small network scores each allowed move from what it changes, so nothing is spent on masked
actions and what is learned about one pile holds for all. Another values the position.
"""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor, nn

from solitaire_gym.agents.features.choices import MOVE_SIZE, Choices, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.ppo.sb3_private import PolicyWithOwnNetworks
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.actions import action_count
from solitaire_gym.envs.engine.variants import find_variant

_NEVER = -1e9
_MARK = "has_own_shape"
"""A buffer that only weights have whose `net_arch` or `activation_fn` was honoured."""


def _activation(kind: type[nn.Module]) -> nn.Module:
    return nn.ReLU(inplace=True) if kind is nn.ReLU else kind()


def perceptron(sizes: Sequence[int], activation: type[nn.Module] = nn.ReLU) -> list[nn.Module]:
    """Linear layers with an activation between each two."""
    layers = [(_activation(activation), nn.Linear(*pair)) for pair in pairwise(sizes)]
    return [layer for pair in layers for layer in pair][1:]


class MoveScorerPolicy(PolicyWithOwnNetworks):
    """A policy for `MaskablePPO`. It needs `observation="board"`, with no normalising.

    Args:
        *args: The spaces and the schedule, which `MaskablePPO` gives.
        variant: The game's name. This and the rest go in `policy_kwargs`.
        actor: The widths of the hidden layers that score a move.
        critic: The widths of the hidden layers that value a position.
        net_arch: The same widths in Stable-Baselines3's form, in place of `actor` and `critic`.
        activation_fn: The activation between layers.
        ortho_init: Whether the layers start orthogonal.
        optimizer_class: The optimiser.
        optimizer_kwargs: Its arguments.
        **kwargs: The other keywords of `MaskableActorCriticPolicy`.

    Raises:
        InputError: A features extractor is given, or an observation is not a board.
    """

    last_choices: Choices
    """What `forward` last chose from. `evaluate_actions` takes such in place of observations."""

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
            raise InputError("MoveScorerPolicy makes its own features, and takes no extractor")
        self._variant, self._actor, self._critic = find_variant(variant), actor, critic
        self._net_arch = net_arch
        kwargs |= {"net_arch": net_arch, "activation_fn": activation_fn, "ortho_init": ortho_init}
        kwargs |= {"optimizer_class": optimizer_class, "optimizer_kwargs": optimizer_kwargs}
        super().__init__(*args, **kwargs)

    def build_networks(self, learning_rate: float) -> None:
        """Make the scorer, the critic and the optimiser."""
        actor, critic = self._widths()
        activation = self.activation_fn
        self.move = nn.Linear(MOVE_SIZE, actor[0], bias=False)
        self.context = nn.Linear(SUMMARY_SIZE, actor[0])
        self.scorer = nn.Sequential(_activation(activation), *perceptron([*actor, 1], activation))
        self.critic = nn.Sequential(*perceptron([SUMMARY_SIZE, *critic, 1], activation))
        has_own_shape = self._net_arch is not None or activation is not nn.ReLU
        self.register_buffer(_MARK, torch.ones(()) if has_own_shape else None)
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

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Release 0.1.0 stored `net_arch` and `activation_fn`, but trained as if it had neither."""
        if getattr(self, _MARK) is not None and _MARK not in state_dict:
            warnings.warn(
                "these weights were trained without net_arch and activation_fn; both are dropped",
                stacklevel=2,
            )
            self._net_arch, self.activation_fn, device = None, nn.ReLU, self.device
            self.build_networks(self.optimizer.param_groups[0]["lr"])
            self.to(device)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Choose an action for each board. Returns the actions, values and log-probabilities."""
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
        """The distribution over all actions for each board."""
        log_probs, actions, _ = self._judge(self._describe(obs, action_masks))
        count = action_count(self._variant)
        # Padding has the action -1, which lands in a spare last column.
        logits = log_probs.new_full((len(actions), count + 1), _NEVER)
        logits = logits.scatter(1, actions % (count + 1), log_probs)[:, :count]
        return self.action_dist.proba_distribution(logits)

    def predict_values(self, obs: Any) -> Tensor:
        """The critic's value for each board."""
        no_moves = np.zeros((len(obs), action_count(self._variant)), bool)
        values: Tensor = self.critic(self._tensor(self._describe(obs, no_moves).summaries))
        return values

    def _widths(self) -> tuple[Sequence[int], Sequence[int]]:
        actor, critic, given = self._actor, self._critic, self._net_arch
        if isinstance(given, dict):
            actor, critic = given.get("pi", []), given.get("vf", [])
        elif given is not None:
            actor = critic = given
        if not len(actor):
            raise InputError("MoveScorerPolicy needs at least one hidden layer to score moves")
        return actor, critic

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


def _unless_of_another_optimizer(
    optimizer: torch.optim.Optimizer, saved: dict[str, Any]
) -> dict[str, Any]:
    """Release 0.1.0 stored Adam's state, whatever `optimizer_class` was."""
    is_adams = "betas" in saved["param_groups"][0]
    return optimizer.state_dict() if is_adams and "betas" not in optimizer.defaults else saved


def _padded(choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """Each move's place in a table with one row per position, and that table of actions."""
    counts = np.bincount(choices.positions, minlength=len(choices.summaries))
    width = max(int(counts.max()), 1)
    shifts = np.arange(len(counts)) * width - (counts.cumsum() - counts)
    places = np.arange(len(choices.positions)) + shifts[choices.positions]
    actions = np.full((len(counts), width), -1)
    actions.flat[places] = choices.actions
    return places, actions
