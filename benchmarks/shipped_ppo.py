"""A shipped policy's win rate on all test deals. It plays as `evaluate` does, but in batches."""

import torch
import typer

from solitaire_gym.agents.ppo.networks import load_tensors
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.data.deal_sets import read_deals
from solitaire_gym.evaluation.reports.tables import percent
from solitaire_gym.evaluation.statistics import rate
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.learners.ppo import PPOLearner


def main(names: list[str], deals: str = "test") -> None:
    torch.set_num_threads(1)
    for name in names:
        weights = Weights.find(f"shipped:{name}")
        learner, chosen = PPOLearner(load_config(name), 0), read_deals(weights.variant, deals)
        load_tensors(learner.network, weights)
        wins = rate(learner.count_wins(chosen), len(chosen))
        print(f"{name}: {percent(wins)} of {len(chosen):,}; {weights.figures}", flush=True)


if __name__ == "__main__":
    typer.run(main)
