import json
import resource
import sys

import filelock
import gymnasium as gym
import minari
import numpy as np
import pytest

from solitaire_gym import Game, InputError, demonstrations, evaluate, export_minari, trajectories
from tests.helpers import almost_won, contents

OPTIONS = {"observation": "board", "reward": "score", "mask_repeats": False}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    evaluate("spider1", "random", [0, 1, almost_won("spider1")], records=path)
    return path


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("options", [{}, OPTIONS])
def test_an_episode_is_what_the_env_gives(records, options):
    env, lines = (
        gym.make("Spider1Suit-v0", max_steps=2000, **options),
        records.read_text().splitlines(),
    )
    for line, episode in zip(lines, trajectories(records, **options), strict=True):
        observation, info = env.reset(options={"position": (record := json.loads(line))})
        assert len(episode["actions"]) == len(record["moves"])
        rows = (episode[key] for key in ("observations", "masks", "actions", "rewards"))
        for seen, mask, action, reward in zip(*rows, strict=True):
            assert np.array_equal(seen, observation) and np.array_equal(mask, info["action_mask"])
            observation, paid, terminated, _, info = env.step(action)
            assert paid == reward
        assert np.array_equal(episode["final_observation"], observation)
        assert np.array_equal(episode["final_mask"], info["action_mask"])
        assert (episode["terminated"], episode["truncated"]) == (terminated, not terminated)
        assert (episode["won"], episode["deal"]) == (record["won"], record["deal"])


def test_records_are_read_only_as_they_are_needed(tmp_path):
    good = json.dumps(almost_won("maria") | {"moves": ["0>f"], "won": True})
    (path := tmp_path / "games.jsonl").write_text(f"{good}\n{good.replace('0>f', '0>1')}\n")
    episodes = trajectories(path, reward="sparse")
    assert next(episodes)["rewards"].tolist() == [1]
    with pytest.raises(InputError, match="line 2: the record says won"):
        next(episodes)


def test_a_record_that_repeats_needs_plain_masks():
    record = almost_won("maria") | {"moves": ["0>1", "1>0"]}
    assert next(trajectories([record], mask_repeats=False))["truncated"]
    with pytest.raises(InputError, match="action 2 repeats"):
        next(trajectories([record]))
    masks = demonstrations([record, record | {"moves": ["0>1", "1>f"]}]).masks
    assert masks[1].sum() > masks[3].sum(), "only the game that repeats goes without the mask"


def test_minari_loads_the_export(records, datasets):
    assert export_minari(records, "spider1/random-v0", **OPTIONS) == datasets / "spider1/random-v0"
    assert list(minari.list_local_datasets()) == ["spider1/random-v0"]
    dataset, episodes = (
        minari.load_dataset("spider1/random-v0"),
        [*trajectories(records, **OPTIONS)],
    )
    assert dataset.total_steps == sum(len(each["actions"]) for each in episodes)
    for stored, episode in zip(dataset.iterate_episodes(), episodes, strict=True):
        assert np.array_equal(stored.observations[:-1], episode["observations"])
        assert np.array_equal(stored.observations[-1], episode["final_observation"])
        assert np.array_equal(stored.infos["action_mask"][:-1], episode["masks"])
        assert np.array_equal(
            [stored.actions, stored.rewards], [episode["actions"], episode["rewards"]]
        )
        assert stored.infos["is_success"][-1] == episode["won"]
        assert np.flatnonzero(stored.terminations ^ stored.truncations).tolist() == [
            len(stored) - 1
        ]


def test_an_episode_says_who_played_it_and_replays_in_the_recovered_env(records, datasets):
    games = [json.loads(line) for line in records.read_text().splitlines()]
    games += [games[2] | {"deal": 5, "agent": "solver", "verdict": "winnable"}]
    export_minari(games, "mixed-v0")
    dataset = minari.load_dataset("mixed-v0")
    env, about = dataset.recover_environment(), [*dataset.storage.get_episode_metadata(range(4))]
    assert [(each.get("deal"), each["agent"], each["sees_all"]) for each in about] == [
        *((deal, "random", False) for deal in (0, 1, None)),
        (None, "solver", True),
    ]
    for episode, each in zip(dataset, about, strict=True):
        seen = [env.reset(options=each["options"]), *map(env.step, episode.actions)]
        assert np.array_equal([step[0] for step in seen], episode.observations)
        assert np.array_equal([s[-1]["action_mask"] for s in seen], episode.infos["action_mask"])


@pytest.mark.slow
def test_a_write_that_fails_is_an_error_and_leaves_nothing_even_of_a_killed_export(
    records, datasets
):
    for name in ("killed", "busy"):
        (datasets / f".partial-{name}" / "dataset").mkdir(parents=True)
    list(trajectories(records))  # Compiled code is stored before files get a limit.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with filelock.FileLock(datasets / ".partial-busy" / "lock"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
        try:
            with pytest.raises(OSError, match="full disk"):
                export_minari(records, "large-v0")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in datasets.iterdir()] == [".partial-busy"]


def test_a_failed_export_leaves_nothing_and_replaces_nothing(records, datasets, monkeypatch):
    export_minari(records, "first-v0")
    before, won = contents(datasets), almost_won("maria") | {"moves": ["0>f"]}
    for given, name, cause in [
        (records, "first-v0", "already exists"),
        (records, "../second-v0", "name is like"),
        (records, "second", "name is like"),
        ([won, almost_won("spider1")], "second-v0", "mix maria and spider1"),
        ([Game.deal("maria", 0).to_dict()], "second-v0", "no moves"),
    ]:
        with pytest.raises(InputError, match=cause):
            export_minari(given, name)
    assert contents(datasets) == before and len([*datasets.iterdir()]) == 1
    monkeypatch.setitem(sys.modules, "minari", None)
    with pytest.raises(InputError, match=r"\[minari\] extra"):
        export_minari(records, "second-v0")
