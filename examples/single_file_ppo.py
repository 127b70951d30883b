"""Masked PPO on the batched env, in one file. It learns one-suit Spider in about three minutes.

Its arguments are the number of steps, and the deals on which the result is evaluated.
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import solitaire_gym

SEED, GAMES, ROLLOUT, EPOCHS, MINIBATCH = 0, 256, 32, 2, 1024
LEARNING_RATE, GAMMA, LAMBDA, CLIP = 2e-3, 0.98, 0.9, 0.2
VALUE_WEIGHT, ENTROPY_WEIGHT, MAX_NORM = 0.5, 0.005, 0.5


def network(inputs: int, outputs: int, last_gain: float) -> nn.Module:
    layers = [nn.Linear(inputs, 96), nn.Linear(96, 96), nn.Linear(96, outputs)]
    for layer, gain in zip(layers, (2**0.5, 2**0.5, last_gain), strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])


class Agent(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.actor, self.critic = network(inputs, actions, 0.01), network(inputs, 1, 1.0)

    def log_probabilities(self, observations: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        return self.actor(observations).masked_fill(masks == 0, -1e9).log_softmax(-1)

    def value(self, observations: torch.Tensor) -> torch.Tensor:
        return self.critic(observations).squeeze(-1)

    @torch.no_grad()
    def act(self, observation: np.ndarray, mask: np.ndarray) -> int:
        """The likeliest action. This method is all that `evaluate` needs."""
        return int(self.log_probabilities(torch.tensor(observation), torch.tensor(mask)).argmax())


def train(steps: int) -> Agent:
    torch.manual_seed(SEED)
    envs = gym.make_vec("Spider1Suit-v0", GAMES, mask_repeats=True, autoreset_mode="SameStep")
    agent = Agent(envs.single_observation_space.shape[0], int(envs.single_action_space.n))
    optimizer = torch.optim.Adam(agent.parameters(), eps=1e-5)
    observation, info = envs.reset(seed=SEED)
    updates, wins = max(steps // (GAMES * ROLLOUT), 1), []
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)

        # Play.
        rows = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen, mask = torch.from_numpy(observation), torch.from_numpy(info["action_mask"])
                log_probabilities = agent.log_probabilities(seen, mask)
                drawn = torch.rand(GAMES, 1) * (totals := log_probabilities.exp().cumsum(1))[:, -1:]
                action = (totals <= drawn).sum(1, keepdim=True).clamp(max=mask.shape[1] - 1)
                observation, reward, terminated, truncated, info = envs.step(action[:, 0].numpy())
                if truncated.any():  # The step limit is no loss, so pay what was still to come.
                    last = torch.from_numpy(np.stack(info["final_obs"][truncated]))
                    reward[truncated] += GAMMA * agent.value(last).numpy()
                if (ended := terminated | truncated).any():
                    wins += info["final_info"]["is_success"][ended].tolist()
                chosen = log_probabilities.gather(1, action)[:, 0]
                outcome = torch.tensor(reward, dtype=torch.float32), torch.tensor(~ended)
                rows.append((seen, mask, action, chosen, agent.value(seen), *outcome))
            *rollout, values, rewards, goes_on = map(torch.stack, zip(*rows, strict=True))

            # Generalised advantage estimation.
            advantages, running = torch.zeros_like(rewards), 0.0
            following = agent.value(torch.from_numpy(observation))
            for step in reversed(range(ROLLOUT)):
                surprise = rewards[step] + GAMMA * goes_on[step] * following - values[step]
                advantages[step] = running = surprise + GAMMA * LAMBDA * goes_on[step] * running
                following = values[step]
            batch = [each.flatten(0, 1) for each in (*rollout, advantages, advantages + values)]

        # Learn.
        for _ in range(EPOCHS):
            for picks in torch.randperm(GAMES * ROLLOUT).split(MINIBATCH):
                seen, mask, action, chosen, advantage, target = (each[picks] for each in batch)
                log_probabilities = agent.log_probabilities(seen, mask)
                ratio = (log_probabilities.gather(1, action)[:, 0] - chosen).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                entropy = -(log_probabilities.exp() * log_probabilities).sum(1)
                error = (agent.value(seen) - target) ** 2
                optimizer.zero_grad()
                (VALUE_WEIGHT * error - gain - ENTROPY_WEIGHT * entropy).mean().backward()
                nn.utils.clip_grad_norm_(agent.parameters(), MAX_NORM)
                optimizer.step()
        if update % 25 == 24 and wins:
            done = (update + 1) * GAMES * ROLLOUT
            print(f"{done:,} steps: {np.mean(wins):.1%} of {len(wins)} training games won")
            wins = []
    return agent


if __name__ == "__main__":
    torch.set_num_threads(1)
    agent = train(int(sys.argv[1]) if len(sys.argv) > 1 else 3_000_000)
    deals = sys.argv[2] if len(sys.argv) > 2 else "validation:200"
    wins = solitaire_gym.evaluate("spider1", {"PPO": agent}, deals)["agents"]["PPO"]["wins"]
    print(f"PPO: {wins['count']} of {wins['of']} won ({wins['low']:.1%} to {wins['high']:.1%})")
