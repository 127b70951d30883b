from pathlib import Path

import numpy as np
import pytest

import solitaire_gym
from solitaire_gym import InputError
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.parallel.packing import Needs
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.runs.trials import Trial, write_files
from tests.helpers import TINY_RUN

pytestmark = pytest.mark.slow


def test_a_sweep_reports_each_setting_and_resumes(tmp_path):
    options = {
        "seeds": np.arange(2),
        "vary": {"steps": np.array([256, 512])},
        "deals": "validation:2",
    }
    summary = solitaire_gym.sweep(TINY_RUN, tmp_path, **options)
    for row, steps in zip(summary["settings"], (256, 512), strict=True):
        configs = [Weights.load(tmp_path / run["folder"]).config for run in row["runs"]]
        assert [(config["steps"], config["seed"]) for config in configs] == [(steps, 0), (steps, 1)]
        assert row["low"] <= row["rate"] == np.mean([run["wins"]["rate"] for run in row["runs"]])
    [pair] = summary["pairs"]
    assert pair["low"] < pair["difference"] <= 0 and not summary["protocol"]["followed"]
    with pytest.raises(InputError, match="already exists"):
        solitaire_gym.sweep(TINY_RUN, tmp_path, **options)
    (tmp_path / "setting-1-seed-0" / "result.json").unlink()
    for seed, damage in enumerate(["", '{"count": 9, "of": 2}']):
        (tmp_path / f"setting-0-seed-{seed}" / "result.json").write_text(damage)
    assert solitaire_gym.sweep(TINY_RUN, tmp_path, resume=True, **options) == summary
    (tmp_path / "plan.json").write_text("")
    with pytest.raises(InputError, match=r"plan\.json is damaged"):
        solitaire_gym.sweep(TINY_RUN, tmp_path, resume=True, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": [1, 1.0]}, "no seed twice"),
        ({"seeds": 3}, "needs a list"),
        ({"seeds": range(10**12)}, "from 1 to 10,000 runs"),
        ({"vary": {"Seed": [1, 2]}}, "sets the seed itself"),
        ({"vary": {"ppo.gamma": 0.5}}, "needs a list"),
        ({"vary": {"ppo.gamma": [0.5], "PPO.gamma": [0.9]}}, "varied twice"),
        ({"overrides": {"deals": "-"}}, "cannot be a pipe"),
    ],
)
def test_a_wrong_sweep_is_refused_before_it_starts(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        solitaire_gym.sweep(TINY_RUN, tmp_path / "sweep", **options)
    assert not list(tmp_path.iterdir())


def test_a_trial_for_another_machine_keeps_the_users_paths_and_resumes(tiny_run, tmp_path):
    (deals := tmp_path / "deals.txt").write_text("1\n2\n")
    overrides = {"steps": 256, "start_from": tiny_run, "deals": deals, "validation.deals": deals}
    trial = Trial(config := load_config(TINY_RUN, overrides), [7], tmp_path / "run")
    packed = trial.packed()
    deals.rename(tmp_path / "away")
    write_files(trial.folder, packed.run())
    assert load_config(trial.folder / "config.yaml") == config
    assert Weights.load(trial.folder).config == config.model_dump()
    assert list(trial.packed().run()) == ["result.json"]
    assert len(trial.result()) == 1 and Trial(config, [8], trial.folder).result() is None


def test_a_trial_needs_its_threads_and_its_device():
    def needs(**overrides):
        return Trial(load_config(TINY_RUN, overrides), [0], Path()).needs()

    assert (needs(threads=4), needs(device="cuda")) == (Needs(4, False), Needs(1, True))
