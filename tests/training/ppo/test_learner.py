import numpy as np
import pytest
import torch

import solitaire_gym
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.ppo.agent import ppo_agent
from solitaire_gym.agents.ppo.sb3_private import learn_one_rollout
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.observations.reading import visible_tables
from solitaire_gym.envs.runtime.batch import Batch
from solitaire_gym.envs.runtime.episodes import WON
from solitaire_gym.envs.runtime.options import EnvOptions
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner
from solitaire_gym.training.ppo.teacher import Teacher
from tests.helpers import TINY_RUN


@pytest.mark.slow
def test_imitation_alone_learns_to_win():
    overrides = {"imitation.share": 1, "imitation.nodes": 50, "device": "cpu"}
    config = load_config("quickstart", overrides)
    learner = PPOLearner(config, 0)

    def wins():
        agent = ppo_agent(Weights(learner.network(), config.model_dump(), {}))
        return solitaire_gym.evaluate("spider1", {"a": agent}, "0-199")["agents"]["a"]["wins"][
            "count"
        ]

    before = wins()
    for _ in range(20):
        learner.learn(0)
    assert before <= 25 and wins() >= 75


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["move-scorer", "card-scorer", "plain"])
def test_the_kept_moves_are_judged_as_their_observations_would_be(policy):
    overrides = {"policy.name": policy, "ppo.envs": 64, "ppo.rollout_steps": 3}
    model = PPOLearner(load_config(TINY_RUN, overrides), 0)._model
    learn_one_rollout(model, 0.0, 0.0)  # At no learning rate, the policy stays the one that played.
    for batch in model.rollout_buffer.get(50):
        assert isinstance(batch.observations, list)
        values, log_probs, _ = model.policy.evaluate_actions(batch.observations, batch.actions)
        assert torch.allclose(log_probs, batch.old_log_prob, atol=1e-4)
        assert torch.allclose(values[:, 0], batch.old_values, atol=1e-4)


def test_the_mix_of_variants_changes_at_its_step_and_after_resuming():
    stages = [
        {"step": 0, "variants": ["spider2"]},
        {"step": 256, "variants": ["spider1", "spider4"]},
    ]
    config = load_config(TINY_RUN, {"curriculum": stages, "env.max_steps": 5})
    first, resumed = PPOLearner(config, 0), PPOLearner(config, 1)
    first.learn(0)
    assert first._model.env.get_attr("variant") == ["spider2"] * 16
    resumed.load_state(first.state())
    for learner in (first, resumed):
        learner.learn(0)
        assert learner._model.env.get_attr("variant") == ["spider1", "spider4"] * 8


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"curriculum": [{"step": 0, "variants": ["maria"]}]}, "only Spider variants"),
        ({"curriculum": [{"step": 5, "variants": ["spider1"]}] * 2}, "must rise"),
        ({"policy.name": "plain", "policy.kwargs": {"width": 3}}, "policy.kwargs.*width"),
        ({"policy.name": "plain", "policy.kwargs": {"card_width": 0}}, "card_width"),
    ],
)
def test_a_wrong_curriculum_or_keyword_is_refused(overrides, cause):
    with pytest.raises(solitaire_gym.InputError, match=cause):
        PPOLearner(load_config(TINY_RUN, overrides), 0)


@pytest.mark.parametrize(("policy", "device"), [("card-scorer", "cpu"), ("plain", "auto")])
def test_only_a_policy_that_gains_by_a_gpu_is_given_one(policy, device):
    config = load_config(TINY_RUN, {"policy.name": policy, "device": "auto"})
    assert PPOLearner(config, 0)._config.device == device


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_the_teacher_wins_without_seeing_a_hidden_card(variant):
    batch = Batch(EnvOptions(find_variant(variant), "board"), 40)
    frame, weights = batch.start(range(40)), shipped_weights("planner", batch.options.variant)
    teacher, blind = (Teacher(weights, 40, 100, 0.004) for _ in range(2))
    for _ in range(600):
        actions, _ = teacher.next_actions(batch.episodes["table"].copy())
        seen = visible_tables(batch.options.variant, frame.observations)
        assert actions.tolist() == blind.next_actions(seen)[0].tolist()
        frame = batch.step(actions.clip(0), autoreset=False)
    assert np.count_nonzero(frame.outcomes["end"] == WON) >= 6
