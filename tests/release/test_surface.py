"""A program written against release 0.1.0 keeps working. Additions fail none of these."""

import hashlib
import json
from functools import reduce

import gymnasium as gym
import pytest

import solitaire_gym
from tests.helpers import FIXTURES
from tests.release import surface

RELEASED = json.loads((FIXTURES / "surface.json").read_text())


@pytest.fixture(scope="module")
def objects():
    return surface.public_objects()


def missing(released, now):
    """For each group of names, those that have gone."""
    gone = {group: set(names) - set(now.get(group, ())) for group, names in released.items()}
    return {group: names for group, names in gone.items() if names}


def test_names_and_members_remain(objects):
    assert set(RELEASED["names"]) <= set(solitaire_gym.__all__)
    now = {
        name: dir(objects[name]) + surface.members(objects[name]) for name in RELEASED["members"]
    }
    assert missing(RELEASED["members"], now) == {}
    assert issubclass(solitaire_gym.IllegalMoveError, solitaire_gym.InputError)
    assert issubclass(solitaire_gym.InputError, ValueError)


@pytest.mark.parametrize(
    ("name", "released"), RELEASED["signatures"].items(), ids=RELEASED["signatures"]
)
def test_a_released_call_still_fits(name, released, objects):
    owner, *attributes = name.split(".")
    listed = surface.parameters(reduce(getattr, attributes, objects[owner]))
    now, kinds = {each["name"]: each for each in listed}, {each["kind"] for each in listed}
    for place, parameter in enumerate(released):
        if parameter["kind"].startswith("VAR_"):
            continue
        if parameter["kind"] == "POSITIONAL_OR_KEYWORD":
            assert (listed[place]["name"], listed[place]["kind"]) == (
                parameter["name"],
                parameter["kind"],
            )
        if parameter["name"] not in now:
            assert "VAR_KEYWORD" in kinds, parameter
        elif "default" in parameter:
            # None may stand for the same default, so that giving a value can be told from not.
            assert now[parameter["name"]].get("default") in (parameter["default"], "None")
    required = {
        each["name"] for each in listed if "default" not in each and "VAR" not in each["kind"]
    }
    assert required <= {each["name"] for each in released}


@pytest.mark.parametrize(
    "make",
    [
        gym.make,
        gym.make_vec,
        lambda *id_, **options: solitaire_gym.SolitaireVecEnv(*id_, 2, **options),
    ],
    ids=["make", "make_vec", "VecEnv"],
)
def test_the_envs_take_every_released_keyword(make):
    options = {"observation": "board", "reward": "sparse", "mask_repeats": True, "reveal": True}
    options |= {"on_illegal": "raise", "max_steps": 9, "patience": 5, "deals": "test:3"}
    assert make("Maria-v0", **options).observation_space.shape[-1] == 128


@pytest.mark.parametrize(
    ("env_id", "entry_points"), RELEASED["env_ids"].items(), ids=RELEASED["env_ids"]
)
def test_a_stored_env_spec_finds_its_entry_points(env_id, entry_points):
    single, vector = map(gym.envs.registration.load_env_creator, entry_points)
    assert isinstance(gym.make(env_id).unwrapped, single)
    assert isinstance(gym.make_vec(env_id).unwrapped, vector)


@pytest.mark.parametrize(
    ("name", "released"), RELEASED["commands"].items(), ids=RELEASED["commands"]
)
def test_a_released_command_line_still_fits(name, released):
    now = surface.commands()[name]
    assert len(now["arguments"]) >= len(released["arguments"])
    assert sum(now["arguments"]) <= sum(released["arguments"])
    for flag, then in released["flags"].items():
        assert now["flags"][flag]["takes_value"] == then["takes_value"], flag
        if not then["required"]:
            assert now["flags"][flag]["default"] in (then["default"], None), flag
    for flag, each in now["flags"].items():
        assert not each["required"] or released["flags"][flag]["required"], flag


def test_the_routes_answer_with_their_keys():
    now = surface.route_keys((FIXTURES / "record.jsonl").read_text())
    assert missing(RELEASED["routes"], now) == {}


def test_summaries_keep_their_keys():
    assert missing(RELEASED["summaries"], surface.summary_keys()) == {}


def test_info_keeps_its_keys():
    assert missing(RELEASED["info"], surface.info_keys()) == {}


def test_shipped_weights_and_sets_of_deals_are_unchanged():
    shipped = surface.shipped_files()
    for name, digest in RELEASED["weights"].items():
        assert hashlib.sha256(shipped[name].read_bytes()).hexdigest() == digest, name
    for name, digest in RELEASED["deal_sets"].items():
        deals = [line for line in shipped[name].read_text().splitlines() if line[0] != "#"]
        assert hashlib.sha256(" ".join(deals).encode()).hexdigest() == digest, name
