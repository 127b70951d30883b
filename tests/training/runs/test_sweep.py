from pathlib import Path

import numpy as np
import pytest

import solitaire_gym
from solitaire_gym import InputError
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.parallel.packing import Needs
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.runs.curve import PICTURE, band
from solitaire_gym.training.runs.plan import folder_names, held_out
from solitaire_gym.training.runs.trials import Trial, write_files
from tests.helpers import TINY_RUN

pytestmark = pytest.mark.slow


def test_a_sweep_reports_each_setting_and_resumes(tmp_path):
    options = {
        "seeds": np.arange(2),
        "vary": {"steps": np.array([256, 512])},
        "deals": "validation:5",
    }
    summary = solitaire_gym.sweep(TINY_RUN, tmp_path, **options)
    for row, steps in zip(summary["settings"], (256, 512), strict=True):
        configs = [Weights.load(tmp_path / run["folder"]).config for run in row["runs"]]
        assert [(config["steps"], config["seed"]) for config in configs] == [(steps, 0), (steps, 1)]
        assert row["low"] <= row["rate"] == np.mean([run["wins"]["rate"] for run in row["runs"]])
        assert [run["wins"]["of"] for run in row["runs"]] == [2, 2], "three chose the weights"
    assert summary["held_out"] and PICTURE.recognises(tmp_path / "curves.png")
    [pair] = summary["pairs"]
    assert pair["low"] < pair["difference"] <= 0 and not summary["protocol"]["followed"]
    with pytest.raises(InputError, match="already exists"):
        solitaire_gym.sweep(TINY_RUN, tmp_path, **options)
    (tmp_path / "steps=512_seed=0" / "result.json").unlink()
    for seed, damage in enumerate(["", '{"count": 9, "of": 2}']):
        (tmp_path / f"steps=256_seed={seed}" / "result.json").write_text(damage)
    assert solitaire_gym.sweep(TINY_RUN, tmp_path, resume=True, **options) == summary
    (tmp_path / "plan.json").write_text("")
    with pytest.raises(InputError, match=r"plan\.json is damaged"):
        solitaire_gym.sweep(TINY_RUN, tmp_path, resume=True, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": [1, 1.0]}, "no seed twice"),
        ({"overrides": {"validation.deals": "1-2"}, "deals": "1"}, "cannot compare"),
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


def test_other_deals_stand_in_when_all_the_validation_deals_choose():
    deals = read_deals(VARIANTS[0], "validation:2")
    with pytest.warns(UserWarning, match="follow the validation set"):
        assert held_out(deals, [*deals, 1_002_001]) == [1_002_000, 1_002_002]


def test_every_run_gets_a_folder_of_its_own_with_a_plain_name():
    settings = [
        {"policy.actor": [8, 4]},
        {"deals": "../A"},
        {"deals": "..:a"},
        {"x": "y" * 300},
        {},
    ]
    *plain, long, bare = folder_names(settings, [7])
    assert plain == [
        "policy.actor=8-4_seed=7",
        "deals=A_setting=1_seed=7",
        "deals=a_setting=2_seed=7",
    ]
    assert len(long) < 150 and bare == "seed=7"


def test_a_band_covers_only_the_steps_that_every_seed_reached():
    runs = [
        [{"steps": 0, "won": 0}, {"steps": 2}, {"steps": 4, "won": 1}],
        [{"steps": 1, "won": 0.5}, {"steps": 9, "won": 0.5}],
    ]
    steps, rates = band(runs, "won")
    assert (steps.tolist(), rates.tolist()) == ([1, 4], [[0.25, 1], [0.5, 0.5]])
