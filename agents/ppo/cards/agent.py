"""`CardScorerPolicy` in NumPy."""

import numpy as np

from solitaire_gym.agents.features.choices import Choices
from solitaire_gym.agents.migrations import COMPOUNDS_MARK
from solitaire_gym.agents.planner.network import MAX_ROWS
from solitaire_gym.agents.ppo.cards.bags import ROW_WIDTH, sums_of
from solitaire_gym.agents.ppo.cards.describing import VALUE, VIEW_SIZE, CardDescriber
from solitaire_gym.agents.ppo.scoring_agent import Scores, ScoringAgent, run
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.table import Array

# They set how fast each part learns: a bag sums many rows, and scores must grow large.
POSITION_BAG_SCALE, MOVE_BAG_SCALE = 0.1, 0.3
SCORE_SCALE, VALUE_SCALE, OUTLOOK_SCALE = 3.0, 10.0, 0.3


class CardScorerAgent(ScoringAgent):
    def __init__(self, weights: Weights) -> None:
        takes_compounds = COMPOUNDS_MARK in weights.tensors
        self._describer = CardDescriber(weights.variant, weights.reads_refined, takes_compounds)
        super().__init__(weights, VIEW_SIZE + ROW_WIDTH, self._describer.move_size, outputs=2)
        self._rows = weights.tensor("rows", MAX_ROWS, ROW_WIDTH)
        self._move_bag = weights.tensor("move_bag.weight", self._move.shape[1], ROW_WIDTH).T.copy()
        self._trust = weights.tensor("trust", 1)

    def _score(self, observations: Array, masks: Array) -> Scores:
        choices = self._describer(observations, masks)
        own = sums_of(self._rows, choices.rows, choices.position_bags)
        changes = sums_of(self._rows, choices.rows, choices.move_bags)
        seen = np.hstack([choices.summaries, own * POSITION_BAG_SCALE])
        hidden = run(self._context, seen)[choices.positions[choices.owners]]
        hidden += choices.moves @ self._move
        hidden += (MOVE_BAG_SCALE * changes) @ self._move_bag
        scores, outlooks = run(self._scorer, np.maximum(hidden, 0, out=hidden)).T
        scores = SCORE_SCALE * scores + VALUE_SCALE * self._trust * choices.moves[:, VALUE]
        valued, allowed = choices.is_valued[choices.owners], choices.is_allowed
        singles = choices.owners.searchsorted(np.arange(len(allowed)))
        pooled = np.logaddexp.reduceat(scores, singles)[allowed]
        moves = choices.moves[singles[allowed]]
        offered = Choices(seen, moves, choices.positions[allowed], choices.actions[allowed])
        return Scores(offered, pooled, (scores[valued], OUTLOOK_SCALE * outlooks[valued]))
