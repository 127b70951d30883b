"""The move scorer for sb3-contrib's MaskablePPO. It reads summaries of positions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from solitaire_gym.agents.features.choices import MOVE_SIZE, Choices, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.migrations import SHAPE_MARK, had_default_shape
from solitaire_gym.agents.plain.network import log_softmax
from solitaire_gym.agents.ppo.scoring import Judgement, ScoringPolicy, perceptron
from solitaire_gym.agents.ppo.sparse import SparseChoices, first_layer, without_zeros
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.table import Array


class MoveScorerPolicy(ScoringPolicy):
    """A policy for `MaskablePPO`. It takes either observation, with no normalising.

    Its `policy_kwargs` are those of `MaskableActorCriticPolicy`, and these:

    - `variant`: the game's name.
    - `actor`: the widths of the hidden layers that score a move.
    - `critic`: the widths of the hidden layers that value a position.

    `net_arch` gives the same widths in Stable-Baselines3's form. Unless you say otherwise, the
    activation is ReLU, and the layers do not start orthogonal.

    Raises:
        InputError: A features extractor is given, or an observation has been scaled.
    """

    def make_layers(self, actor: Sequence[int], critic: Sequence[int]) -> None:
        """Make the scorer and the critic."""
        activation = self.activation_fn
        self.move = nn.Linear(MOVE_SIZE, actor[0], bias=False)
        self.context = nn.Linear(SUMMARY_SIZE, actor[0])
        self.scorer = nn.Sequential(*perceptron([*actor, 1], activation, first=True))
        self.critic = nn.Sequential(*perceptron([SUMMARY_SIZE, *critic, 1], activation))
        has_own_shape = self._net_arch is not None or activation is not nn.ReLU
        self.register_buffer(SHAPE_MARK, torch.ones(()) if has_own_shape else None)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Load weights, in the shape that they were trained in."""
        if had_default_shape(state_dict, self.state_dict()):
            self._net_arch, self.activation_fn, device = None, nn.ReLU, self.device
            self.build_networks(self.optimizer.param_groups[0]["lr"])
            self.to(device)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def describe(self, boards: Array, masks: Array) -> Choices:
        """What `judge` takes."""
        choices = describe_choices(self._variant, boards, masks)
        return without_zeros(choices) if self.move.weight.is_cpu else choices

    def judge(self, choices: Choices) -> Judgement:
        """Score the moves, and value the positions."""
        summaries, positions = self._tensor(choices.summaries), self._tensor(choices.positions)
        context = self.context(summaries)
        if isinstance(choices, SparseChoices):
            hidden = first_layer(choices, self.move.weight, context)
        else:
            hidden = context.index_select(0, positions)
            hidden.addmm_(self._tensor(choices.moves), self.move.weight.T)
        log_probs = log_softmax(self.scorer(hidden)[:, 0], positions, len(summaries))
        return Judgement(log_probs, self.critic(summaries)[:, 0])

    def predict_values(self, obs: Any) -> Tensor:
        """The critic's value for each board."""
        no_moves = np.zeros((len(obs), action_count(self._variant)), bool)
        values: Tensor = self.critic(self._tensor(self._described(obs, no_moves).summaries))
        return values
