"""What `algorithm: planner` stored is now self-play of the `summary` network."""

import numpy as np
import pytest
from safetensors.numpy import load_file

from solitaire_gym import InputError, evaluate, load_agent, train
from solitaire_gym.agents.planner.torch_value import load_value
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from tests.helpers import FIXTURES
from tests.release.stored import SECOND

TRAINED = SECOND / "planner-spider2.safetensors"
WRITTEN = {"variant": "spider2", "algorithm": "planner", "steps": 1}


@pytest.mark.parametrize("path", [TRAINED, FIXTURES / "planner-run" / "weights.safetensors"])
def test_its_weights_load_whole(path):
    stored, now = load_file(path), load_value(Weights.load(path)).network.state_dict()
    assert stored.keys() == now.keys()
    assert all(np.array_equal(stored[name], now[name]) for name in stored)


@pytest.mark.slow
def test_its_weights_play_well():
    """The released search won 8 in 10 with them, and an untrained network wins about 3."""
    summary = evaluate("spider2", {"old": TRAINED}, "validation:30", planner_nodes=100)
    assert summary["agents"]["old"]["wins"]["count"] >= 19


def test_its_settings_carry_over_and_can_be_overridden():
    stored = FIXTURES / "planner-run" / "config.yaml"
    section = load_config(stored).self_play
    assert (section.network, section.final_nodes, section.games) == ("summary", 10, 4)
    assert (section.td_lambda, section.final_win_weight, section.learning_rate) == (0.7, 0.3, 1e-3)
    assert load_config(stored, {"planner.games": 5}).self_play.games == 5
    assert load_config(Weights.load(TRAINED).config, {"self_play.games": 6}).self_play.games == 6
    with pytest.raises(InputError, match="nodes should be a valid integer"):
        load_config(WRITTEN | {"planner": {"nodes": "many"}})


@pytest.mark.slow
def test_a_new_run_starts_from_its_weights(tmp_path):
    config = WRITTEN | {"planner": {"nodes": 10, "games": 2}, "validation": {"deals": "0"}}
    run = train(config | {"start_from": TRAINED}, tmp_path, progress=False)
    change = Weights.load(run).tensors["direct.weight"] - load_file(TRAINED)["direct.weight"]
    assert 0 < np.abs(change).max() < 0.01


def test_its_agents_name_is_unknown():
    with pytest.raises(InputError, match="unknown agent 'planner-v1'"):
        load_agent("planner-v1", "spider2")
