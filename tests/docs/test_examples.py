import re
import runpy
import sys

import gymnasium as gym
import pytest

from solitaire_gym.training.config.loading import _known_keys
from solitaire_gym.training.config.schema import Config
from tests.helpers import ROOT


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("maskable_ppo", "score"),
        ("maskable_ppo_subprocesses", "trained for 128 steps"),
        ("vector_loop", "games ended"),
        ("own_agent", "HomeFirst: "),
    ],
)
def test_an_example_runs(name, expected, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "128"])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize(("page", "env_id"), [("spider", "Spider4Suit-v0"), ("maria", "Maria-v0")])
def test_the_docs_give_the_true_spaces(page, env_id):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    flat, board = gym.make(env_id), gym.make(env_id, observation="board")
    for space in (flat.action_space, flat.observation_space, board.observation_space):
        assert f"`{space}`" in text


def test_the_training_guide_lists_every_config_key():
    listed = re.findall(
        r"^\| `([\w.]+)` \|", (ROOT / "docs" / "training.md").read_text(), re.MULTILINE
    )
    sections = {key.partition(".")[0] for key in _known_keys(Config) if "." in key}
    assert set(_known_keys(Config)) - sections <= set(listed)
