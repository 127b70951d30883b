"""Masked PPO in one file, on a network that reads cards. It learns two-suit Spider in minutes.

Its arguments are the number of steps, and the deals on which the result is evaluated.
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import solitaire_gym

SEED, GAMES, ROLLOUT, MINIBATCH = 0, 512, 16, 512
LEARNING_RATE, GAMMA, LAMBDA, CLIP = 8e-3, 0.98, 0.9, 0.2
VALUE_WEIGHT, ENTROPY_WEIGHT, MAX_NORM = 0.5, 0.01, 0.5
COLUMNS, DEPTH, HIDDEN, LEVELS, KINDS, CARD, PILE = 10, 16, 64, 5, 10 * 9, 12, 32
NO_CARD = 8 * 9


def offered(wanted: torch.Tensor, shown: torch.Tensor) -> torch.Tensor:
    """2 where a column shows the wanted card, 1 where it shows only its rank, and otherwise 0."""
    codes = torch.zeros(len(shown), HIDDEN + 2, dtype=torch.long).scatter_(1, shown, 1)
    ranks = torch.zeros(len(shown), 16, dtype=torch.long).scatter_(1, shown & 15, 1)
    wanted = wanted.clamp(min=0).flatten(1)
    return (codes.gather(1, wanted) + ranks.gather(1, wanted & 15)).view(len(shown), COLUMNS, -1)


def read(boards: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """A token for each card from the top down, and the cards that each action would move."""
    piles = torch.from_numpy(solitaire_gym.cards_by_pile(boards, DEPTH + 1)[:, :COLUMNS]).long()
    cards, under = piles[..., :-1], piles[..., 1:]
    is_head = under != cards + 1
    levels = (is_head.cumsum(2) - is_head.long()).clamp(max=LEVELS - 1)  # The runs on top of it.
    tops, heads = cards[..., 0], (cards * (levels == 0)).amax(2)
    gaps = ((under & 15) - (cards & 15)).clamp(-1, 3) + 1
    relations = torch.where(under & 15 == 0, 6 + (under == HIDDEN), gaps.where(is_head, 5))
    kinds = 9 * relations + 3 * offered(cards + 1, tops) + offered(cards - 1, heads)
    kinds = torch.where(cards & 15 == 0, 9 * (8 + (cards == HIDDEN)), kinds)
    moved = np.stack(solitaire_gym.moved_cards("spider2", boards), -1)
    return (LEVELS * (cards & 15) + levels) * KINDS + kinds, torch.from_numpy(moved)


def rows(table: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    """The vectors at these places, counted across the table. It is faster than indexing."""
    return table.flatten(0, -2).index_select(0, index.flatten()).view(*index.shape, table.shape[-1])


class Agent(nn.Module):
    """All columns share their weights, and a move is scored by what it points at."""

    observation = "board"

    def __init__(self) -> None:
        super().__init__()
        self.ranks = nn.Parameter(0.3 * torch.randn(14, 1, 1, CARD))
        self.levels = nn.Parameter(0.3 * torch.randn(LEVELS, 1, CARD))
        self.kinds = nn.Parameter(0.5 * torch.randn(KINDS, CARD))
        self.pile = nn.Sequential(nn.Linear(2 * CARD, PILE), nn.ReLU())
        self.position = nn.Sequential(nn.Linear(2 * PILE, PILE), nn.ReLU())
        self.critic = nn.Linear(PILE, 1)
        self.scorer = nn.Sequential(nn.Linear(3 * CARD + 3 * PILE, 48), nn.ReLU(), nn.Linear(48, 1))
        self.dealing = nn.Linear(PILE, 1)

    def forward(
        self, tokens: torch.Tensor, moved: torch.Tensor, masks: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability of every action, and the value."""
        table = (self.ranks + self.levels + self.kinds).relu()
        cards = rows(table * (torch.arange(KINDS) != NO_CARD)[:, None], tokens)
        piles = self.pile(torch.cat([0.4 * cards.sum(2), cards[:, :, 0]], 2))
        positions = self.position(torch.cat([piles.mean(1), piles.max(1).values], 1))
        games, actions = masks[:, :-1].nonzero().unbind(1)  # The last action deals.
        source, target, count = moved[games, actions].long().unbind(1)
        source, target = COLUMNS * games + source, COLUMNS * games + target
        bared = DEPTH * source + count
        pointed = [
            rows(cards, torch.stack([bared - 1, bared, DEPTH * target], 1)).flatten(1),
            rows(piles, torch.stack([source, target], 1)).flatten(1),
            rows(positions, games),
        ]
        scores = torch.full(masks.shape, -1e9)
        scores[games, actions] = self.scorer(torch.cat(pointed, 1))[:, 0]
        scores[:, -1] = self.dealing(positions)[:, 0].where(masks[:, -1] > 0, -1e9)
        return scores.log_softmax(1), self.critic(positions)[:, 0]

    @torch.no_grad()
    def act_batch(self, boards: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """The likeliest actions. This method is all that `evaluate` needs."""
        return self(*read(boards), torch.from_numpy(masks))[0].argmax(1).numpy()


def train(steps: int) -> Agent:
    torch.manual_seed(SEED)
    options = {"observation": "board", "patience": 25, "autoreset_mode": "SameStep"}
    envs, agent = gym.make_vec("Spider2Suit-v0", GAMES, **options), Agent()
    optimizer = torch.optim.Adam(agent.parameters(), eps=1e-5)
    observation, info = envs.reset(seed=SEED)
    updates, wins = max(steps // (GAMES * ROLLOUT), 1), []
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)

        # Play.
        played = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen = *read(observation), torch.from_numpy(info["action_mask"])
                log_probabilities, value = agent(*seen)
                totals = log_probabilities.exp().cumsum(1)
                action = torch.searchsorted(totals, (1 - torch.rand(GAMES, 1)) * totals[:, -1:])
                observation, reward, terminated, truncated, info = envs.step(action[:, 0].numpy())
                if truncated.any():  # The step limit is no loss, so pay what was still to come.
                    last = read(np.stack(info["final_obs"][truncated]))
                    reward[truncated] += GAMMA * agent(*last, seen[2][truncated] * 0)[1].numpy()
                if (ended := terminated | truncated).any():
                    wins += info["final_info"]["is_success"][ended].tolist()
                chosen = log_probabilities.gather(1, action)[:, 0]
                outcome = torch.tensor(reward, dtype=torch.float32), torch.tensor(~ended)
                played.append((*seen, action, chosen, value, *outcome))
            *rollout, values, rewards, goes_on = map(torch.stack, zip(*played, strict=True))

            # Generalised advantage estimation.
            advantages, running = torch.zeros_like(rewards), 0.0
            _, following = agent(*read(observation), torch.from_numpy(info["action_mask"]))
            for step in reversed(range(ROLLOUT)):
                surprise = rewards[step] + GAMMA * goes_on[step] * following - values[step]
                advantages[step] = running = surprise + GAMMA * LAMBDA * goes_on[step] * running
                following = values[step]
            batch = [each.flatten(0, 1) for each in (*rollout, advantages, advantages + values)]

        # Learn.
        for picks in torch.randperm(GAMES * ROLLOUT).split(MINIBATCH):
            *seen, action, chosen, advantage, target = (each[picks] for each in batch)
            log_probabilities, value = agent(*seen)
            ratio = (log_probabilities.gather(1, action)[:, 0] - chosen).exp()
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(log_probabilities.softmax(1) * log_probabilities).sum(1)
            optimizer.zero_grad()
            (
                VALUE_WEIGHT * (value - target) ** 2 - gain - ENTROPY_WEIGHT * entropy
            ).mean().backward()
            nn.utils.clip_grad_norm_(agent.parameters(), MAX_NORM)
            optimizer.step()
        if update % 25 == 24 and wins:
            done = (update + 1) * GAMES * ROLLOUT
            print(f"{done:,} steps: {np.mean(wins):.1%} of {len(wins)} training games won")
            wins = []
    return agent


if __name__ == "__main__":
    torch.set_num_threads(1)
    agent = train(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000)
    deals = sys.argv[2] if len(sys.argv) > 2 else "validation:200"
    wins = solitaire_gym.evaluate("spider2", {"PPO": agent}, deals)["agents"]["PPO"]["wins"]
    print(f"PPO: {wins['count']} of {wins['of']} won ({wins['low']:.1%} to {wins['high']:.1%})")
