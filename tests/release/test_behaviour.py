"""The envs, the features, the released weights and the solver do what they did in release 0.1.0."""

import json

import numpy as np
import pytest

from tests.helpers import FIXTURES
from tests.release import behaviour


def each_line(name, label):
    rows = [json.loads(line) for line in (FIXTURES / name).read_text().splitlines()]
    return pytest.mark.parametrize("released", rows, ids=label)


@each_line("playthroughs.jsonl", lambda row: row["given"]["env_id"])
def test_a_playthrough_repeats(released):
    assert behaviour.playthrough(**released["given"]) == released["lines"]


def test_the_batched_playthroughs_repeat():
    released = json.loads((FIXTURES / "batched-playthroughs.json").read_text())
    assert {env_id: behaviour.batched_playthrough(env_id) for env_id in released} == released


def test_the_features_keep_their_meaning():
    positions = (FIXTURES / "positions.jsonl").read_text().splitlines()
    with np.load(FIXTURES / "features.npz") as released:
        for number, position in enumerate(positions):
            for name, now in behaviour.features(json.loads(position)).items():
                np.testing.assert_allclose(now, released[f"{number}.{name}"], atol=1e-6)


@each_line("openings.jsonl", lambda row: row.get("shipped") or row.get("run") or row["name"])
def test_an_agent_takes_the_same_actions(released):
    if "shipped" in released:
        agent = behaviour.shipped_weights(released["shipped"])
    else:
        agent = released.get("name") or FIXTURES / released["run"]
    now = behaviour.opening(agent, released["variant"], **released["options"])
    assert now == released["actions"]


@each_line("solver-lines.jsonl", lambda row: f"{row['variant']}-{row['deal']}")
def test_the_solver_finds_the_same_line(released):
    assert behaviour.solver_line(released["variant"], released["deal"]) == released["line"]
