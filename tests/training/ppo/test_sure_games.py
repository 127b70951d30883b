import numpy as np
import pytest
import torch

from solitaire_gym import InputError, SolitaireVecEnv
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner

pytestmark = pytest.mark.slow


def model_for(sure_value):
    settings = {"ppo.envs": 16, "ppo.sure_value": sure_value, "imitation.share": 0}
    learner = PPOLearner(load_config("ppo-spider1", settings), 0)
    learner.load_network(Weights.find("shipped:ppo-spider1").tensors)
    return learner._model


def step(model, boards):
    actions = model.policy(torch.tensor(boards), True, model.env.action_masks())[0].numpy()
    return actions, *model.env.step(actions)


def test_a_stopped_game_is_paid_the_value_of_its_rest_and_starts_anew():
    model, whole = model_for(0.01), SolitaireVecEnv("spider1", 16, observation="board")
    for env in model.env, whole:
        env.seed(3)
        first = env.reset()
    actions, boards, rewards, dones, _ = step(model, first)
    later, earned, *_ = whole.step(actions)
    rest = model.gamma * model.policy.predict_values(torch.tensor(later))[:, 0].detach().numpy()
    assert np.flatnonzero(~dones).tolist() == [0, 8] and rest.min() > 1
    np.testing.assert_allclose(rewards, earned + dones * rest, atol=1e-4)
    assert (boards != later).any(1).tolist() == dones.tolist()
    assert [game.observe("board").tolist() for game in model.env.get_attr("game")] == (
        boards.tolist()
    )


def test_only_sure_games_stop_and_only_those_that_never_do_report_a_result():
    model, stops, results = model_for(0.99), [], {}
    boards = model.env.reset()
    for _ in range(200):
        _, boards, _, dones, infos = step(model, boards)
        stops.append(dones.sum())
        results |= {i: info["is_success"] for i, info in enumerate(infos) if "is_success" in info}
    assert 20 < sum(stops) < 400 and set(results) == {0, 8}


def test_other_policies_are_refused():
    with pytest.raises(InputError, match="sure_value is for a card scorer"):
        load_config("quickstart", {"ppo.sure_value": 0.9})
