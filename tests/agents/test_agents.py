import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import solitaire_gym
from solitaire_gym import InputError, load_agent
from solitaire_gym.agents.features.choices import Choices, best_actions
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.ppo.networks import load_policy
from solitaire_gym.envs.engine.variants import find_variant
from tests.agents.helpers import board_env
from tests.helpers import FIXTURES


@pytest.mark.slow
def test_better_agents_win_more():
    agents = ["random", "greedy", "ppo", "planner"]
    summary = solitaire_gym.evaluate("spider1", agents, "validation:30", planner_nodes=300)
    random, greedy, ppo, planner = (summary["agents"][name]["wins"]["count"] for name in agents)
    assert random < 8 <= greedy < 24 <= min(ppo, planner)


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_the_fast_networks_agree_with_torch(variant):
    game, env = find_variant(variant), board_env(variant)
    agent, policy = load_agent("ppo", variant), load_policy(shipped_weights("ppo", game))
    observation, info = env.reset(seed=1)
    for _ in range(30):
        output, seen = (
            agent.policy_output(observation, info["action_mask"]),
            torch.tensor(observation[None]),
        )
        chances = policy.get_distribution(seen, info["action_mask"]).distribution.probs[0]
        assert chances[list(output.probabilities)].tolist() == pytest.approx(
            list(output.probabilities.values()), abs=1e-4
        )
        # Asked for a value alone, the policy has no mask but that of the rules.
        unmasked = agent.policy_output(observation, env.unwrapped.game.action_mask())
        assert policy.predict_values(seen).item() == pytest.approx(unmasked.value, abs=1e-4)
        observation, _, _, _, info = env.step(agent.act(observation, info["action_mask"]))


def test_rounding_never_decides_between_equal_moves():
    choices = Choices(np.zeros(2), None, np.repeat([0, 1], 3), np.tile([3, 5, 8], 2))
    assert best_actions(choices, np.float32([-1, 7, 7.000002, -1, 7, 7.01])).tolist() == [5, 8]


def test_wrong_weights_get_a_clear_error(tmp_path, monkeypatch):
    unchecked = FIXTURES / "run" / "weights.safetensors"  # A checksum would refuse them all alike.
    good, path = unchecked.read_bytes(), tmp_path / "weights.safetensors"
    for content, message in [
        (good[:-100], "cut off"),
        (b"", "cut off"),
        (good.replace(b'\\"format\\": 1', b'\\"format\\": 9'), "format version 9"),
        (good.replace(b"move.weight", b"mane.weight"), "move.weight is missing"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            load_agent(tmp_path, "spider1")
    save_file({"x": np.zeros(1)}, path)
    with pytest.raises(InputError, match="not hold solitaire-gym weights"):
        load_agent(path, "spider1")
    with pytest.raises(InputError, match="trained for spider1, not maria"):
        load_agent(unchecked, "maria")
    with pytest.raises(InputError, match="did you mean 'ppo-maria'"):
        load_agent("shipped:ppo-mara", "maria")
    monkeypatch.setattr("solitaire_gym.agents.registry.SHIPPED", tmp_path)
    with pytest.raises(InputError, match="no ppo weights are shipped for streets"):
        load_agent("ppo", "streets")


@pytest.mark.parametrize("name", ["greedy", "ppo", "planner"])
@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_damaged_observation_is_refused_or_survived(name, variant):
    agent, chance = load_agent(name, variant, planner_nodes=50), np.random.default_rng(0)
    observation, info = board_env(variant).reset(seed=0)
    refusals = 0
    for _ in range(300):
        damaged = observation.copy()
        damaged[chance.integers(len(damaged), size=2)] = chance.integers(-5, 80, 2)
        try:
            assert info["action_mask"][agent.act(damaged, info["action_mask"])]
        except InputError:
            refusals += 1
    assert refusals > 100
    with pytest.raises(InputError, match="board"):
        agent.act(np.zeros(386, np.float32), info["action_mask"])
