import csv
import json
import shutil
import signal
import subprocess
import time

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

import solitaire_gym
from solitaire_gym import InputError, SolitaireVecEnv, load_agent
from solitaire_gym.agents.ppo.agent import ppo_agent
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.learners.ppo import PPOLearner, build_model
from tests.helpers import COMMAND, FIXTURES, TINY_RUN

PLANNER = {"algorithm": "planner", "planner.nodes": 10, "planner.games": 4, "variant": "maria"}
MLP = {"policy.name": "mlp", "env.observation": "flat"}
IMITATION = {"imitation.share": 0.5, "imitation.nodes": 20}


class OwnPolicy(MaskableActorCriticPolicy):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, activation_fn=torch.nn.GELU, **kwargs)


def train(out, overrides=None, resume=False):
    return solitaire_gym.train(TINY_RUN, out, overrides=overrides, resume=resume, progress=False)


def log_of(run):
    return list(csv.DictReader((run / "progress.csv").read_text().splitlines()))


def checkpoint_of(run):
    return Weights.load(run / "checkpoint.safetensors")


def same_tensors(one, other):
    return all(np.array_equal(one.tensors[name], other.tensors[name]) for name in one.tensors)


def test_a_run_folder_is_complete(tiny_run):
    assert load_config(tiny_run / "config.yaml") == load_config(TINY_RUN)
    about = json.loads((tiny_run / "run.json").read_text())
    assert about["format"] == 1 and about["versions"]["torch"] == torch.__version__
    assert [int(row["steps"]) for row in log_of(tiny_run)] == list(range(256, 2049, 256))
    assert (tiny_run / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert list((tiny_run / "tensorboard").glob("events.*"))


def test_a_short_real_run_learns_to_win(tmp_path):
    overrides = {"steps": 500_000, "validation.deals": "validation:40"}
    run = solitaire_gym.train("quickstart", tmp_path, overrides=overrides, progress=False)
    assert Weights.load(run).figures["validation_wins"] >= 20


@pytest.mark.parametrize(
    "overrides",
    [{}, PLANNER, MLP, MLP | {"policy.name": f"{__name__}:OwnPolicy"}, MLP | IMITATION],
    ids=str,
)
def test_the_seed_decides_the_weights_and_they_play(tmp_path, overrides):
    first, again, other = (
        train(tmp_path / str(number), overrides | {"seed": seed, "steps": 512})
        for number, seed in enumerate((0, 0, 1))
    )
    assert same_tensors(Weights.load(first), Weights.load(again))
    assert not same_tensors(Weights.load(first), Weights.load(other))
    summary = solitaire_gym.evaluate(Weights.load(first).variant.name, first, 0, planner_nodes=10)
    assert summary["agents"][str(first)]["mean_moves"] >= 5


def test_imitation_alone_learns_to_win():
    overrides = {"imitation.share": 1, "imitation.nodes": 50, "device": "cpu"}
    config = load_config("quickstart", overrides)
    learner = PPOLearner(config, 0)

    def wins():
        agent = ppo_agent(Weights(learner.network(), config.model_dump(), {}))
        return solitaire_gym.evaluate("spider1", {"a": agent}, "0-39")["agents"]["a"]["wins"][
            "count"
        ]

    before = wins()
    for _ in range(20):
        learner.learn(0)
    assert before <= 5 and wins() >= 15


def test_ppo_follows_imitation_with_its_whole_schedule_and_a_resume_does_not_go_back(tmp_path):
    train(tmp_path, IMITATION)
    log = log_of(train(tmp_path, IMITATION | {"steps": 2304}, resume=True))
    assert [bool(row["imitation_loss"]) for row in log] == [True] + [False] * 5
    assert float(log[1]["learning_rate"]) == load_config(TINY_RUN).ppo.learning_rate


def test_keeping_the_described_moves_changes_no_weight(tmp_path, monkeypatch):
    kept = checkpoint_of(train(tmp_path / "kept", {"ppo.epochs": 2}))
    monkeypatch.setattr("solitaire_gym.training.learners.rollouts.MAX_STEPS", 0)
    assert same_tensors(kept, checkpoint_of(train(tmp_path / "described", {"ppo.epochs": 2})))


def test_the_move_scorer_gives_no_chance_to_an_action_that_it_would_not_take():
    model = build_model(load_config(TINY_RUN), 0)
    seen, masks = torch.tensor(model.env.reset()), model.env.action_masks()
    chosen, _, expected = model.policy(seen, action_masks=masks)
    assert model.policy.evaluate_actions(seen, chosen, masks)[1].equal(expected)
    masked = torch.tensor(masks.argmin(1))
    assert not model.policy.evaluate_actions(seen, masked, masks)[1].exp().any()


def test_the_best_weights_outlast_worse_ones_and_a_resume(tmp_path, monkeypatch):
    scores, kept = iter([1, 3, 2, 0]), []

    def scripted(run, deals):
        if len(deals) == 1:
            return 0  # The warm-up.
        kept.append(run._learner.network()["move.weight"])
        return next(scores)

    monkeypatch.setattr("solitaire_gym.training.runs.train._Run._count_wins", scripted)
    train(tmp_path)
    train(tmp_path, {"steps": 4096}, resume=True)
    best = Weights.load(tmp_path)
    assert (best.figures["validation_wins"], best.figures["steps"], len(kept)) == (3, 2048, 4)
    assert np.array_equal(best.tensors["move.weight"], kept[1])


def test_a_resumed_run_plays_new_deals(tmp_path, monkeypatch):
    starts, reset = [], SolitaireVecEnv.reset

    def watched(envs):
        observations = reset(envs)
        starts.extend(str(game.to_dict()) for game in envs.get_attr("game"))
        return observations

    monkeypatch.setattr(SolitaireVecEnv, "reset", watched)
    for steps in (256, 512, 768):
        train(tmp_path, {"steps": steps}, resume=True)
    assert len(set(starts)) == 3 * 16


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_goes_on(tmp_path, blow):
    config, run = tmp_path / "config.yaml", tmp_path / "run"
    config.write_text(json.dumps(TINY_RUN | {"steps": 10**7}))
    process = subprocess.Popen([*COMMAND, "train", config, "--out", run], stderr=subprocess.PIPE)
    try:
        while not (run / "weights.safetensors").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        with pytest.raises(InputError, match="another process"):
            solitaire_gym.train(config, run, resume=True)
        process.send_signal(blow)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    finally:
        process.kill()
    before = checkpoint_of(run)
    steps = before.figures["steps"] + 512
    solitaire_gym.train(config, run, overrides={"steps": steps}, resume=True, progress=False)
    log = log_of(run)
    assert log[-1]["steps"] == str(steps) and len({row["steps"] for row in log}) == len(log)
    assert float(log[-1]["learning_rate"]) == pytest.approx(2e-3 * 256 / steps)
    assert checkpoint_of(run).tensors["optimizer/0.step"] == steps / 128


def test_a_run_stops_at_its_minutes(tmp_path):
    train(tmp_path, {"steps": None, "minutes": 1e-9})
    assert Weights.load(tmp_path).figures["steps"] == 256


def test_an_existing_folder_is_left_alone(tiny_run, tmp_path):
    before = (tiny_run / "checkpoint.safetensors").read_bytes()
    with pytest.raises(InputError, match="already exists"):
        train(tiny_run)
    with pytest.raises(InputError, match=r"cannot resume with ppo\.gamma"):
        train(tiny_run, {"ppo.gamma": 0.5}, resume=True)
    with pytest.raises(InputError, match=r"cannot resume with seed"):
        solitaire_gym.train(TINY_RUN | {"seed": 5}, tiny_run, resume=True)
    assert (tiny_run / "checkpoint.safetensors").read_bytes() == before
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="no run to resume"):
        train(tmp_path, resume=True)


def test_a_run_can_start_from_another(tiny_run, tmp_path):
    overrides = {"start_from": tiny_run, "steps": 256, "ppo.learning_rate": 1e-9}
    run = train(tmp_path / "two", overrides | {"variant": "spider2", "deals": "winnable"})
    first, second = (Weights.load(each).tensors["move.weight"] for each in (tiny_run, run))
    assert np.allclose(first, second, atol=1e-6)
    for wrong, message in [
        ({"variant": "maria"}, "cannot start"),
        ({"policy.actor": [9]}, "not fit"),
    ]:
        with pytest.raises(InputError, match=message):
            train(tmp_path / "no", overrides | wrong)
    assert not (tmp_path / "no").exists()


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


def test_a_released_run_folder_plays_as_it_did_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr("pickle.Unpickler", None)
    monkeypatch.setattr("torch.load", None)
    run = shutil.copytree(FIXTURES / "run", tmp_path / "run")
    solitaire_gym.evaluate("spider1", run, 7, records=tmp_path / "now.jsonl")
    now, then = (
        json.loads(p.read_text()) for p in (tmp_path / "now.jsonl", FIXTURES / "record.jsonl")
    )
    assert now["moves"] == then["moves"]
    steps = checkpoint_of(run).figures["steps"] + 1
    solitaire_gym.train(
        run / "config.yaml", run, overrides={"steps": steps}, resume=True, progress=False
    )
    assert checkpoint_of(run).figures["steps"] >= steps


def test_a_sweep_reports_each_setting_and_resumes(tmp_path):
    options = {"seeds": [0, 1], "vary": {"steps": [256, 512]}, "deals": "validation:2"}
    summary = solitaire_gym.sweep(TINY_RUN, tmp_path, **options)
    for row, steps in zip(summary["settings"], (256, 512), strict=True):
        configs = [Weights.load(tmp_path / run["folder"]).config for run in row["runs"]]
        assert [(config["steps"], config["seed"]) for config in configs] == [(steps, 0), (steps, 1)]
        assert row["low"] <= row["rate"] == np.mean([run["wins"]["rate"] for run in row["runs"]])
    with pytest.raises(InputError, match="already exists"):
        solitaire_gym.sweep(TINY_RUN, tmp_path, **options)
    (tmp_path / "setting-1-seed-0" / "result.json").unlink()
    assert solitaire_gym.sweep(TINY_RUN, tmp_path, resume=True, **options) == summary
