import shutil

import gymnasium as gym
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import solitaire_gym
from solitaire_gym import InputError, load_agent
from tests.helpers import FIXTURES, command_line


def test_an_exported_run_plays_the_same_in_stable_baselines(tiny_run, tmp_path):
    solitaire_gym.export(tiny_run, tmp_path / "agent.zip")
    env = gym.make("Spider1Suit-v0", observation="board", mask_repeats=True)
    model, agent = (
        MaskablePPO.load(tmp_path / "agent.zip", device="cpu"),
        load_agent(tiny_run, "spider1"),
    )
    observation, info = env.reset(seed=0)
    for _ in range(10):
        action, _ = model.predict(observation, action_masks=info["action_mask"], deterministic=True)
        assert action == agent.act(observation, info["action_mask"])
        observation, *_, info = env.step(action)


@pytest.mark.slow
def test_the_zip_wins_what_its_run_wins_in_the_env_that_export_names(tmp_path, monkeypatch, capsys):
    run, path = FIXTURES / "run", tmp_path / "agent.zip"
    keywords = solitaire_gym.export(run, path)
    model, wins = MaskablePPO.load(path, device="cpu"), []
    for deal in range(4):
        env = Monitor(gym.make(**keywords, deals=deal), info_keywords=("is_success",))
        note = lambda scope, _: scope["done"] and wins.append(scope["info"]["is_success"])  # noqa: E731
        evaluate_policy(model, env, 1, callback=note)
    summary = solitaire_gym.evaluate("spider1", {"run": run}, "0-3")
    assert 0 < sum(wins) == summary["agents"]["run"]["wins"]["count"]
    advice = command_line(monkeypatch, capsys, "export", run, path)[2]
    assert "gym.make(id='Spider1Suit-v0', observation='board', mask_repeats=True)" in advice


def test_an_export_replaces_an_export_and_no_model_of_ones_own(tiny_run, tmp_path):
    path = shutil.copy(FIXTURES / "exported.zip", tmp_path / "agent.zip")
    for run in (FIXTURES / "run", tiny_run, FIXTURES / "run"):
        solitaire_gym.export(run, path)
    model = MaskablePPO.load(path, device="cpu")
    next(model.policy.parameters()).data += 1  # As by imitation, which counts no steps.
    model.save(path)
    mine = path.read_bytes()
    with pytest.raises(InputError, match="not known to be an export"):
        solitaire_gym.export(FIXTURES / "run", path)
    assert path.read_bytes() == mine
    solitaire_gym.export(tiny_run, path, force=True)
    assert path.read_bytes() != mine


@pytest.mark.slow
def test_an_exported_card_scorer_refuses_another_planner(tmp_path, monkeypatch):
    solitaire_gym.export("shipped:ppo-spider1", tmp_path / "agent.zip")
    monkeypatch.setattr("solitaire_gym.agents.weights.SHIPPED", tmp_path)
    with pytest.raises(InputError, match="to read the network refined-spider1"):
        MaskablePPO.load(tmp_path / "agent.zip")
