"""A policy learns to take the planner's actions, before PPO takes over."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.ppo.own_policy import NEVER
from solitaire_gym.agents.ppo.scoring import ScoringPolicy
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import PLAYING
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.ppo.teacher import GIVES_UP, Teacher
from solitaire_gym.training.protocol import Round, between

_GAMES = 256
"""Played side by side. A step of them all is one lesson, and one minibatch."""
_LESSONS_IN_A_ROUND = 4
_REMEMBERED_LESSONS = 160
"""After each new lesson, one of so many earlier ones is learned again."""
_MAX_GRAD_NORM = 0.5


class _Lesson(NamedTuple):
    observations: Any
    """In the form that the policy's `evaluate_actions` reads fastest."""
    actions: torch.Tensor
    masks: torch.Tensor
    is_taught: torch.Tensor


class Imitator:
    """Watches the shipped planner's search play, and trains the policy on its actions."""

    def __init__(
        self,
        config: Config,
        policy: MaskableActorCriticPolicy,
        seed: int,
        deals: Sequence[Deal] | None,
    ) -> None:
        self._settings, self._policy = config.imitation, policy
        self.optimizer = torch.optim.Adam(policy.parameters(), eps=1e-5, fused=True)
        self._random, variant = np.random.default_rng(seed), find_variant(config.variant)
        options = EnvOptions(variant, config.env.observation, deals=deals)
        self._games = Batch(options, _GAMES)
        self._games.seed(seed)
        self._frame = self._games.start(None)
        self._teacher = Teacher(
            shipped_weights("planner", variant),
            _GAMES,
            self._settings.nodes,
            self._settings.move_cost,
        )
        self._lessons = deque[_Lesson](maxlen=_REMEMBERED_LESSONS)

    def warm_up(self) -> None:
        self._watch_step()

    def learn(self, progress: float) -> Round:
        """The round reports no wins, since they are the planner's and not the policy's."""
        rate = between(self._settings.learning_rate, 0, progress)
        self.optimizer.param_groups[0]["lr"] = rate
        self._policy.set_training_mode(True)
        loss = 0.0
        for _ in range(_LESSONS_IN_A_ROUND):
            self._watch_step()
            loss += self._update(self._lessons[-1]) / _LESSONS_IN_A_ROUND
            self._update(self._lessons[self._random.integers(len(self._lessons))])
        measures = {"imitation_loss": loss, "learning_rate": rate}
        return Round(_GAMES * _LESSONS_IN_A_ROUND, [], measures)

    def _watch_step(self) -> None:
        observations, masks, _ = self._frame
        actions, taught = self._teacher.next_actions(self._games.episodes["table"].copy())
        self._lessons.append(self._lesson(observations, masks, taught))
        gave_up = actions == GIVES_UP
        # Once in a while a line meets the mask on repeats, and another move must do.
        strays = np.flatnonzero((actions < 0) | (masks[np.arange(_GAMES), actions] == 0))
        actions[strays] = (masks[strays] * self._random.random(masks[strays].shape)).argmax(1)
        self._frame = self._games.step(actions, autoreset=False)
        ended = np.flatnonzero(gave_up | (self._frame.outcomes["end"] != PLAYING))
        self._games.restart(ended, self._frame)
        self._teacher.forget(np.append(strays, ended))

    def _lesson(self, observations: np.ndarray, masks: np.ndarray, taught: np.ndarray) -> _Lesson:
        seen, *rest = (
            torch.as_tensor(array, device=self._policy.device)
            for array in (observations, taught.clip(0), masks.view(bool), taught >= 0)
        )
        if isinstance(self._policy, ScoringPolicy):
            return _Lesson([self._policy.describe(observations, masks)], *rest)
        return _Lesson(seen, *rest)

    def _update(self, lesson: _Lesson) -> float:
        _, log_probs, _ = self._policy.evaluate_actions(*lesson[:3])
        # An action that is masked, or that the policy leaves out as needless, teaches nothing.
        counts = lesson.is_taught & (log_probs > NEVER / 100)
        loss = -log_probs[counts].sum() / counts.sum().clamp(min=1)
        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._policy.parameters(), _MAX_GRAD_NORM)
        self.optimizer.step()
        return loss.item()
