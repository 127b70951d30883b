"""Rival leaves meet the same cards, and teach only how they differ."""

import numpy as np
import pytest

from solitaire_gym import Game
from solitaire_gym.agents.planner.summary_value import SummaryValue
from solitaire_gym.agents.planner.torch_value import TorchValue, device_for
from solitaire_gym.agents.planner.values import BatchValue, NetworkValue
from solitaire_gym.envs.engine.table import STOCK
from solitaire_gym.envs.game import tables_of
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.comparisons import imagine_rivals, new_comparisons
from solitaire_gym.training.self_play.games import SelfPlayer, Settings, Start
from solitaire_gym.training.self_play.learner import _trainer
from solitaire_gym.training.self_play.memory import ReplayMemory
from solitaire_gym.training.self_play.targets import SAMPLE
from tests.agents.planner.test_lookahead import decisions
from tests.agents.planner.test_search import network

pytestmark = pytest.mark.slow


def played(value, rivals):
    settings = Settings(20, 0.15, 0.9, 1, rivals=rivals, rival_patience=5, rival_weight=5.0)
    start = Start(tables_of(Game.deal("spider4", 3)), np.uint64(0))
    return SelfPlayer(value, 20).play([start], settings)[0]


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_rivals_meet_the_same_cards(variant):
    def cards(table):
        return sorted(table["cards"][: table["start"][STOCK]].tolist())

    compared = 0
    for tree, best in decisions(variant):
        own = new_comparisons(1, 4)
        tables = own.tables[: imagine_rivals(own, tree, best, np.uint64(5), 1.0)]
        for table in tables[1:]:
            if table["start"][STOCK] == tables[0]["start"][STOCK] and variant == "spider4":
                assert cards(table) == cards(tables[0])
            last = table["cards"][table["start"][STOCK] - 1]
            assert variant == "spider4" or last == tables[0]["cards"][tables[0]["start"][STOCK] - 1]
            compared += 1
    assert compared > 20


@pytest.mark.parametrize("is_compiled", [True, False])
def test_rivals_add_groups_and_leave_the_game_as_it_was(is_compiled):
    own = TorchValue(SummaryValue("spider4"), device_for("cpu"))
    value = NetworkValue(network("spider4")) if is_compiled else BatchValue(own)
    alone, both = played(value, 0).samples, played(value, 4).samples
    assert (alone["group"] == 1).all() and np.array_equal(both[: len(alone)], alone)
    rivals = both[len(alone) :]
    firsts = np.flatnonzero(rivals["group"])
    assert len(firsts) > 3 and set(rivals["group"][firsts]) <= {2, 3, 4}
    assert np.array_equal(np.diff([*firsts, len(rivals)]), rivals["group"][firsts])
    assert np.array_equal(rivals["weight"], np.where(rivals["output"], 0.5, 5))
    assert ((rivals["target"] > 0) & (rivals["target"] <= 1)).all()


def test_a_group_is_drawn_whole_and_never_once_it_is_partly_overwritten():
    memory, samples = ReplayMemory(7, SAMPLE), np.zeros(9, SAMPLE)
    samples["group"], samples["target"] = [3, 0, 0, 1, 2, 0, 3, 0, 0], range(9)
    memory.add(samples[:4])
    memory.add(samples[4:])
    drawn = memory.samples["target"][memory.draw((1, 200), np.random.default_rng(0))[0]]
    groups = np.split(drawn, np.flatnonzero(np.isin(drawn, [3, 4, 6]))[1:])
    assert {tuple(group) for group in groups[:-1]} == {(3,), (4, 5), (6, 7, 8)}


@pytest.mark.parametrize("name", ["nnue", "summary"])
def test_only_the_differences_within_a_group_are_learned(name):
    game = played(NetworkValue(network("spider4")), 4)
    run = {"variant": "spider4", "algorithm": "self-play", "steps": 1}
    config = load_config(run | {"self_play": {"network": name, "reuse": 0.1}})

    def learned(shift):
        samples, trainer = game.samples.copy(), _trainer(config, 0)
        samples["target"] += shift
        trainer.learn([game._replace(samples=samples)], 1e-3)
        return np.concatenate([each.ravel() for each in trainer.state().values()])

    groups = game.samples["group"]
    usual = learned(0)
    shared, first_only = (
        np.abs(learned(0.25 * moved) - usual).mean() for moved in (groups != 1, groups > 1)
    )
    assert shared < first_only / 20
