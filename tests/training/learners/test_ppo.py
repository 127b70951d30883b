import pytest

import solitaire_gym
from solitaire_gym.agents.ppo.agent import ppo_agent
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.learners.ppo import PPOLearner
from tests.helpers import TINY_RUN
from tests.training.helpers import (
    checkpoint_of,
    same_tensors,
    train,
)


@pytest.mark.slow
def test_imitation_alone_learns_to_win():
    overrides = {"imitation.share": 1, "imitation.nodes": 50, "device": "cpu"}
    config = load_config("quickstart", overrides)
    learner = PPOLearner(config, 0)

    def wins():
        agent = ppo_agent(Weights(learner.network(), config.model_dump(), {}))
        return solitaire_gym.evaluate("spider1", {"a": agent}, "0-39")["agents"]["a"]["wins"][
            "count"
        ]

    before = wins()
    for _ in range(20):
        learner.learn(0)
    assert before <= 5 and wins() >= 15


@pytest.mark.slow
def test_keeping_the_described_moves_changes_no_weight(tmp_path, monkeypatch):
    def keeps_moves():
        return hasattr(
            PPOLearner(load_config(TINY_RUN), 0)._model.rollout_buffer, "observations_of"
        )

    assert keeps_moves()
    kept = checkpoint_of(train(tmp_path / "kept", {"ppo.epochs": 2}))
    monkeypatch.setattr("solitaire_gym.training.learners.rollouts.MAX_STEPS", 0)
    assert not keeps_moves()
    assert same_tensors(kept, checkpoint_of(train(tmp_path / "described", {"ppo.epochs": 2})))
