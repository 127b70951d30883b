"""If one of these fails after an upgrade, mend `agents/ppo/sb3_private.py`."""

import numpy as np
import pytest
import torch

from solitaire_gym import SolitaireVecEnv
from solitaire_gym.agents.ppo import sb3_private
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner
from tests.helpers import TINY_RUN


@pytest.fixture
def model():
    return PPOLearner(load_config(TINY_RUN, {"ppo.envs": 64, "ppo.rollout_steps": 4}), 0)._model


def test_a_policy_is_built_and_saved_through_the_private_hooks(model, tmp_path):
    assert hasattr(model.policy, "scorer"), "Stable-Baselines3 no longer calls _build"
    model.policy.save(tmp_path / "policy")
    saved = torch.load(tmp_path / "policy", weights_only=False)["data"]
    assert "variant" in saved, "Stable-Baselines3 no longer calls _get_constructor_parameters"


@pytest.mark.parametrize("size", [24, 64, 100, None])
def test_minibatches_hold_each_sample_once_with_its_own_observation(model, monkeypatch, size):
    buffer, numbers = model.rollout_buffer, np.arange(256).reshape(4, 64)
    monkeypatch.setattr(buffer, "observations_of", lambda step, games: numbers[step, games])
    buffer.actions[:, :, 0] = buffer.returns[:] = numbers
    batches = list(buffer.get(size))
    for batch in batches:
        seen = np.concatenate(batch.observations).tolist()
        assert seen == batch.actions.tolist() == batch.returns.tolist()
    assert sorted(torch.cat([batch.actions for batch in batches]).tolist()) == list(range(256))
    assert len(batches[0].actions) == (size or 256)


def test_a_rollout_takes_its_schedules_and_reports_its_figures(model):
    model.env = SolitaireVecEnv("spider1", model.n_envs, observation="board", max_steps=2)
    for rate in (0.01, 0.02):
        wins, figures = sb3_private.learn_one_rollout(model, rate, 0.0)
        assert model.policy.optimizer.param_groups[0]["lr"] == rate, "lr_schedule is not read"
        assert wins == [False] * 128, "ep_success_buffer is not filled, or is cut short"
    logged = {name.removeprefix("train/") for name in model.logger.name_to_value}
    assert figures["value_loss"] > 0 and figures["entropy_loss"] < 0, f"it now logs {logged}"
