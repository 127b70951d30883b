"""The agent that plays trained PPO weights, always taking its likeliest action."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.features.choices import MOVE_SIZE, best_action, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.actions import action_count
from solitaire_gym.envs.engine.table import Array

Layers = list[tuple[Array, Array]]


class PolicyOutput(NamedTuple):
    """What the networks make of one position."""

    probabilities: dict[int, float]
    """By action, the likeliest first."""
    value: float
    """The expected discounted reward from here on."""


def ppo_agent(weights: Weights) -> "MoveScorerAgent | TorchAgent":
    """The agent for these weights. Raises `InputError` if they are damaged."""
    try:
        is_move_scorer = weights.config["policy"]["name"] == "move-scorer"
        return MoveScorerAgent(weights) if is_move_scorer else TorchAgent(weights)
    except (LookupError, TypeError) as error:
        raise InputError(f"{weights.source} does not fit its config: {error!r}") from None


class MoveScorerAgent:
    """`MoveScorerPolicy` in NumPy: for one position that is faster, and needs no torch."""

    observation = "board"

    def __init__(self, weights: Weights) -> None:
        self._variant, sizes = weights.variant, weights.config["policy"]
        width = sizes["actor"][0]
        self._move = weights.tensor("move.weight", width, MOVE_SIZE).T.copy()
        self._context = _layers(weights, ["context"], [SUMMARY_SIZE, width])
        names = [f"scorer.{2 * layer + 1}" for layer in range(len(sizes["actor"]))]
        self._scorer = _layers(weights, names, [*sizes["actor"], 1])
        names = [f"critic.{2 * layer}" for layer in range(len(sizes["critic"]) + 1)]
        self._critic = _layers(weights, names, [SUMMARY_SIZE, *sizes["critic"], 1])

    def act(self, observation: Array, mask: Array) -> int:
        """The likeliest action. Raises `InputError` unless given one position of its variant."""
        actions, scores, _ = self._score(observation, mask)
        return best_action(actions, scores)

    def policy_output(self, observation: Array, mask: Array) -> PolicyOutput:
        """The probability of each allowed action, and the value of the position."""
        actions, scores, summary = self._score(observation, mask)
        odds = np.exp(scores - scores.max(initial=-np.inf))
        ranked = {int(actions[row]): float(odds[row] / odds.sum()) for row in np.argsort(-odds)}
        return PolicyOutput(ranked, _run(self._critic, summary).item())

    opinion = policy_output  # Its name in release 0.1.0.

    def _score(self, observation: Array, mask: Array) -> tuple[Array, Array, Array]:
        offered = describe_choices(self._variant, observation, mask)
        if (count := len(offered.summaries)) != 1:
            raise InputError(f"this agent takes one observation at a time, not a batch of {count}")
        hidden = offered.moves @ self._move + _run(self._context, offered.summaries)
        return offered.actions, _run(self._scorer, np.maximum(hidden, 0))[:, 0], offered.summaries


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
        import torch

        if (shapes := (np.shape(observation), np.shape(mask))) != self._shapes:
            raise InputError(
                f"this agent takes one {self.observation!r} observation and one mask, "
                f"of shapes {self._shapes}, not {shapes}"
            )
        if not np.any(mask):
            raise InputError("the mask allows no action: the game is over")
        observations, masks = torch.tensor(np.array([observation])), np.array([mask])
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # On one position, more only wait for each other.
        try:
            with torch.inference_mode():
                actions, _, _ = self._policy(observations, True, masks)
        finally:
            torch.set_num_threads(threads)
        return int(actions[0])


def _layers(weights: Weights, names: list[str], sizes: list[int]) -> Layers:
    return [
        (
            weights.tensor(f"{name}.weight", outputs, inputs).T.copy(),
            weights.tensor(f"{name}.bias", outputs),
        )
        for name, inputs, outputs in zip(names, sizes, sizes[1:], strict=False)
    ]


def _run(layers: Layers, values: Array) -> Array:
    for index, (matrix, bias) in enumerate(layers):
        values = (np.maximum(values, 0) if index else values) @ matrix + bias
    return values
