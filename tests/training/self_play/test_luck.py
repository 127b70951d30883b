"""Leaving the luck of the cards out of self-play's targets."""

import numpy as np
import pytest

from solitaire_gym.agents.planner import values
from solitaire_gym.agents.planner.values import BatchValue, NetworkValue
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import start_table
from solitaire_gym.training.self_play.games import SelfPlayer, Start
from solitaire_gym.training.self_play.targets import Settings
from tests.agents.planner.test_own_value import compiled_advance, shipped_as_a_function
from tests.agents.planner.test_search import network

pytestmark = pytest.mark.slow


def samples(value, games, luck_samples, sampled_deals=0):
    variant = find_variant("spider4")
    starts = [Start(start_table(variant, deal), np.uint64(deal)) for deal in range(games)]
    settings = Settings(15, 0.0, 1.0, sampled_deals, luck_samples)
    return [game.samples for game in SelfPlayer(value, 15).play(starts, settings)]


def test_targets_keep_their_mean_and_lose_much_of_their_noise():
    value = NetworkValue(network("spider4"))
    raw, calm = (np.concatenate(samples(value, 150, count)) for count in (0, 10))
    assert np.array_equal(raw["board"], calm["board"])
    # With no trace, the target on the way to a leaf is the value of that leaf.
    raw, calm = (each["target"][1::2] - each["target"][::2] for each in (raw, calm))
    assert calm.var() < 0.6 * raw.var()
    assert abs((raw - calm).mean()) < 3 * (raw - calm).std() / np.sqrt(len(raw))


def test_a_function_of_boards_gives_the_same_targets(monkeypatch):
    monkeypatch.setattr(values, "_FEWEST_IN_A_TURN", 1)
    monkeypatch.setattr(values, "_advance", compiled_advance)
    own = samples(BatchValue(shipped_as_a_function("spider4")), 2, 3, 1)
    assert all(map(np.array_equal, own, samples(NetworkValue(network("spider4")), 2, 3, 1)))
