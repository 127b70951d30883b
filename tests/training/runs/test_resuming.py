import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import solitaire_gym
from solitaire_gym import InputError, SolitaireVecEnv
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner
from tests.helpers import COMMAND, FIXTURES, TINY_RUN, contents
from tests.training.helpers import (
    IMITATION,
    OWN_POLICY,
    checkpoint_of,
    log_of,
    train,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tiny_run, tmp_path):
    return shutil.copytree(tiny_run, tmp_path / "run")


@pytest.fixture(scope="module")
def other_run(tmp_path_factory):
    """It differs from the tiny run only in a key that may change on resuming."""
    return train(tmp_path_factory.mktemp("other"), {"steps": 512})


def with_note(path, change):
    saved = Weights.load(path)
    change(saved)
    saved.save(path)


def interrupt_round(monkeypatch, number):
    """Have Ctrl-C pressed in that round, with a checkpoint after each earlier one."""
    learn, rounds = PPOLearner.learn, iter(range(1, 99))

    def interrupted(learner, progress):
        if next(rounds) == number:
            raise KeyboardInterrupt
        return learn(learner, progress)

    monkeypatch.setattr(PPOLearner, "learn", interrupted)
    monkeypatch.setattr("solitaire_gym.training.runs.loop.CHECKPOINT_SECONDS", -1)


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


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path, _: path.unlink(), "checkpoint.safetensors is missing"),
        (lambda path, _: path.write_bytes(path.read_bytes()[:999]), "cut off"),
        (lambda path, _: path.write_bytes(path.read_bytes()[:-99] + bytes(99)), "checksum"),
        (lambda path, _: shutil.copy(path.with_stem("weights"), path), "is no checkpoint"),
        (lambda path, _: shutil.copy(FIXTURES / "run" / path.name, path), "checkpoint.* has 64"),
        (lambda path, other: shutil.copy(other / path.name, path), "of another run"),
        (lambda path, _: with_note(path, lambda saved: saved.figures.pop("starts")), "damaged"),
        (lambda path, _: with_note(path, lambda saved: saved.figures.update(steps="x")), "damaged"),
        (
            lambda path, _: with_note(
                path, lambda saved: saved.tensors.update({"optimizer/0.exp_avg": np.zeros(1)})
            ),
            "matches no parameter",
        ),
    ],
)
def test_a_resume_that_cannot_go_on_changes_nothing(run, other_run, harm, message):
    harm(run / "checkpoint.safetensors", other_run)
    before = contents(run)
    with pytest.raises(InputError, match=message):
        train(run, {"steps": 4096}, resume=True)
    assert contents(run) == before


def test_an_edited_config_does_not_relabel_the_run(run):
    config = run / "config.yaml"
    config.write_text(config.read_text().replace("gamma: 0.998", "gamma: 0.5"))
    with pytest.raises(InputError, match=r"ppo.gamma = 0.5: .*checkpoint.safetensors has 0.998"):
        solitaire_gym.train(config, run, overrides={"steps": 4096}, resume=True)


def test_a_finished_run_is_left_as_it_is_and_its_lost_copies_come_back(run):
    before = contents(run)
    (run / "weights.safetensors").write_text("damaged")
    (run / "progress.csv").unlink()
    (run / ".checkpoint.safetensors.77.partial").touch()
    with pytest.warns(UserWarning, match="past this length"):
        train(run, {"steps": 512}, resume=True)
    assert contents(run) == before


def test_the_users_own_config_is_left_alone_and_the_runs_own_is_renewed(run, tmp_path):
    (folder := tmp_path / "experiment").mkdir()
    (config := folder / "config.yaml").write_text(text := f"# Mine.\n{json.dumps(TINY_RUN)}")
    solitaire_gym.train(config, folder, overrides={"steps": 256}, resume=True, progress=False)
    train(folder, {"steps": 512}, resume=True)
    assert config.read_text() == text and checkpoint_of(folder).figures["steps"] == 512
    assert load_config(train(run, {"steps": 2049}, resume=True) / "config.yaml").steps == 2049


def test_a_run_stopped_before_its_first_validation_can_be_evaluated(tmp_path, monkeypatch):
    interrupt_round(monkeypatch, 3)
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path)
    with pytest.warns(UserWarning, match="before its first validation.* 512 steps"):
        assert solitaire_gym.evaluate("spider1", tmp_path, 0)["deals"] == 1


def test_a_policy_with_an_infinite_buffer_resumes(tmp_path):
    for steps in (256, 512):
        train(tmp_path, OWN_POLICY | {"steps": steps}, resume=True)
    assert Weights.load(tmp_path).tensors["causal_mask"][0, 1] == -np.inf
    assert checkpoint_of(tmp_path).tensors["optimizer/0.step"] == 4


def test_a_longer_run_does_not_go_back_to_imitation(tmp_path):
    train(tmp_path, IMITATION)
    log = log_of(train(tmp_path, IMITATION | {"steps": 6144}, resume=True))
    assert [bool(row["imitation_loss"]) for row in log] == [True] + [False] * 20
    rates = [float(row["learning_rate"]) for row in log]
    assert rates[1] == max(rates) == load_config(TINY_RUN).ppo.learning_rate


def test_the_imitators_optimiser_is_saved(tmp_path):
    for steps in (1024, 2048):
        train(tmp_path, IMITATION | {"steps": steps, "imitation.share": 1}, resume=True)
    assert checkpoint_of(tmp_path).tensors["imitation/0.step"] == 2 * 8  # Two rounds of updates.


def test_a_resume_needs_the_same_validation_deals_in_any_order(tmp_path):
    def go_on(deals, steps):
        (tmp_path / "deals").write_text(deals)
        train(tmp_path / "run", {"validation.deals": tmp_path / "deals", "steps": steps}, True)

    go_on("1\n2\n", 256)
    go_on("2\n1\n", 512)
    with pytest.raises(InputError, match="2 that are not the same"):
        go_on("1\n3\n", 768)


def test_a_checkpoint_that_is_open_elsewhere_loses_nothing(run, monkeypatch):
    def as_on_windows(source, target, replace=Path.replace):
        if target.name == "checkpoint.safetensors":
            raise PermissionError
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        before = log_of(train(run, {"steps": 2304}, resume=True))
    assert checkpoint_of(run).figures["steps"] == 2048
    assert log_of(train(run, {"steps": 2560}, resume=True))[:-1] == before
    assert checkpoint_of(run).figures["steps"] == 2560 and not list(run.glob("*spare*"))


def test_training_deals_may_come_through_a_pipe(tmp_path):
    reader, writer = os.pipe()
    with os.fdopen(reader), os.fdopen(writer, "w") as file:
        file.write("test:2\n")
        file.close()
        train(tmp_path, {"steps": 256, "deals": f"/dev/fd/{reader}"})
    assert Weights.load(tmp_path).leaks == ["trained"]
