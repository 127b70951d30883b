"""The agent that plays trained PPO weights, always taking its likeliest action."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.features.choices import MOVE_SIZE, best_action, describe_choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array

Layers = list[tuple[Array, Array]]


class Opinion(NamedTuple):
    probabilities: dict[int, float]
    """By action, the likeliest first."""
    value: float
    """The expected discounted reward from here on."""


def ppo_agent(weights: Weights) -> "MoveScorerAgent | TorchAgent":
    try:
        is_move_scorer = weights.config["policy"]["name"] == "move-scorer"
        return MoveScorerAgent(weights) if is_move_scorer else TorchAgent(weights)
    except (KeyError, TypeError) as error:
        raise InputError(f"{weights.source} is damaged: its config lacks {error}") from None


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
        actions, scores, _ = self._score(observation, mask)
        return best_action(actions, scores)

    def opinion(self, observation: Array, mask: Array) -> Opinion:
        actions, scores, summary = self._score(observation, mask)
        odds = np.exp(scores - scores.max(initial=-np.inf))
        ranked = {int(actions[row]): float(odds[row] / odds.sum()) for row in np.argsort(-odds)}
        return Opinion(ranked, _run(self._critic, summary).item())

    def _score(self, observation: Array, mask: Array) -> tuple[Array, Array, Array]:
        offered = describe_choices(self._variant, observation, mask)
        hidden = offered.moves @ self._move + _run(self._context, offered.summaries)
        return offered.actions, _run(self._scorer, np.maximum(hidden, 0))[:, 0], offered.summaries


class TorchAgent:
    """Plays the stock MLP policy, or a user's own."""

    def __init__(self, weights: Weights) -> None:
        from solitaire_gym.agents.ppo.networks import load_policy

        self.observation = weights.config["env"]["observation"]
        self._policy = load_policy(weights)
        self._policy.set_training_mode(False)

    def act(self, observation: Array, mask: Array) -> int:
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # On one position, more only wait for each other.
        try:
            with torch.inference_mode():
                actions, _, _ = self._policy(torch.tensor(observation[None]), True, mask[None])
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
