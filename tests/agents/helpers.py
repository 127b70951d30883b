import json
from contextlib import suppress
from functools import cache

import gymnasium as gym

from solitaire_gym import Game, InputError, evaluate, solve
from solitaire_gym.agents.solver.limits import proof_nodes
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.evaluation.winnable import CANDIDATES


def board_env(variant):
    return gym.make(find_variant(variant).env_id, observation="board", mask_repeats=True)


@cache
def winnable_deal(variant):
    """The first deal of the `winnable` list, also for a variant whose list is not yet made."""
    with suppress(InputError):
        return read_deals(find_variant(variant), "winnable")[0]
    nodes = proof_nodes(find_variant(variant))
    return next(n for n in CANDIDATES if solve(Game.deal(variant, n), max_nodes=nodes).moves)


def records_of(folder, variant, agent, deals, **settings):
    """The record of each game that `evaluate` plays."""
    path = folder / "games.jsonl"
    path.unlink(missing_ok=True)
    evaluate(variant, agent, deals, records=path, **settings)
    return [json.loads(line) for line in path.read_text().splitlines()]
