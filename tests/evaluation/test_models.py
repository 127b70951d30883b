"""Models of Stable-Baselines3 as agents."""

import zipfile

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

from solitaire_gym import InputError, ModelAgent, SolitaireVecEnv, evaluate, load_agent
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
def test_a_stock_model_takes_only_allowed_actions_and_its_zip_plays_alike(kind, tmp_path):
    options = SMALL | ({"buffer_size": 9} if kind is DQN else {})
    options |= {} if kind is DQN else {"n_steps": 4, "batch_size": 4, "n_epochs": 1}
    model = kind("MlpPolicy", gym.make("Maria-v0"), **options).learn(4)
    model.save(tmp_path / "mine.zip")
    games = records_of(tmp_path, "maria", model, "0-1")
    assert all(game["illegal_actions"] == 0 and len(game["moves"]) > 20 for game in games)
    zipped = records_of(tmp_path, "maria", tmp_path / "mine.zip", "0-1")
    assert [game["moves"] for game in zipped] == [game["moves"] for game in games]


def test_a_zip_that_cannot_play_says_why(tmp_path):
    scaled = VecNormalize(SolitaireVecEnv("maria", 2))
    MaskablePPO("MlpPolicy", scaled, n_steps=2, batch_size=4, **SMALL).learn(4).save(tmp_path / "a")
    PPO("MlpPolicy", gym.make("Spider1Suit-v0"), **SMALL).save(tmp_path / "b")
    (tmp_path / "c.zip").write_bytes((tmp_path / "b.zip").read_bytes()[:999])
    zipfile.ZipFile(tmp_path / "d.zip", "w").close()
    causes = ["VecNormalize", "211 actions", "cut off", "holds no model", "there is no model"]
    for name, cause in zip("abcde", causes, strict=True):
        with pytest.raises(InputError, match=cause):
            load_agent(tmp_path / f"{name}.zip", "maria")
    with pytest.raises(InputError, match="trained for spider1"):
        load_agent(FIXTURES / "exported.zip", "spider2")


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
