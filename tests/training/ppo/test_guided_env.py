from collections import defaultdict
from itertools import groupby

import numpy as np
import pytest
import torch

from solitaire_gym import InputError, SolitaireVecEnv
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.table import STOCK
from solitaire_gym.envs.observations.board import HEIGHTS
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner

pytestmark = pytest.mark.slow


def start(variant, sure_value=1.0, luck_weight=0.0, retries=0):
    """A shipped policy's model, an ordinary env on the same deals, and the first boards."""
    weights = Weights.find(f"shipped:ppo-{variant}")
    ppo = {"envs": 16, "sure_value": sure_value, "luck_weight": luck_weight, "retries": retries}
    config = {"variant": variant, "steps": 1, "policy": weights.config["policy"], "ppo": ppo}
    learner = PPOLearner(load_config(config), 0)
    learner.load_network(weights.tensors)
    whole = SolitaireVecEnv(variant, 16, observation="board", patience=25)
    for env in learner._model.env, whole:
        env.seed(3)
        boards = env.reset()
    return learner._model, whole, boards


def step(model, boards):
    actions = model.policy(torch.tensor(boards), True, model.env.action_masks())[0].numpy()
    return actions, *model.env.step(actions)


def test_a_stopped_game_is_paid_the_value_of_its_rest_and_starts_anew():
    model, whole, first = start("spider1", sure_value=0.01)
    actions, boards, rewards, dones, _ = step(model, first)
    later, earned, *_ = whole.step(actions)
    rest = model.gamma * model.policy.predict_values(torch.tensor(later))[:, 0].detach().numpy()
    assert dones.sum() > 8 and not dones[[0, 8]].any() and rest.min() > 1
    np.testing.assert_allclose(rewards, earned + dones * rest, atol=1e-4)
    assert (boards != later).any(1).tolist() == dones.tolist()
    assert [game.observe("board").tolist() for game in model.env.get_attr("game")] == (
        boards.tolist()
    )


def test_only_sure_games_stop_and_only_those_that_never_do_report_a_result():
    (model, _, boards), stops, results = start("spider1", sure_value=0.99), [], {}
    for _ in range(200):
        _, boards, _, dones, infos = step(model, boards)
        stops.append(dones.sum())
        results |= {i: info["is_success"] for i, info in enumerate(infos) if "is_success" in info}
    assert 20 < sum(stops) < 400 and set(results) == {0, 8}


@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_luck_is_nothing_on_average_and_goes_with_the_critics_surprise(variant):
    (model, whole, boards), steps = start(variant, luck_weight=1.0), []
    for _ in range(120):
        before, (actions, boards, rewards, dones, _) = boards, step(model, boards)
        later, earned, *_ = whole.step(actions)
        was, now = (model.policy.predict_values(torch.tensor(x)).detach() for x in (before, later))
        shown = ((before >= FACE_DOWN) * 1 - (later >= FACE_DOWN))[:, :DECK_SIZE].sum(1)
        steps.append(np.stack([earned - rewards, (now - was)[:, 0], shown])[:, ~dones])
        assert (boards == later).all()
    luck, surprise, shown = np.hstack(steps)
    assert not luck[shown == 0].any()
    luck, surprise = luck[shown > 0], surprise[shown > 0]
    assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5
    assert np.corrcoef(luck, surprise)[0, 1] > 0.5


def test_a_lost_game_is_retried_from_before_its_last_deal_with_other_hidden_cards():
    (model, _, boards), starts, results = start("spider4", retries=2), defaultdict(list), set()
    dealt_from = boards.copy()
    for _ in range(500):
        has_stock = boards[:, HEIGHTS + STOCK] > 0
        dealt_from[has_stock] = boards[has_stock]
        _, boards, _, dones, infos = step(model, boards)
        results |= {game for game, info in enumerate(infos) if "is_success" in info}
        for game in np.flatnonzero(dones):
            [now] = model.env.get_attr("game", int(game))
            assert now.observe("board").tolist() == boards[game].tolist()
            is_retry = boards[game, HEIGHTS + STOCK] < 50
            if is_retry and not (starts[game] and starts[game][-1]):
                assert boards[game].tolist() == dealt_from[game].tolist()
            starts[game].append(is_retry and tuple(now.to_dict()["stock"]))
    streaks = [
        list(stocks)
        for each in starts.values()
        for is_retry, stocks in groupby(each[:-1], bool)
        if is_retry
    ]
    assert max(map(len, streaks)) == 2 and all(len(set(x)) == len(x) for x in streaks)
    assert results == {0, 8} and not any(starts[0] + starts[8])


@pytest.mark.parametrize(
    ("key", "value"), [("sure_value", 0.9), ("luck_weight", 1), ("retries", 1)]
)
def test_a_curriculum_is_refused(key, value):
    curriculum = [{"step": 0, "variants": ["spider1", "spider2"]}]
    with pytest.raises(InputError, match="need one planner"):
        load_config("quickstart", {f"ppo.{key}": value, "curriculum": curriculum})
