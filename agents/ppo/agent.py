"""The agent that plays trained PPO weights, always taking its likeliest action."""

import numpy as np

from solitaire_gym.agents.features.choices import MOVE_SIZE, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.ppo.scoring_agent import Scores, ScoringAgent, run
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.rules import action_count
from solitaire_gym.envs.engine.table import Array


def ppo_agent(weights: Weights) -> "ScoringAgent | TorchAgent":
    """The agent for these weights. Raises `InputError` if they are damaged."""
    try:
        if (name := weights.config["policy"]["name"]) == "card-scorer":
            from solitaire_gym.agents.ppo.cards.agent import CardScorerAgent

            return CardScorerAgent(weights)
        return MoveScorerAgent(weights) if name == "move-scorer" else TorchAgent(weights)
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
        return Scores(choices, run(self._scorer, hidden)[:, 0], choices.summaries)


class TorchAgent:
    """Plays the stock MLP policy, or a user's own."""

    def __init__(self, weights: Weights) -> None:
        from solitaire_gym.agents.ppo.networks import load_policy

        self.observation = weights.config["env"]["observation"]
        self._policy = load_policy(weights)
        self._policy.set_training_mode(False)
        self._shapes = self._policy.observation_space.shape, (action_count(weights.variant),)

    def act(self, observation: Array, mask: Array) -> int:
        """The likeliest action. Raises `InputError` unless given one position of its variant."""
        if (shapes := (np.shape(observation), np.shape(mask))) != self._shapes:
            raise InputError(
                f"this agent takes one {self.observation!r} observation and one mask, "
                f"of shapes {self._shapes}, not {shapes}"
            )
        return int(self.act_batch(np.array([observation]), np.array([mask]))[0])

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """The likeliest action in each position."""
        import torch

        if not np.any(masks, axis=1).all():
            raise InputError("the mask allows no action: the game is over")
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # On so little work, more only wait for each other.
        try:
            with torch.inference_mode():
                actions: Array = self._policy(torch.tensor(observations), True, masks)[0].numpy()
        finally:
            torch.set_num_threads(threads)
        return actions
