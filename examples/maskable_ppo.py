"""Stock MaskablePPO on one env, with no wrapper. Its argument is the number of steps."""

import sys

import gymnasium as gym
from sb3_contrib import MaskablePPO

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
env = gym.make("solitaire_gym:Spider1Suit-v0")
model = MaskablePPO("MlpPolicy", env, n_steps=min(steps, 2048)).learn(steps)

observation, info = env.reset(options={"deal": 7})
terminated = truncated = False
while not (terminated or truncated):
    action, _ = model.predict(observation, action_masks=info["action_mask"])
    observation, reward, terminated, truncated, info = env.step(action)
print(f"{info['end']}, score {info['score']}")
