"""The card scorer for sb3-contrib's MaskablePPO."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from solitaire_gym.agents.migrations import COMPOUNDS_MARK
from solitaire_gym.agents.plain.network import log_softmax
from solitaire_gym.agents.plain.tokens import at
from solitaire_gym.agents.planner.network import MAX_ROWS
from solitaire_gym.agents.ppo.cards.agent import (
    MOVE_BAG_SCALE,
    OUTLOOK_SCALE,
    POSITION_BAG_SCALE,
    SCORE_SCALE,
    VALUE_SCALE,
)
from solitaire_gym.agents.ppo.cards.bags import ROW_WIDTH
from solitaire_gym.agents.ppo.cards.choices import CardChoices
from solitaire_gym.agents.ppo.cards.describing import (
    MOVE_SIZE,
    MOVE_SIZE_WITH_REACH,
    VALUE,
    VIEW_SIZE,
    CardDescriber,
)
from solitaire_gym.agents.ppo.cards.torch_bags import bag_sums
from solitaire_gym.agents.ppo.own_policy import NEVER
from solitaire_gym.agents.ppo.scoring import Judgement, ScoringPolicy, perceptron
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.table import Array


class CardScorerPolicy(ScoringPolicy):
    """A policy for `MaskablePPO` that knows which card lies where.

    It scores each move from the position after it: from the planner's features, for which it
    learns rows of its own, and from what the shipped planner's network makes of them. A compound
    move, which carries a sequence in several steps, adds to the odds of its first step. The policy
    looks no further than that one move.

    Args:
        *args: The spaces and the schedule, which `MaskablePPO` gives.
        refined: Read the network `refined-VARIANT`, and not `self-play-VARIANT`. In Spider, also
            see which cards each move leaves within reach.
        **kwargs: The keywords of `MoveScorerPolicy`.

    Raises:
        InputError: A features extractor is given, or no such network is shipped.
    """

    def __init__(self, *args: Any, refined: bool = False, **kwargs: Any) -> None:
        if not isinstance(refined, bool):
            raise InputError(f"refined must be true or false, not {quote(refined)}")
        self._refined = refined
        super().__init__(*args, **kwargs)

    def own_keywords(self) -> dict[str, Any]:
        """The keywords that `save` stores besides those of the stock policy."""
        return super().own_keywords() | {"refined": self._refined}

    def make_layers(self, actor: Sequence[int], critic: Sequence[int]) -> None:
        """Make the table of rows, the scorer and the critic."""
        self._describer, activation = (
            CardDescriber(self._variant, self._refined),
            self.activation_fn,
        )
        self.rows = nn.Parameter(0.02 * torch.randn(MAX_ROWS, ROW_WIDTH))
        self.move = nn.Linear(self._describer.move_size, actor[0], bias=False)
        self.move_bag = nn.Linear(ROW_WIDTH, actor[0], bias=False)
        self.context = nn.Linear(VIEW_SIZE + ROW_WIDTH, actor[0])
        # A move gets a score, and an outlook that refines the critic's value.
        self.scorer = nn.Sequential(*perceptron([*actor, 2], activation, first=True))
        self.critic = nn.Sequential(*perceptron([VIEW_SIZE + ROW_WIDTH, *critic, 1], activation))
        self.trust = nn.Parameter(torch.tensor([0.5]))  # In the planner's value of a move.
        self.register_buffer(COMPOUNDS_MARK, torch.ones(1))

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        """Load weights, to score the kinds of move that they were trained on."""
        self._describer.takes_compounds = takes = COMPOUNDS_MARK in state_dict
        self.register_buffer(COMPOUNDS_MARK, self.trust.new_ones(1) if takes else None)
        move = state_dict.get("move.weight")
        if move is not None and move.shape[1:] in ((MOVE_SIZE,), (MOVE_SIZE_WITH_REACH,)):
            # The reach starts with no effect, or is dropped by a policy that does not see it.
            move = nn.functional.pad(move, (0, self._describer.move_size - move.shape[1]))
            state_dict = {**state_dict, "move.weight": move}
        return super().load_state_dict(state_dict, *args, **kwargs)

    def describe(self, boards: Array, masks: Array) -> CardChoices:
        """What `judge` takes. As many threads make it as torch has."""
        return self._describer(boards, masks, torch.get_num_threads())

    def judge(self, choices: CardChoices) -> Judgement:  # type: ignore[override]
        """Score the moves, and value the positions."""
        views, moves, owners, positions, is_valued, is_allowed = map(
            self._tensor,
            (
                choices.summaries,
                choices.moves,
                choices.owners,
                choices.positions,
                choices.is_valued,
                choices.is_allowed,
            ),
        )
        bags = np.concatenate([choices.position_bags, choices.move_bags])
        own, changes = bag_sums(self.rows, choices.rows, bags).split([len(views), len(moves)])
        seen = torch.cat([views, own * POSITION_BAG_SCALE], 1)
        games = at(positions, owners)
        hidden = at(self.context(seen), games)
        hidden.addmm_(moves, self.move.weight.T)
        hidden.addmm_(changes, self.move_bag.weight.T, alpha=MOVE_BAG_SCALE)
        scores, outlooks = self.scorer(hidden).unbind(1)
        scores = SCORE_SCALE * scores + VALUE_SCALE * self.trust * moves[:, VALUE]
        valued = log_softmax(scores.detach().where(at(is_valued, owners), NEVER), games, len(views))
        values = self.critic(seen)[:, 0].index_add(
            0, games, valued.exp() * outlooks, alpha=OUTLOOK_SCALE
        )
        allowed = _pooled(scores, owners, len(positions)).where(is_allowed, NEVER)
        return Judgement(log_softmax(allowed, positions, len(views)), values)


def _pooled(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    """The score of each of `count` actions. Its odds are those of all its moves together."""
    zeros = scores.new_zeros(count)
    best = zeros.scatter_reduce(0, owners, scores.detach(), "amax", include_self=False)
    return best + zeros.index_add(0, owners, (scores - at(best, owners)).exp()).log()
