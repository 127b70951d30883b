import gymnasium as gym
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import solitaire_gym
from solitaire_gym import load_agent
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
