"""PPO: sb3-contrib's MaskablePPO on the compiled batch."""

from collections import deque

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from solitaire_gym.agents.ppo.networks import load_tensors, policy_recipe, tensors_of
from solitaire_gym.agents.weights import Tensors
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.learners.imitation import Imitator
from solitaire_gym.training.learners.protocol import DivergedError, Round, between
from solitaire_gym.training.learners.rollouts import keep_choices
from solitaire_gym.training.learners.torch_support import load_moments, moments_of, torch_settings
from solitaire_gym.training.vec_env import SolitaireVecEnv

_LOGGED = ("entropy_loss", "value_loss", "approx_kl", "clip_fraction", "explained_variance")


def build_model(config: Config, seed: int | None) -> MaskablePPO:
    """The model for a config. A seed also seeds the global generators, which the model uses."""
    ppo = config.ppo
    policy, arguments = policy_recipe(config.model_dump())
    return MaskablePPO(
        policy,
        SolitaireVecEnv(config.variant, ppo.envs, deals=config.deals, **config.env.model_dump()),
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
        self._config = config
        with torch_settings(config):
            self._model = build_model(config, seed)
        keep_choices(self._model)
        self._model.set_logger(Logger(None, []))
        self._policy = self._model.policy
        self._imitator = Imitator(config, self._policy, seed) if config.imitation.share else None

    def network(self) -> Tensors:
        return tensors_of(self._policy)

    def load_network(self, tensors: Tensors) -> None:
        load_tensors(self._policy, tensors)

    def state(self) -> Tensors:
        imitation = moments_of(self._imitator.optimizer, "imitation") if self._imitator else {}
        return moments_of(self._policy.optimizer, "optimizer") | imitation

    def load_state(self, tensors: Tensors) -> None:
        load_moments(self._policy.optimizer, "optimizer", tensors)
        if self._policy.optimizer.state:
            self._imitator = None  # PPO has begun, and a longer run does not go back.
        elif self._imitator:
            load_moments(self._imitator.optimizer, "imitation", tensors)

    def warm_up(self) -> None:
        if self._imitator:
            self._imitator.warm_up()

    def learn(self, progress: float) -> Round:
        share = self._config.imitation.share
        try:
            with torch_settings(self._config):
                if self._imitator and progress < share:
                    return self._imitator.learn(progress / share)
                self._imitator = None  # Its memory is large.
                return self._reinforce(max(progress - share, 0) / (1 - share))
        except ValueError as error:
            # torch's distributions check their logits, and can meet a NaN in mid-round.
            if "to satisfy the constraint" in str(error):
                raise DivergedError from None
            raise

    def _reinforce(self, progress: float) -> Round:
        # The run owns the schedules: SB3's own would jump on resuming, and overshoot at the end.
        model, ppo = self._model, self._config.ppo
        rate = between(ppo.learning_rate, ppo.final_learning_rate, progress)
        model.lr_schedule = ConstantSchedule(rate)
        model.ent_coef = between(ppo.entropy, ppo.final_entropy, progress)
        model.ep_info_buffer, model.ep_success_buffer = deque(), deque()
        steps = ppo.envs * ppo.rollout_steps
        model.learn(steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        measures = {name: float(model.logger.name_to_value[f"train/{name}"]) for name in _LOGGED}
        measures |= {"learning_rate": rate, "entropy_weight": model.ent_coef}
        return Round(steps, list(model.ep_success_buffer), measures)
