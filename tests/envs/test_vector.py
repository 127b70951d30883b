import pickle
import subprocess
import sys
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
import torch

from solitaire_gym import IllegalMoveError, InputError
from solitaire_gym.envs.runtime.episodes import ENDS
from solitaire_gym.envs.runtime.threads import share_out
from tests.helpers import IDS, ROOT, almost_won

GAMES = 5
KEYS = ("end", "is_success", "score", "deal", "illegal_action")
OPTIONS = [{"max_steps": 40}, {"max_steps": 40, "observation": "board", "mask_repeats": True}]


def choose(masks, chance):
    """Mostly legal actions, with an illegal one now and then."""
    legal = (masks * (1 + chance.random(masks.shape))).argmax(axis=1)
    return np.where(chance.random(len(masks)) < 0.1, 0, legal)


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("options", OPTIONS)
def test_the_vector_env_matches_single_envs(env_id, options):
    native = gym.make_vec(env_id, GAMES, threads=2, **options)
    singles = gym.make_vec(env_id, GAMES, vectorization_mode="sync", **options)
    chance, seeds = np.random.default_rng(0), list(range(GAMES))
    ours, theirs, ends = native.reset(seed=seeds), singles.reset(seed=seeds), 0
    for _ in range(100):
        for one, other in zip(ours[:-1], theirs[:-1], strict=True):
            assert np.array_equal(one, other) and one.dtype == other.dtype
        assert all(np.array_equal(ours[-1][key], theirs[-1][key]) for key in ("action_mask", *KEYS))
        actions = choose(ours[-1]["action_mask"], chance)
        ours, theirs = native.step(actions), singles.step(actions)
        ends += (ours[2] | ours[3]).sum()
    assert ends >= GAMES


def test_nearby_seeds_share_no_deals():
    envs = gym.make_vec("Maria-v0", 64)
    first, second, again = (set(envs.reset(seed=seed)[1]["deal"]) for seed in (0, 1, 0))
    assert first == again and len(first | second) == 128


def test_results_are_not_reused_buffers():
    envs = gym.make_vec("Maria-v0", 2, max_episode_steps=1)
    observations, info = envs.reset(seed=0)
    kept = observations.copy(), info["action_mask"].copy()
    assert envs.step(np.array([121, 121]))[3].all()
    assert np.array_equal(observations, kept[0]) and np.array_equal(info["action_mask"], kept[1])


@pytest.mark.parametrize(
    "actions", [[0], [0, -1], [0, 122], [0.0, 1.0], [[0, 1]], [0, 2**63], None]
)
def test_bad_actions_never_reach_compiled_code(actions):
    envs = gym.make_vec("Maria-v0", 2)
    envs.reset()
    with pytest.raises(InputError, match="action"):
        envs.step(actions)


def test_a_strict_batch_moves_no_game_when_one_action_is_illegal():
    envs = gym.make_vec("Maria-v0", 2, on_illegal="raise")
    envs.reset()
    with pytest.raises(IllegalMoveError, match="game 1"):
        envs.step([121, 0])
    assert envs.game(0).to_dict()["waste"] == []


def test_limits_and_order_of_calls():
    with pytest.raises(InputError, match="num_envs"):
        gym.make_vec("Maria-v0", 10**9)
    with pytest.raises(InputError, match="reset"):
        gym.make_vec("Maria-v0", 1).step([0])


@pytest.mark.slow
def test_a_short_soak_with_bounds_checks():
    command = [sys.executable, "-m", "benchmarks.soak", "--steps", "1e6"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "every card accounted for" in result.stdout, result.stderr


@pytest.mark.parametrize(("size", "threads"), [(1, 1), (3, 3), (9, 2), (1000, 7)])
def test_threads_share_out_every_game_once(size, threads):
    visits = np.zeros(size, int)
    share_out(lambda part: np.add(visits[part], 1, out=visits[part]), size, threads)
    assert (visits == 1).all()


MODES = ["vector_entry_point", "sync", pytest.param("async", marks=pytest.mark.slow)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("limits", "steps"),
    [
        ({"max_steps": 5, "max_episode_steps": 50}, 5),
        ({"max_steps": 50, "max_episode_steps": 5}, 5),
        ({"max_steps": 5, "max_episode_steps": -1}, 5),
        ({"max_episode_steps": 1001}, 1000),
    ],
)
def test_the_lower_step_limit_holds_in_every_mode(mode, limits, steps):
    with closing(gym.make_vec("Maria-v0", 1, mode, **limits)) as envs:
        envs.reset(seed=0)
        truncations = [envs.step(np.array([0]))[3][0] for _ in range(steps)]
    assert truncations == [False] * (steps - 1) + [True]


def test_a_batch_can_be_turned_into_tensors():
    pytest.importorskip("numpy", "2.1", reason="Gymnasium's NumpyToTorch needs NumPy 2.1")
    envs = gym.wrappers.vector.NumpyToTorch(gym.make_vec("Maria-v0", 2, max_steps=1))
    _, info = envs.reset(seed=0)
    assert all(map(torch.is_tensor, info.values())) and info["end"].tolist() == [0, 0]
    *_, truncated, info = envs.step(torch.tensor([121, 121]))
    assert truncated.all() and info["end"].tolist() == [ENDS.index("step_limit")] * 2


def test_the_ends_of_a_batch_still_read_as_names():
    envs = gym.make_vec("Maria-v0", 2, max_steps=1)
    envs.reset(options={"position": almost_won("maria")})
    end = envs.step(np.array([10, 0]))[4]["end"]
    assert end.tolist() == ["won", "step_limit"] and type(end[0]) is str
    assert type(end == "won") is np.ndarray and (end == "won").tolist() == [True, False]
    assert type((end == "won").sum()) is np.int64
    assert pickle.loads(pickle.dumps(end)).tolist() == ["won", "step_limit"]


def test_gymnasiums_vector_wrappers_read_the_info():
    def info_through(wrapper):
        envs = wrapper(gym.make_vec("Maria-v0", 2, max_steps=1))
        envs.reset(seed=0)
        return envs.step(np.array([121, 121]))[4]

    assert info_through(gym.wrappers.vector.RecordEpisodeStatistics)["episode"]["l"][1] == 1
    assert info_through(gym.wrappers.vector.DictInfoToList)[1]["end"] == "step_limit"
