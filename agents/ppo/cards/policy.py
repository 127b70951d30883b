"""The card scorer for sb3-contrib's MaskablePPO."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from solitaire_gym.agents.planner.network import MAX_ROWS
from solitaire_gym.agents.ppo.cards.agent import (
    MOVE_BAG_SCALE,
    OUTLOOK_SCALE,
    POSITION_BAG_SCALE,
    SCORE_SCALE,
    VALUE_SCALE,
)
from solitaire_gym.agents.ppo.cards.bags import ROW_WIDTH, spread, sums_of
from solitaire_gym.agents.ppo.cards.describing import (
    MOVE_SIZE,
    VALUE,
    VIEW_SIZE,
    CardChoices,
    CardDescriber,
)
from solitaire_gym.agents.ppo.own_policy import NEVER
from solitaire_gym.agents.ppo.scoring import Judgement, ScoringPolicy, log_softmax, perceptron
from solitaire_gym.envs.engine.table import Array


class CardScorerPolicy(ScoringPolicy):
    """A policy for `MaskablePPO` that knows which card lies where.

    It scores each move from the position after it: from the planner's features, for which it
    learns rows of its own, and from what the shipped planner's network makes of them. It does not
    search. It takes the arguments of `MoveScorerPolicy`.
    """

    def make_layers(self, actor: Sequence[int], critic: Sequence[int]) -> None:
        """Make the table of rows, the scorer and the critic."""
        self._describer, activation = CardDescriber(self._variant), self.activation_fn
        self.rows = nn.Parameter(0.02 * torch.randn(MAX_ROWS, ROW_WIDTH))
        self.move = nn.Linear(MOVE_SIZE, actor[0], bias=False)
        self.move_bag = nn.Linear(ROW_WIDTH, actor[0], bias=False)
        self.context = nn.Linear(VIEW_SIZE + ROW_WIDTH, actor[0])
        # A move gets a score, and an outlook that refines the critic's value.
        self.scorer = nn.Sequential(*perceptron([*actor, 2], activation, first=True))
        self.critic = nn.Sequential(*perceptron([VIEW_SIZE + ROW_WIDTH, *critic, 1], activation))
        self.trust = nn.Parameter(torch.tensor([0.5]))  # In the planner's value of a move.

    def describe(self, boards: Array, masks: Array) -> CardChoices:
        """What `judge` takes."""
        return self._describer(boards, masks)

    def judge(self, choices: CardChoices) -> Judgement:  # type: ignore[override]
        """Score the moves, and value the positions."""
        views, moves, positions = map(
            self._tensor, (choices.summaries, choices.moves, choices.positions)
        )
        own, changes = _BagSums.apply(self.rows, choices)  # type: ignore[no-untyped-call]
        seen = torch.cat([views, own * POSITION_BAG_SCALE], 1)
        hidden = self.context(seen).index_select(0, positions)
        hidden.addmm_(moves, self.move.weight.T)
        hidden.addmm_(changes, self.move_bag.weight.T, alpha=MOVE_BAG_SCALE)
        scores, outlooks = self.scorer(hidden).unbind(1)
        scores = SCORE_SCALE * scores + VALUE_SCALE * self.trust * moves[:, VALUE]
        valued = log_softmax(choices, scores.detach().where(self._tensor(choices.is_valued), NEVER))
        values = self.critic(seen)[:, 0].index_add(
            0, positions, valued.exp() * outlooks, alpha=OUTLOOK_SCALE
        )
        allowed = scores.where(self._tensor(choices.is_allowed), NEVER)
        return Judgement(log_softmax(choices, allowed), values)


class _BagSums(torch.autograd.Function):
    """Compiled, since torch's own embedding bags sort all their rows to go backward."""

    @staticmethod
    def forward(context: Any, table: Tensor, choices: CardChoices) -> tuple[Tensor, ...]:
        context.choices, array = choices, table.detach().cpu().numpy()
        return tuple(
            torch.from_numpy(sums_of(array, choices.rows, bags)).to(table.device)
            for bags in (choices.position_bags, choices.move_bags)
        )

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        choices, table = context.choices, torch.zeros(MAX_ROWS, ROW_WIDTH)
        for bags, each in zip((choices.position_bags, choices.move_bags), gradients, strict=True):
            spread(np.ascontiguousarray(each.cpu()), choices.rows, bags, table.numpy())
        return table.to(gradients[0].device), None
