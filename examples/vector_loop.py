"""Random masked play in 1,024 games at once."""

import gymnasium as gym
import numpy as np

envs = gym.make_vec("solitaire_gym:Maria-v0", num_envs=1024, observation="board")
random = np.random.default_rng(0)
observations, info = envs.reset(seed=0)
scores = []
for _ in range(500):
    mask = info["action_mask"]
    # A game that has just ended ignores its action and starts anew, so an empty mask is harmless.
    actions = (mask * (1 + random.random(mask.shape, np.float32))).argmax(axis=1)
    observations, rewards, terminated, truncated, info = envs.step(actions)
    scores += info["score"][terminated | truncated].tolist()
print(f"{len(scores)} games ended, with {np.mean(scores):.1f} cards home on average")
