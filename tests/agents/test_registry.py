import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from solitaire_gym import InputError, evaluate, load_agent
from solitaire_gym.agents.loading import make_agent, shipped_weights, trained_agent
from solitaire_gym.agents.protocol import sees_all
from solitaire_gym.agents.registry import AGENT_FOR_ALGORITHM, AGENTS
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.training.config.algorithms import ALGORITHMS
from tests.agents.helpers import board_env
from tests.helpers import command_line


@pytest.mark.parametrize("row", AGENTS.values(), ids=AGENTS)
def test_each_row_tells_the_truth(row):
    for variant in VARIANTS:
        if row.plays(variant):
            assert sees_all(make_agent(row.name, variant, Limits(), None)) != row.fair
        else:
            with pytest.raises(InputError, match=f"no {row.name} weights .* {variant.name}"):
                make_agent(row.name, variant, Limits(), None)


@pytest.mark.parametrize("name", [row.name for row in AGENTS.values() if row.fair])
def test_a_batch_of_observations_is_refused(name):
    observation, info = board_env("spider1").reset(seed=0)
    with pytest.raises(InputError, match="one observation at a time"):
        load_agent(name, "spider1").act(
            np.stack([observation] * 2), np.stack([info["action_mask"]] * 2)
        )


def test_only_fair_agents_can_be_loaded_by_themselves():
    assert type(load_agent(" Greedy ", "maria")).__name__ == "GreedyAgent"
    with pytest.raises(InputError, match="needs more than observations"):
        load_agent("solver", "maria")


def test_every_algorithm_has_an_agent_and_an_unknown_one_is_refused():
    assert set(AGENT_FOR_ALGORITHM) == set(ALGORITHMS)
    weights = shipped_weights("ppo", VARIANTS[0])
    with pytest.raises(InputError, match="algorithm 'newer'"):
        trained_agent(replace(weights, config=weights.config | {"algorithm": "newer"}), None)


def test_a_new_row_is_all_that_an_agent_needs(monkeypatch):
    monkeypatch.setitem(AGENTS, "again", replace(AGENTS["greedy"], name="again"))
    agents = evaluate("spider1", ["again", "greedy"], "0-3")["agents"]
    assert agents["again"]["wins"] == agents["greedy"]["wins"]


def test_the_help_names_every_agent(monkeypatch, capsys):
    _, text, _ = command_line(monkeypatch, capsys, "evaluate", "--help")
    assert ",".join(AGENTS) in "".join(text.split())


@pytest.mark.slow
def test_reading_the_table_loads_no_agent():
    check = "import sys, solitaire_gym.agents.registry; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
