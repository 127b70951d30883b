"""What the agents share that play a move-scoring policy in NumPy, which needs no torch."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.features.choices import Choices, best_actions
from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.table import Array

Layers = list[tuple[Array, Array]]


class PolicyOutput(NamedTuple):
    """What the networks make of one position."""

    probabilities: dict[int, float]
    """By action, the likeliest first."""
    value: float
    """The expected discounted reward from here on."""


class Scores(NamedTuple):
    choices: Choices
    """Its summaries are the critic's input."""
    scores: Array
    """One for each move."""
    outlooks: tuple[Array, Array] = (np.zeros(0), np.zeros(0))
    """The scores of the moves that count for the value, and what each adds to the critic's."""


class ScoringAgent(ABC):
    """Always takes the likeliest action."""

    observation = "board"

    def __init__(self, weights: Weights, seen: int, move_size: int, outputs: int) -> None:
        self._variant, sizes = weights.variant, weights.config["policy"]
        width = sizes["actor"][0]
        self._move = weights.tensor("move.weight", width, move_size).T.copy()
        self._context = _layers(weights, ["context"], [seen, width])
        names = [f"scorer.{2 * layer + 1}" for layer in range(len(sizes["actor"]))]
        self._scorer = _layers(weights, names, [*sizes["actor"], outputs])
        names = [f"critic.{2 * layer}" for layer in range(len(sizes["critic"]) + 1)]
        self._critic = _layers(weights, names, [seen, *sizes["critic"], 1])

    def act(self, observation: Array, mask: Array) -> int:
        """The likeliest action. Raises `InputError` unless given one position of its variant."""
        refuse_batch(observation, mask)
        return int(self.act_batch(observation, mask)[0])

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """The likeliest action in each position."""
        return best_actions(*self._score(observations, masks)[:2])

    def policy_output(self, observation: Array, mask: Array) -> PolicyOutput:
        """The probability of each allowed action, and the value of the position."""
        refuse_batch(observation, mask)
        choices, scores, (weighed, outlooks) = self._score(observation, mask)
        chances = _softmax(scores)
        ranked = {int(choices.actions[row]): float(chances[row]) for row in np.argsort(-chances)}
        value = run(self._critic, choices.summaries) + _softmax(weighed) @ outlooks
        return PolicyOutput(ranked, value.item())

    @abstractmethod
    def _score(self, observations: Array, masks: Array) -> Scores: ...


def _softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max(initial=-np.inf))
    return odds / float(odds.sum())


def _layers(weights: Weights, names: list[str], sizes: list[int]) -> Layers:
    return [
        (
            weights.tensor(f"{name}.weight", outputs, inputs).T.copy(),
            weights.tensor(f"{name}.bias", outputs),
        )
        for name, inputs, outputs in zip(names, sizes, sizes[1:], strict=False)
    ]


def run(layers: Layers, values: Array) -> Array:
    for index, (matrix, bias) in enumerate(layers):
        values = (np.maximum(values, 0) if index else values) @ matrix + bias
    return values
