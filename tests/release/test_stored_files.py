"""What release 0.1.0 wrote still opens, and work that it began can go on."""

import csv
import json
import shutil

import gymnasium as gym
import pytest
from sb3_contrib import MaskablePPO

import solitaire_gym
from solitaire_gym.training.config.loading import load_config
from tests.helpers import FIXTURES
from tests.release import behaviour, surface


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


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
@pytest.mark.parametrize("name", ["run", "imitation-run", "mlp-run", "planner-run"])
def test_a_run_folder_resumes(name, tmp_path):
    run = shutil.copytree(FIXTURES / name, tmp_path / name)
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
    assert set(surface.key_paths(released)) <= set(surface.key_paths(summary))
    for then, now in zip(
        released["settings"][0]["runs"], summary["settings"][0]["runs"], strict=True
    ):
        assert_keeps(then, now)
        weights = f"{then['folder']}/weights.safetensors"
        assert (sweep / weights).read_bytes() == (FIXTURES / "sweep" / weights).read_bytes()


def test_the_shipped_configs_keep_their_values():
    for released in json_lines(FIXTURES / "configs.jsonl"):
        assert_keeps(released["config"], load_config(released["name"]).model_dump())


def test_an_exported_zip_plays_as_its_run_does():
    model = MaskablePPO.load(FIXTURES / "exported.zip", device="cpu")
    env = gym.make("Spider1Suit-v0", observation="board", mask_repeats=True)
    observation, info = env.reset(options={"deal": 7})
    for expected in behaviour.opening(FIXTURES / "run", "spider1")[:10]:
        action, _ = model.predict(observation, action_masks=info["action_mask"], deterministic=True)
        assert action == expected
        observation, *_, info = env.step(action)


def test_a_solver_journal_resumes(tmp_path):
    journal = shutil.copy(FIXTURES / "journal.jsonl", tmp_path / "journal.jsonl")
    solitaire_gym.solve_deals("spider1", "0-2", records=journal, max_nodes=200_000, resume=True)
    *kept, added = json_lines(journal)
    assert kept == json_lines(FIXTURES / "journal.jsonl")
    assert added["deal"] == 2 and set(kept[0]) <= set(added)


def test_an_evaluation_gives_the_released_records(tmp_path):
    agents = {"greedy": "greedy", "ppo": "shipped:maria"}  # What `ppo` named in that release.
    solitaire_gym.evaluate("maria", agents, "0-1", records=tmp_path / "now.jsonl")
    released = json_lines(FIXTURES / "evaluation.jsonl")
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
