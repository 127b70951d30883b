"""A policy learns to take the planner's actions, before PPO takes over."""

from collections.abc import Sequence

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.version1.agent import PlannerAgent
from solitaire_gym.envs.data.deal_sets import Deal
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import PLAYING
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.learners.memory import ReplayMemory
from solitaire_gym.training.learners.protocol import Round, between

_ROUND_STEPS = 1024
_BATCH_SIZE = 512
_UPDATES = 6
"""For each round, so that a step is learned from three times on average."""
_MEMORY_BYTES = 200 * 2**20
_NOT_OFFERED = -1e8
"""A log-probability below this is of a move that the policy leaves out as needless."""


class Imitator:
    """Watches the shipped planner play, and trains the policy on its actions."""

    def __init__(
        self,
        config: Config,
        policy: MaskableActorCriticPolicy,
        seed: int,
        deals: Sequence[Deal] | None,
    ) -> None:
        self._settings, self._policy = config.imitation, policy
        self.optimizer = torch.optim.Adam(policy.parameters(), fused=True)
        self._random = np.random.default_rng(seed)
        # One game twice over, since the policy may read another observation than the planner.
        self._teacher, self._student = (
            Batch(
                EnvOptions(
                    find_variant(config.variant),
                    observation=observation,
                    deals=deals,
                    mask_repeats=True,
                ),
                1,
            )
            for observation in (PlannerAgent.observation, config.env.observation)
        )
        self._teacher.seed(seed)
        self._student.seed(seed)
        options = self._student.options
        self._planner = PlannerAgent(
            shipped_weights("planner-v1", options.variant), config.imitation.nodes
        )
        self._start_game()
        space = options.observation_space()
        self._sample = np.dtype(
            [
                ("observation", space.dtype, space.shape),
                ("mask", bool, self._student.action_count),
                ("action", np.int64),
            ],
            align=True,
        )
        self._memory = ReplayMemory(_MEMORY_BYTES // self._sample.itemsize, self._sample)

    def warm_up(self) -> None:
        self._watch_step()

    def learn(self, progress: float) -> Round:
        """The round reports no wins, since they are the planner's and not the policy's."""
        for _ in range(_ROUND_STEPS):
            self._watch_step()
        rate = between(self._settings.learning_rate, 0, progress)
        self.optimizer.param_groups[0]["lr"] = rate
        self._policy.set_training_mode(True)
        loss = sum(self._update() for _ in range(_UPDATES)) / _UPDATES
        return Round(_ROUND_STEPS, [], {"imitation_loss": loss, "learning_rate": rate})

    def _start_game(self) -> None:
        self._frames = [batch.start(None) for batch in (self._teacher, self._student)]
        self._planner.reset(0)

    def _watch_step(self) -> None:
        board, view = self._frames
        action = self._planner.act(board.observations[0], board.masks[0])
        self._memory.add(np.array([(view.observations[0], view.masks[0], action)], self._sample))
        self._frames = [
            batch.step([action], autoreset=False) for batch in (self._teacher, self._student)
        ]
        # Once the search has given up, the moves are not worth copying.
        if self._planner.is_hopeless or self._frames[0].outcomes["end"][0] != PLAYING:
            self._start_game()

    def _update(self) -> float:
        samples = self._memory.sample(_BATCH_SIZE, self._random)
        observations, actions, masks = (
            torch.tensor(np.ascontiguousarray(samples[field]), device=self._policy.device)
            for field in ("observation", "action", "mask")
        )
        _, log_probs, _ = self._policy.evaluate_actions(observations, actions, masks)
        loss = -log_probs[log_probs > _NOT_OFFERED].mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()
