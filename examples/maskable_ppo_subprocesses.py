"""Stock MaskablePPO with an env in each of two processes. Its argument is the number of steps."""

import sys

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    envs = make_vec_env("solitaire_gym:Spider1Suit-v0", n_envs=2, vec_env_cls=SubprocVecEnv)
    model = MaskablePPO("MlpPolicy", envs, n_steps=min(steps // 2, 1024)).learn(steps)
    envs.close()
    print(f"trained for {model.num_timesteps} steps")
