"""One iteration of RLlib's PPO with masking. It needs `ray[rllib]`."""

import gymnasium as gym
import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune.registry import register_env

from solitaire_gym import MaskInObservation

ray.init(include_dashboard=False)
register_env(
    "spider",
    lambda _: MaskInObservation(gym.make("solitaire_gym:Spider1Suit-v0", on_illegal="raise")),
)
algorithm = (
    PPOConfig()
    .environment("spider", disable_env_checking=True)  # The check would try masked actions.
    .env_runners(num_env_runners=0)
    .training(train_batch_size_per_learner=256, num_epochs=1)
    .rl_module(rl_module_spec=RLModuleSpec(module_class=ActionMaskingTorchRLModule))
    .build_algo()
)
result = algorithm.train()
print(f"trained for {result['num_env_steps_sampled_lifetime']:.0f} steps")
algorithm.stop()
ray.shutdown()
