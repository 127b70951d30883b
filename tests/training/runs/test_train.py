import json
import os
import random
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import solitaire_gym
from solitaire_gym import InputError
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.runs.loop import TrainingLoop
from tests.helpers import FIXTURES, TINY_RUN
from tests.training.helpers import (
    IMITATION,
    MLP,
    OWN_POLICY,
    SELF_PLAY,
    TORCH_SELF_PLAY,
    checkpoint_of,
    log_of,
    same_tensors,
    train,
)

pytestmark = pytest.mark.slow


def test_a_run_folder_is_complete(tiny_run):
    assert load_config(tiny_run / "config.yaml") == load_config(TINY_RUN)
    about = json.loads((tiny_run / "run.json").read_text())
    assert about["format"] == 1 and torch.__version__.startswith(about["versions"]["torch"])
    assert [int(row["steps"]) for row in log_of(tiny_run)] == list(range(256, 2049, 256))
    assert (tiny_run / "curve.png").read_bytes().startswith(b"\x89PNG")
    logged = EventAccumulator(str(tiny_run / "tensorboard")).Reload().Scalars("validation_win_rate")
    assert [event.step for event in logged] == [1024, 2048]


@pytest.mark.long
def test_a_short_real_run_learns_to_win(tmp_path):
    overrides = {"steps": 500_000, "validation.deals": "validation:40"}
    run = solitaire_gym.train("quickstart", tmp_path, overrides=overrides, progress=False)
    assert Weights.load(run).figures["validation_wins"] >= 20


@pytest.mark.parametrize(
    "overrides",
    [{}, TORCH_SELF_PLAY, SELF_PLAY, MLP, OWN_POLICY, MLP | IMITATION],
    ids=["ppo", "torch-self-play", "self-play", "mlp", "own", "imitation"],
)
def test_the_seed_decides_the_weights_and_they_play(tmp_path, overrides):
    first, again, other = (
        train(tmp_path / str(number), overrides | {"seed": seed, "steps": 512})
        for number, seed in enumerate((0, 0, 1))
    )
    assert same_tensors(Weights.load(first), Weights.load(again))
    assert not same_tensors(Weights.load(first), Weights.load(other))
    nodes = {"planner_nodes": 10} if overrides in (TORCH_SELF_PLAY, SELF_PLAY) else {}
    summary = solitaire_gym.evaluate(Weights.load(first).variant.name, first, 0, **nodes)
    assert summary["agents"][str(first)]["mean_moves"] >= 5


def test_the_best_weights_outlast_worse_ones_and_a_resume(tmp_path, monkeypatch):
    scores, kept = iter([1, 3, 2, 0]), []

    def scripted(loop):
        kept.append(loop._learner.network()["move.weight"])
        return next(scores)

    monkeypatch.setattr(TrainingLoop, "_count_wins", scripted)
    train(tmp_path)
    train(tmp_path, {"steps": 4096}, resume=True)
    best = Weights.load(tmp_path)
    assert (best.figures["validation_wins"], best.figures["steps"], len(kept)) == (3, 2048, 4)
    assert np.array_equal(best.tensors["move.weight"], kept[1])


def test_a_run_stops_at_its_minutes(tmp_path):
    train(tmp_path, {"steps": None, "minutes": 1e-9})
    assert Weights.load(tmp_path).figures["steps"] == 256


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


def test_validation_counts_what_evaluate_counts(tmp_path):
    released = load_config(FIXTURES / "run" / "config.yaml").model_dump()
    overrides = {"start_from": FIXTURES / "run", "steps": 1, "ppo.learning_rate": 1e-9}
    run = solitaire_gym.train(released, tmp_path, overrides=overrides, progress=False)
    wins = solitaire_gym.evaluate("spider1", {"run": run}, "validation:20")["agents"]["run"]["wins"]
    assert 0 < wins["count"] == Weights.load(run).figures["validation_wins"] < 20


def test_training_leaves_the_callers_generators_and_takes_a_latin_1_folder(tmp_path):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before = states()
    run = train(tmp_path / os.fsdecode(b"caf\xe9"), {"steps": 256})
    solitaire_gym.export(run, tmp_path / "agent.zip")
    train(tmp_path / "next", {"steps": 256, "start_from": run})
    assert states() == before


@pytest.mark.parametrize("overrides", [{}, MLP], ids=["move-scorer", "mlp"])
def test_divergence_is_named_and_spares_the_checkpoint(tmp_path, monkeypatch, overrides):
    def spoiled(parameters, _):
        for parameter in parameters:
            parameter.grad.fill_(torch.nan)

    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", spoiled)
    with pytest.raises(InputError, match="training diverged"):
        train(tmp_path, overrides)
    assert checkpoint_of(tmp_path).figures["steps"] == 0


def test_a_log_that_another_program_holds_open_does_not_end_the_run(tmp_path, monkeypatch):
    replace = Path.replace

    def as_on_windows(partial, target):
        if target.name == "progress.csv":
            raise PermissionError(13, "Access is denied")
        return replace(partial, target)

    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="progress.csv is open"):
        patch.setattr(Path, "replace", as_on_windows)
        train(tmp_path, {"steps": 512})
    assert len(log_of(train(tmp_path, {"steps": 512}, resume=True))) == 2


def test_keys_that_the_algorithm_ignores_get_a_warning(tmp_path):
    overrides = TORCH_SELF_PLAY | {"steps": 1, "ppo.gamma": 0.998, "env.reward": "sparse"}
    with pytest.warns(UserWarning, match="algorithm: self-play ignores env.reward, ppo.gamma$"):
        train(tmp_path, overrides)
    assert load_config(tmp_path / "config.yaml").ignored_keys() == ["env.reward"]
