"""Models of Stable-Baselines3 as agents."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from solitaire_gym import InputError, ModelAgent, SolitaireVecEnv, evaluate
from tests.agents.helpers import records_of
from tests.helpers import FIXTURES

pytestmark = pytest.mark.slow
SMALL = {"policy_kwargs": {"net_arch": [8]}, "device": "cpu"}


def moves(folder, agent, **settings):
    return [game["moves"] for game in records_of(folder, "spider1", agent, "7-8", **settings)]


def test_an_exported_model_plays_as_its_run_does(tmp_path):
    model = MaskablePPO.load(FIXTURES / "exported.zip", device="cpu")
    assert moves(tmp_path, model)[0][:10] == moves(tmp_path, FIXTURES / "run")[0][:10]
    sampled = ModelAgent(model, sampled=True)
    assert moves(tmp_path, sampled) == moves(tmp_path, sampled) != moves(tmp_path, sampled, seed=1)


@pytest.mark.parametrize("kind", [MaskablePPO, PPO, DQN])
def test_a_stock_model_takes_only_allowed_actions(kind):
    options = SMALL | ({"buffer_size": 9} if kind is DQN else {})
    summary = evaluate("maria", kind("MlpPolicy", gym.make("Maria-v0"), **options), "0-1")
    agent = summary["agents"][kind.__name__]
    assert agent["illegal_actions"] == 0 and agent["mean_moves"] > 20


def test_observations_are_scaled_as_in_training():
    envs = VecNormalize(SolitaireVecEnv("maria", 32))
    model = MaskablePPO("MlpPolicy", envs, **SMALL)
    scaled, masks = envs.reset(), envs.venv.action_masks()
    expected, _ = model.predict(scaled, action_masks=masks, deterministic=True)
    assert np.array_equal(ModelAgent(model).act_batch(envs.get_original_obs(), masks), expected)


def test_a_model_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="reads neither"):
        ModelAgent(PPO("MlpPolicy", "CartPole-v1", **SMALL))
    with pytest.raises(InputError, match="no probabilities"):
        ModelAgent(DQN("MlpPolicy", gym.make("Maria-v0"), buffer_size=9, **SMALL), sampled=True)
    with pytest.raises(InputError, match="122 actions, and this game has 211"):
        evaluate("spider1", PPO("MlpPolicy", gym.make("Maria-v0"), **SMALL), 0)
