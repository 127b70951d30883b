"""A rollout buffer that keeps the move scorer's input, which is costly to work out again."""

from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO

from solitaire_gym.agents.features.choices import MOVE_SIZE, Choices
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.ppo.policy import MoveScorerPolicy
from solitaire_gym.agents.ppo.sb3_private import BufferWithOwnObservations
from solitaire_gym.envs.engine.table import Array

MAX_STEPS = 2**15
"""A step takes some 10 KB here, so longer rollouts are left to the stock buffer."""


def keep_choices(model: MaskablePPO) -> None:
    """Give a model this buffer, if it suits. The model learns exactly what it would have."""
    if type(model.policy) is MoveScorerPolicy and model.n_envs * model.n_steps <= MAX_STEPS:
        model.rollout_buffer = _ChoicesBuffer(model, model.policy)


class _ChoicesBuffer(BufferWithOwnObservations):
    """Its minibatches hold `Choices` in place of observations."""

    def __init__(self, model: MaskablePPO, policy: MoveScorerPolicy) -> None:
        super().__init__(
            model.n_steps,
            model.observation_space,
            model.action_space,
            model.device,
            gae_lambda=model.gae_lambda,
            gamma=model.gamma,
            n_envs=model.n_envs,
        )
        self._policy = policy
        # By game and then by step, which is how Stable-Baselines3 numbers its samples.
        self._summaries = np.empty((self.n_envs, self.buffer_size, SUMMARY_SIZE), np.float32)
        self._first_rows, self._counts = np.empty((2, self.n_envs, self.buffer_size), np.int64)
        self._moves, self._offered = np.empty((0, MOVE_SIZE), np.float32), np.empty(0, np.int64)
        self._end = 0

    def add(self, *args: Any, **kwargs: Any) -> None:
        choices, start = self._policy.last_choices, self._end if self.pos else 0
        self._end = start + len(choices.moves)
        if self._end > len(self._moves):
            self._moves = np.resize(self._moves, (2 * self._end, MOVE_SIZE))
            self._offered = np.resize(self._offered, 2 * self._end)
        self._moves[start : self._end] = choices.moves
        self._offered[start : self._end] = choices.actions
        counts = np.bincount(choices.positions, minlength=self.n_envs)
        self._summaries[:, self.pos], self._counts[:, self.pos] = choices.summaries, counts
        self._first_rows[:, self.pos] = start + counts.cumsum() - counts
        super().add(*args, **kwargs)

    def observations_of(self, samples: Array) -> Choices:
        counts = self._counts.take(samples)
        positions = np.arange(len(samples)).repeat(counts)
        shifts = self._first_rows.take(samples) - (counts.cumsum() - counts)
        rows = np.arange(len(positions)) + shifts[positions]
        summaries = self._summaries.reshape(-1, SUMMARY_SIZE)[samples]
        return Choices(summaries, self._moves.take(rows, 0), positions, self._offered[rows])
