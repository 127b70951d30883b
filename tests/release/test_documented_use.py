"""What the released manuals told users to write keeps working. Additions fail none of these."""

import hashlib
import json
from importlib.resources import files

import gymnasium as gym
import pytest
import typer.main

import solitaire_gym
from solitaire_gym.cli import app
from tests.helpers import FIXTURES
from tests.release.stored import key_paths

RELEASED = json.loads((FIXTURES / "surface.json").read_text())
LATER_NAMES = ["CardScorerPolicy", "ModelAgent", "TextPlay", "cards_by_pile", "export_minari"]
LATER_NAMES += ["moved_cards", "sample_states", "trajectories"]


def test_the_public_names_remain():
    for name in RELEASED["names"] + LATER_NAMES:
        assert getattr(solitaire_gym, name).__name__ == name
    assert issubclass(solitaire_gym.IllegalMoveError, solitaire_gym.InputError)
    assert issubclass(solitaire_gym.InputError, ValueError)


def test_the_commands_keep_their_flags():
    commands = typer.main.get_command(app).commands
    for name, released in RELEASED["commands"].items():
        flags = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        assert set(released["flags"]) <= flags, name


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


def test_a_stored_env_spec_finds_its_entry_points():
    for env_id, entry_points in RELEASED["env_ids"].items():
        single, vector = map(gym.envs.registration.load_env_creator, entry_points)
        assert isinstance(gym.make(env_id).unwrapped, single)
        assert isinstance(gym.make_vec(env_id).unwrapped, vector)


def test_summaries_keep_their_figures():
    limit = {"max_nodes": 200_000}
    for name, summary in {
        "evaluate": solitaire_gym.evaluate("spider1", ["greedy", "solver"], "0-1", **limit),
        "solve_deals": solitaire_gym.solve_deals("spider1", "0-1", **limit),
    }.items():
        released = {key for key in RELEASED["summaries"][name] if not key.startswith("settings.")}
        assert released <= key_paths(summary), name


def test_info_keeps_its_keys():
    env, envs = gym.make("Maria-v0"), gym.make_vec("Maria-v0", num_envs=2)
    vec_env = solitaire_gym.SolitaireVecEnv("maria", 2, max_steps=1)
    vec_env.reset()
    for moment, keys in {
        "reset": env.reset(seed=0)[1],
        "step": env.step(0)[-1],
        "vector reset": envs.reset(seed=0)[1],
        "vector step": envs.step([0, 0])[-1],
        "VecEnv end": key_paths(vec_env.step([0, 0])[-1]),
    }.items():
        assert set(RELEASED["info"][moment]) <= set(keys), moment


def test_the_named_sets_of_deals_are_unchanged():
    for name, digest in RELEASED["deal_sets"].items():
        lines = (files("solitaire_gym.seeds") / name.removeprefix("seeds/")).read_text()
        deals = [line for line in lines.splitlines() if line[0] != "#"]
        assert hashlib.sha256(" ".join(deals).encode()).hexdigest() == digest, name
