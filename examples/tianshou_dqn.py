"""Tianshou's DQN with masks. It needs `tianshou`, version 2."""

import sys

import gymnasium as gym
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from solitaire_gym import MaskInObservation

GAMES = 16
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000


def make_env() -> gym.Env:
    env = gym.make("Spider1Suit-v0", on_illegal="raise")
    return MaskInObservation(env, "tianshou")


env = make_env()
network = Net(
    state_shape=env.observation_space["obs"].shape,
    action_shape=int(env.action_space.n),
    hidden_sizes=[64, 64],
)
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
algorithm = DQN(
    policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.9, target_update_freq=200
)
envs = DummyVectorEnv([make_env] * GAMES)
collector = Collector(algorithm, envs, VectorReplayBuffer(50_000, GAMES), exploration_noise=True)
result = algorithm.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=steps,
        collection_step_num_env_steps=10 * GAMES,
        update_step_num_gradient_steps_per_sample=0.1,
        show_progress=False,
        verbose=False,
    )
)
print(f"trained for {collector.collect_step} steps, in {result.update_step} updates")
