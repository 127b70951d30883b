"""Self-play's games that begin in the middle of earlier ones."""

import numpy as np
import pytest

from solitaire_gym.agents.planner.values import NetworkValue
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import start_table
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.games import SelfPlayer, Start
from solitaire_gym.training.self_play.learner import SelfPlayLearner
from solitaire_gym.training.self_play.restarts import Restarts
from solitaire_gym.training.self_play.targets import Settings
from tests.agents.planner.test_search import network

pytestmark = pytest.mark.slow


def play(name, starts):
    return SelfPlayer(NetworkValue(network(name)), 15).play(starts, Settings(15, 0.0, 1.0, 0))


def first_game(name):
    return play(name, [Start(start_table(find_variant(name), 0), np.uint64(0))])[0]


def drawn(name, games, count):
    return Restarts(find_variant(name), games).draw(count, np.random.default_rng(0))


def board_of(start):
    write_board(start.tables[0], False, board := np.zeros(BOARD_SIZE, np.int8))
    return board.tobytes()


@pytest.mark.parametrize("name", ["spider2", "maria"])
def test_restarts_look_like_the_doubtful_positions_and_hide_other_cards(name):
    game = first_game(name)
    game.samples["target"] = 1.0
    game.samples["target"][[4, 5, 8]] = 0.5, 0.5, 0.9  # The fifth is a leaf.
    starts = drawn(name, [game], 100)
    counts = [
        sum(board_of(s) == game.samples["board"][i].tobytes() for s in starts) for i in (4, 8)
    ]
    assert sum(counts) == 100 and counts[0] > 75 and counts[1] > 0
    assert len({start.tables["cards"].tobytes() for start in starts}) == 100


def test_a_restart_has_no_result_and_is_not_restarted():
    games = play("spider2", drawn("spider2", [first_game("spider2")], 3))
    assert [game.won for game in games] == [None] * 3
    assert drawn("spider2", games, 3) == []


def test_a_round_keeps_its_size_and_its_win_rate_counts_only_new_deals():
    section = {"nodes": 5, "final_nodes": 5, "games": 40, "restarts": 0.5}
    config = {"variant": "spider4", "algorithm": "self-play", "steps": 1, "self_play": section}
    learner = SelfPlayLearner(load_config(config), 0)
    first, second = learner.learn(0.0), learner.learn(0.0)
    assert len(first.wins) == 40 and 10 < len(second.wins) < 30
    assert second.measures["games"] == 80
