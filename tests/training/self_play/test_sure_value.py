"""Stopping self-play's games once they are as good as won."""

import numpy as np
import pytest

from solitaire_gym.agents.planner.values import NetworkValue
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import start_table
from solitaire_gym.training.self_play.games import SelfPlayer, Start
from solitaire_gym.training.self_play.targets import Settings
from tests.agents.planner.test_search import network

pytestmark = pytest.mark.slow


def games(sure_value):
    variant = find_variant("spider2")
    starts = [Start(start_table(variant, deal), np.uint64(deal)) for deal in range(32)]
    player = SelfPlayer(NetworkValue(network("spider2")), 15)
    return player.play(starts, Settings(15, 0.0, 1.0, 0, sure_value=sure_value))


def test_a_game_stops_at_its_first_sure_leaf_and_ends_with_that_value():
    stopped = 0
    for short, whole in zip(games(0.9), games(1.0), strict=True):
        # With no trace, the target on the way to a leaf is the value of that leaf.
        values, size = short.samples["target"][::2], len(short.samples)
        assert np.array_equal(short.samples[:-1], whole.samples[: size - 1])
        if size < len(whole.samples):
            assert values[:-1].max(initial=0) <= 0.9 < values[-1] == short.samples["target"][-1]
            assert short.steps < whole.steps
            stopped += 1
    assert stopped > 12


def test_only_games_that_were_never_allowed_to_stop_count_as_won_or_lost():
    short, whole = games(0.9), games(1.0)
    assert [game.won for game in short] == [
        game.won if deal % 8 == 0 else None for deal, game in enumerate(whole)
    ]
    assert all(np.array_equal(short[deal].samples, whole[deal].samples) for deal in (0, 8, 16))
