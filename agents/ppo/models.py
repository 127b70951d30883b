"""A model of Stable-Baselines3 as an agent. Importing this loads neither that library nor torch."""

import sys
from typing import Any

import numpy as np

from solitaire_gym.agents.features.choices import ROUNDING
from solitaire_gym.agents.origins import Origin
from solitaire_gym.agents.protocol import refuse_batch
from solitaire_gym.common.errors import InputError, quote, truth
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.observations.board import BOARD_SIZE
from solitaire_gym.envs.observations.flat import FLAT_SIZE
from solitaire_gym.envs.observations.reading import boards_of, flats_of

_OBSERVATIONS = {(BOARD_SIZE,): "board", (FLAT_SIZE,): "flat"}


def is_model(thing: object) -> bool:
    """If the library is not loaded, nothing can be one of its models."""
    module = sys.modules.get("stable_baselines3.common.base_class")
    return module is not None and isinstance(thing, module.BaseAlgorithm)


class PolicyAgent:
    """Plays a policy of Stable-Baselines3. It takes either observation, if it knows its variant."""

    origin: Origin

    def __init__(
        self, policy: Any, variant: Variant | None, scaler: Any = None, sampled: bool = False
    ) -> None:
        from solitaire_gym.agents.ppo.own_policy import BoardPolicy

        self._policy, self._variant, self._scaler = policy, variant, scaler
        # Only where moves share their weights do those onto like piles tie.
        self._rounding = ROUNDING if isinstance(policy, BoardPolicy) else 0.0
        self._sampled, kind = truth("sampled", sampled), type(policy).__name__
        if (shape := policy.observation_space.shape) not in _OBSERVATIONS:
            raise InputError(f'this {kind} reads neither the "flat" nor the "board" observation')
        self.observation = _OBSERVATIONS[shape]
        self._has_values = hasattr(policy, "q_net")
        is_recurrent = hasattr(policy, "lstm_actor")
        if is_recurrent or not (self._has_values or hasattr(policy, "get_distribution")):
            raise InputError(f"a {kind} cannot be played as it is: write an agent around it")
        if self._sampled and self._has_values:
            raise InputError(f"a {kind} has no probabilities to sample by")
        self.reset(0)

    def reset(self, seed: int) -> None:
        """Start the draws afresh.

        Args:
            seed: The same seed and positions give the same actions.
        """
        self._random = np.random.default_rng(seed)

    def act(self, observation: Array, mask: Array) -> int:
        """Choose an action.

        Args:
            observation: What the env shows of one position.
            mask: For each action, 1 if it is allowed and 0 if not.

        Returns:
            An allowed action.
        """
        refuse_batch(observation, mask)
        return int(self.act_batch(np.atleast_2d(observation), np.atleast_2d(mask))[0])

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """Choose an action in each position.

        Args:
            observations: A row for each position.
            masks: A row for each position.

        Returns:
            An allowed action for each.

        Raises:
            InputError: The model was made for another game or observation, or the game is over.
        """
        if np.shape(masks)[1] != (count := self._policy.action_space.n):
            raise InputError(f"the model has {count} actions, and this game has {len(masks[0])}")
        if not np.any(masks, axis=1).all():
            raise InputError("the mask allows no action: the game is over")
        scores = self._scores(self._in_own_form(observations), np.asarray(masks, bool))
        if self._sampled:
            scores = scores + self._random.gumbel(size=scores.shape)
        scores = np.where(masks, scores, -np.inf)
        scores[scores >= scores.max(axis=1, keepdims=True) - self._rounding] = np.inf
        actions: Array = scores.argmax(axis=1)
        return actions

    def _in_own_form(self, observations: Array) -> Array:
        if np.shape(observations)[1:] == self._policy.observation_space.shape:
            return np.asarray(observations)
        boards = boards_of(observations)
        if self.observation == "board":
            return boards
        if self._variant is None:
            raise InputError('this model needs an env with observation="flat", not "board"')
        return flats_of(self._variant, boards)

    def _scores(self, observations: Array, masks: Array) -> Array:
        """Log-probabilities, or a DQN's values."""
        import torch
        from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

        policy = self._policy
        policy.set_training_mode(False)
        scaled = self._scaler.normalize_obs(observations) if self._scaler else observations
        seen, _ = policy.obs_to_tensor(scaled)
        given = [masks] if isinstance(policy, MaskableActorCriticPolicy) else []
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # On so little work, more only wait for each other.
        try:
            with torch.no_grad():
                if self._has_values:
                    return np.asarray(policy.q_net(seen).cpu())
                return np.asarray(policy.get_distribution(seen, *given).distribution.logits.cpu())
        finally:
            torch.set_num_threads(threads)


class ModelAgent(PolicyAgent):
    """Plays a model of Stable-Baselines3 or sb3-contrib, choosing among the allowed actions.

    `evaluate` does this by itself for a model, with greedy actions. A model that was trained with
    no masks gets them here. If its env is under `VecNormalize`, its observations are scaled alike.

    Args:
        model: A `MaskablePPO`, `PPO`, `A2C` or `DQN` for the `"flat"` or `"board"` observation.
        sampled: Whether to draw each action by its probability, rather than take the likeliest.

    Raises:
        InputError: This is no such model, or it has no probabilities to sample by.
    """

    def __init__(self, model: Any, sampled: bool = False) -> None:
        if not is_model(model):
            raise InputError(f"{quote(model)} is not a model of Stable-Baselines3")
        super().__init__(model.policy, None, model.get_vec_normalize_env(), sampled)
        self.origin = Origin.of_model(model)
