"""The envs, the features and stored weights do what they did when they were released."""

import json

import numpy as np
import pytest

from solitaire_gym import Game
from tests.helpers import FIXTURES
from tests.release import behaviour
from tests.release.stored import SECOND, json_lines

# The first release's shipped weights are gone, and today's search plays its planner's runs.
# The built-in planner is free to play better. The networks that card scorers read have digests.
OPENINGS = [
    row
    for folder in (FIXTURES, SECOND)
    for row in json_lines(folder / "openings.jsonl")
    if "shipped" not in row and row.get("run") != "planner-run" and row.get("name") != "planner"
]


@pytest.mark.parametrize(
    "released", json_lines(FIXTURES / "playthroughs.jsonl"), ids=lambda row: row["given"]["env_id"]
)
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


@pytest.mark.parametrize(
    "released", OPENINGS, ids=lambda row: f"{row.get('run') or row['name']}-{row['variant']}"
)
def test_an_agent_takes_the_same_actions(released, second_runs):
    agent = released.get("name")
    if run := released.get("run"):
        agent = (FIXTURES if (FIXTURES / run).exists() else second_runs) / run
    now = behaviour.opening(agent, released["variant"], **released["options"])
    assert now == released["actions"]


def test_the_solvers_released_lines_still_win():
    for released in json_lines(FIXTURES / "solver-lines.jsonl"):
        game = Game.deal(released["variant"], released["deal"])
        verdict, *moves = released["line"].split()
        for move in moves:
            game.play(move)
        assert game.won == (verdict == "winnable")
