import gymnasium as gym
import numpy as np
import pytest

from solitaire_gym.agents.planner.version1.agent import PlannerAgent
from solitaire_gym.agents.weights import SHIPPED, Weights
from solitaire_gym.envs.engine.variants import find_variant
from tests.agents.helpers import board_env
from tests.helpers import NAMES


def has_weights(variant):
    return (SHIPPED / f"planner-{variant}.safetensors").exists()


def planner(variant, nodes):
    return PlannerAgent(Weights.find(f"shipped:planner-{variant}"), nodes)


@pytest.mark.parametrize("nodes", [1, 50])
@pytest.mark.parametrize("variant", [name for name in NAMES if has_weights(name)])
def test_the_planner_goes_round_in_no_circle_even_with_no_repeat_mask(variant, nodes):
    agent, seen = planner(variant, nodes), set()
    env = gym.make(find_variant(variant).env_id, observation="board", on_illegal="raise")
    observation, info = env.reset(seed=0)
    while not info["end"] and not agent.is_hopeless:  # Then `greedy` plays, which needs the mask.
        assert observation.tobytes() not in seen
        seen.add(observation.tobytes())
        observation, _, _, _, info = env.step(agent.act(observation, info["action_mask"]))
    assert len(seen) > 20


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_the_planner_plans_no_move_that_the_repeat_mask_bars(variant):
    masked, told_all = (planner(variant, 500) for _ in range(2))
    env = board_env(variant)
    for deal in range(3):
        observation, info = env.reset(options={"deal": deal})
        masked.reset(0), told_all.reset(0)
        while not info["end"]:
            action = masked.act(observation, info["action_mask"])
            wish = told_all.act(observation, np.ones_like(info["action_mask"]))
            if told_all.is_hopeless:  # From here on `greedy` plays, which needs the true mask.
                break
            assert action == wish
            observation, _, _, _, info = env.step(action)
