import re
import runpy
import sys

import gymnasium as gym
import pytest

import solitaire_gym
from solitaire_gym import evaluate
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
        ("sampled_search", "SampledSearch: "),
    ],
)
def test_an_example_runs(name, expected, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "128"])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert expected in capsys.readouterr().out


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


@pytest.mark.slow
@pytest.mark.long
def test_the_single_file_ppo_learns():
    """Seconds on two suits suffice to win some games of one."""
    names = example("single_file_ppo")
    agents = {"before": names["train"](1), "after": names["train"](150_000)}
    [pair] = evaluate("spider1", agents, "validation:150")["pairs"]
    assert pair["first"] == "after" and pair["low"] > 0


def test_the_search_example_is_short_and_uses_public_names():
    text = (ROOT / "examples" / "sampled_search.py").read_text()
    assert len(text.splitlines()) <= 100 and "from solitaire_gym" not in text
    assert set(re.findall(r"solitaire_gym\.(\w+)", text)) <= set(solitaire_gym.__all__)


@pytest.mark.parametrize("env_id", ["Spider4Suit-v0", "Maria-v0"])
def test_the_docs_give_the_true_spaces(env_id):
    text = "".join((ROOT / "docs" / page).read_text() for page in ("games.md", "envs.md"))
    flat, board = gym.make(env_id), gym.make(env_id, observation="board")
    for space in (flat.action_space, flat.observation_space, board.observation_space):
        assert f"`{space}`" in text


def test_the_training_guide_lists_every_config_key():
    text = (ROOT / "docs" / "training.md").read_text()
    listed = re.findall(r"`([\w.]+)`", " ".join(re.findall(r"(?m)^\| ([^|]+)", text)))
    sections = {key.partition(".")[0] for key in _known_keys(Config) if "." in key}
    assert set(_known_keys(Config)) - sections <= set(listed)
