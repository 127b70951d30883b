"""PPO: sb3-contrib's MaskablePPO on the compiled batch."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from solitaire_gym.agents.ppo.networks import load_tensors, policy_recipe, taking_kwargs, tensors_of
from solitaire_gym.agents.ppo.sb3_private import learn_one_rollout
from solitaire_gym.agents.ppo.scoring import ScoringPolicy
from solitaire_gym.agents.weights import Tensors
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import Deal, read_deals
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.ppo.guided_env import GuidedVecEnv
from solitaire_gym.training.ppo.imitation import Imitator
from solitaire_gym.training.ppo.quick_choice import quicken
from solitaire_gym.training.ppo.rollouts import keep_inputs
from solitaire_gym.training.ppo.vec_env import SolitaireVecEnv
from solitaire_gym.training.protocol import Round, between
from solitaire_gym.training.torch_support import TorchContext, load_moments, moments_of


def build_model(
    config: Config,
    seed: int | None,
    deals: Sequence[Deal] | None = None,
    env: type[SolitaireVecEnv] = SolitaireVecEnv,
) -> MaskablePPO:
    """The model for a config. A seed also seeds the global generators, which the model uses."""
    ppo = config.ppo
    policy, arguments = policy_recipe(config.model_dump())
    return MaskablePPO(
        policy,
        env(config.variant, ppo.envs, deals=deals, **config.env.model_dump()),
        learning_rate=ppo.learning_rate,
        n_steps=ppo.rollout_steps,
        batch_size=ppo.batch_size,
        n_epochs=ppo.epochs,
        gamma=ppo.gamma,
        gae_lambda=ppo.gae_lambda,
        clip_range=ppo.clip_range,
        ent_coef=ppo.entropy,
        vf_coef=ppo.value_weight,
        max_grad_norm=ppo.max_grad_norm,
        policy_kwargs=arguments,
        seed=seed,
        device=config.device,
    )


class PPOLearner:
    """PPO, after a first part that imitates the planner if the config asks for one."""

    planner_nodes = None

    def __init__(self, config: Config, seed: int) -> None:
        if config.device == "auto" and issubclass(
            policy_recipe(config.model_dump())[0], ScoringPolicy
        ):
            config = config.model_copy(update={"device": "cpu"})  # Where their features are made.
        self._config, self._torch, self._steps = config, TorchContext(config), 0
        variant = find_variant(config.variant)
        deals = None if config.deals is None else read_deals(variant, config.deals)
        env = GuidedVecEnv if config.ppo.is_guided else SolitaireVecEnv
        with self._torch(), taking_kwargs(config.model_dump()):
            self._model = build_model(config, seed, deals, env)
        if isinstance(self._model.env, GuidedVecEnv):
            self._model.env.serve(self._model.policy, config, seed)
        keep_inputs(self._model)
        quicken(self._model.policy)
        self._model.set_logger(Logger(None, []))
        self._policy = self._model.policy
        self._imitator = (
            Imitator(config, self._policy, seed, deals) if config.imitation.share else None
        )

    def network(self) -> Tensors:
        return tensors_of(self._policy)

    def load_network(self, tensors: Tensors) -> None:
        load_tensors(self._policy, tensors)

    def state(self) -> Tensors:
        imitation = moments_of(self._imitator.optimizer, "imitation") if self._imitator else {}
        steps = {"steps": np.array([self._steps])} if self._config.curriculum else {}
        return moments_of(self._policy.optimizer, "optimizer") | imitation | steps

    def load_state(self, tensors: Tensors) -> None:
        load_moments(self._policy.optimizer, "optimizer", tensors)
        if self._config.curriculum:
            self._steps = tensors["steps"].item()
        if self._policy.optimizer.state:
            self._imitator = None  # PPO has begun, and a longer run does not go back.
        elif self._imitator:
            load_moments(self._imitator.optimizer, "imitation", tensors)

    def warm_up(self) -> None:
        if self._imitator:
            self._imitator.warm_up()

    def learn(self, progress: float) -> Round:
        share = self._config.imitation.share
        with self._torch():
            if self._imitator and progress < share:
                return self._imitator.learn(progress / share)
            self._imitator = None  # Its memory is large.
            return self._reinforce(max(progress - share, 0) / (1 - share))

    def _reinforce(self, progress: float) -> Round:
        # The run owns the schedules: SB3's own would jump on resuming, and overshoot at the end.
        ppo = self._config.ppo
        rate = between(ppo.learning_rate, ppo.final_learning_rate, progress)
        entropy = between(ppo.entropy, ppo.final_entropy, progress)
        if begun := [stage for stage in self._config.curriculum if stage.step <= self._steps]:
            cast(SolitaireVecEnv, self._model.env).set_variants(begun[-1].variants)
        self._steps += ppo.envs * ppo.rollout_steps
        wins, measures = learn_one_rollout(self._model, rate, entropy)
        measures |= {"learning_rate": rate, "entropy_weight": entropy}
        return Round(ppo.envs * ppo.rollout_steps, wins, measures)
