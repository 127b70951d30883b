"""What the releases wrote still opens, and work that they began can go on."""

import csv
import json
import shutil

import gymnasium as gym
import minari
import numpy as np
import pytest
from sb3_contrib import MaskablePPO

import solitaire_gym
from solitaire_gym.training.config.loading import load_config
from tests.helpers import FIXTURES
from tests.release import behaviour
from tests.release.stored import SECOND, json_lines, key_paths, unpacked


def logged_steps(run):
    with (run / "progress.csv").open(newline="") as file:
        return [int(float(row["steps"])) for row in csv.DictReader(file)]


def assert_keeps(released, now):
    """Every released key holds its released value."""
    for key, value in released.items():
        if isinstance(value, dict):
            assert_keeps(value, now[key])
        else:
            assert now[key] == value, key


@pytest.mark.slow
@pytest.mark.filterwarnings("error:algorithm")
@pytest.mark.parametrize(
    "name", ["run", "imitation-run", "mlp-run", "planner-run", "card-scorer-run", "self-play-run"]
)
def test_a_run_folder_resumes(name, tmp_path, second_runs):
    folder = FIXTURES if (FIXTURES / name).exists() else second_runs
    run = shutil.copytree(folder / name, tmp_path / name)
    before = logged_steps(run)
    more = {"steps": before[-1] + 1}
    solitaire_gym.train(run / "config.yaml", run, overrides=more, resume=True, progress=False)
    *kept, added = logged_steps(run)
    assert kept == before and added > before[-1]


def test_a_finished_sweep_resumes_with_its_results(tmp_path):
    sweep = shutil.copytree(FIXTURES / "sweep", tmp_path / "sweep")
    config = json.loads((sweep / "plan.json").read_text())["runs"][0]
    summary = solitaire_gym.sweep(config, sweep, seeds=[0, 1], deals="validation:2", resume=True)
    released = json.loads((FIXTURES / "sweep" / "sweep.json").read_text())
    assert key_paths(released) <= key_paths(summary)
    assert "chose the runs' best weights" in summary["protocol"]["departures"][-1]
    for then, now in zip(
        released["settings"][0]["runs"], summary["settings"][0]["runs"], strict=True
    ):
        assert_keeps(then, now)
        weights = f"{then['folder']}/weights.safetensors"
        assert (sweep / weights).read_bytes() == (FIXTURES / "sweep" / weights).read_bytes()


def test_stored_configs_keep_their_values():
    for released in json_lines(FIXTURES / "configs.jsonl"):
        stored, now = released["config"], load_config(released["config"]).model_dump()
        migrates = stored["algorithm"] == "planner"
        kept = ["variant", "seed", "steps", "minutes", "validation"] if migrates else stored
        assert_keeps({key: stored[key] for key in kept if key != "planner"}, now)


@pytest.mark.parametrize(
    ("name", "run"), [("exported.zip", "run"), ("card-scorer.zip", "card-scorer-run")]
)
def test_an_exported_zip_plays_as_its_run_does(name, run, second_runs):
    folder = FIXTURES if run == "run" else second_runs
    model = MaskablePPO.load(folder / name, device="cpu")
    env = gym.make("Spider1Suit-v0", observation="board", mask_repeats=True)
    observation, info = env.reset(options={"deal": 7})
    for expected in behaviour.opening(folder / run, "spider1")[:10]:
        action, _ = model.predict(observation, action_masks=info["action_mask"], deterministic=True)
        assert action == expected
        observation, *_, info = env.step(action)


def test_a_printed_position_reads_the_same():
    game = solitaire_gym.Game.from_text((SECOND / "position.txt").read_text(), "spider2")
    assert_keeps(json.loads((SECOND / "position.json").read_text()), game.to_dict())


def test_a_minari_dataset_replays_in_its_recovered_env(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(unpacked("minari", tmp_path) / "minari"))
    dataset = minari.load_dataset("spider1/greedy-v0")
    env, episode = dataset.recover_environment(), dataset[0]
    seen = [env.reset(options={"deal": 7}), *(env.step(action) for action in episode.actions)]
    assert np.array_equal([each[0] for each in seen], episode.observations)
    assert np.array_equal([each[-1]["action_mask"] for each in seen], episode.infos["action_mask"])


def test_a_solver_journal_resumes(tmp_path):
    journal = shutil.copy(FIXTURES / "journal.jsonl", tmp_path / "journal.jsonl")
    solitaire_gym.solve_deals("spider1", "0-2", records=journal, max_nodes=200_000, resume=True)
    *kept, added = json_lines(journal)
    assert kept == json_lines(FIXTURES / "journal.jsonl")
    assert added["deal"] == 2 and set(kept[0]) <= set(added)


def test_an_evaluation_gives_the_released_records(tmp_path):
    solitaire_gym.evaluate("maria", "greedy", "0-1", records=tmp_path / "now.jsonl")
    released = [
        row for row in json_lines(FIXTURES / "evaluation.jsonl") if row["agent"] == "greedy"
    ]
    for then, now in zip(released, json_lines(tmp_path / "now.jsonl"), strict=True):
        assert_keeps(then | {"seconds": now["seconds"]}, now)


@pytest.mark.parametrize("name", ["record.jsonl", "journal.jsonl", "evaluation.jsonl"])
def test_records_serve_as_demonstrations_and_as_deals(name):
    records = json_lines(FIXTURES / name)
    actions = solitaire_gym.demonstrations(FIXTURES / name).actions
    assert len(actions) >= sum(len(record["moves"]) for record in records)
    env = gym.make(
        "Maria-v0" if name == "evaluation.jsonl" else "Spider1Suit-v0", deals=FIXTURES / name
    )
    env.reset(seed=0)
    assert env.unwrapped.game.to_dict()["stock"] in [record["stock"] for record in records]
