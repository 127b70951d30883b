"""The agent that plays trained PPO weights, always taking its likeliest action."""

import numpy as np

from solitaire_gym.agents.features.choices import MOVE_SIZE, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.ppo.models import PolicyAgent
from solitaire_gym.agents.ppo.scoring_agent import Scores, ScoringAgent, run
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array


def ppo_agent(weights: Weights) -> ScoringAgent | PolicyAgent:
    """The agent for these weights. Raises `InputError` if they are damaged."""
    try:
        if (name := weights.config["policy"]["name"]) == "card-scorer":
            from solitaire_gym.agents.ppo.cards.agent import CardScorerAgent

            return CardScorerAgent(weights)
        return MoveScorerAgent(weights) if name == "move-scorer" else _torch_agent(weights)
    except (LookupError, TypeError) as error:
        raise InputError(f"{weights.source} does not fit its config: {error!r}") from None


class MoveScorerAgent(ScoringAgent):
    """`MoveScorerPolicy` in NumPy."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights, SUMMARY_SIZE, MOVE_SIZE, outputs=1)

    def _score(self, observations: Array, masks: Array) -> Scores:
        choices = describe_choices(self._variant, observations, masks)
        context = run(self._context, choices.summaries)[choices.positions]
        hidden = np.maximum(choices.moves @ self._move + context, 0)
        return Scores(choices, run(self._scorer, hidden)[:, 0])


def _torch_agent(weights: Weights) -> PolicyAgent:
    from solitaire_gym.agents.ppo.networks import load_policy

    return PolicyAgent(load_policy(weights), weights.variant)
