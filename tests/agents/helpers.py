import json

import gymnasium as gym

from solitaire_gym import evaluate
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals


def board_env(variant):
    return gym.make(find_variant(variant).env_id, observation="board", mask_repeats=True)


def winnable_deal(variant):
    return read_deals(find_variant(variant), "winnable")[0]


def records_of(folder, variant, agent, deals, **settings):
    """The record of each game that `evaluate` plays."""
    path = folder / "games.jsonl"
    path.unlink(missing_ok=True)
    evaluate(variant, agent, deals, records=path, **settings)
    return [json.loads(line) for line in path.read_text().splitlines()]
