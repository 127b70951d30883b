import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from solitaire_gym import IllegalMoveError, InputError, SolitaireVecEnv
from solitaire_gym.envs.runtime.threads import share_out
from tests.helpers import IDS, ROOT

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


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("options", OPTIONS)
def test_the_sb3_env_matches_single_envs(env_id, options):
    envs, chance = SolitaireVecEnv(env_id, GAMES, **options), np.random.default_rng(0)
    singles = [gym.make(env_id, **options) for _ in range(GAMES)]
    envs.set_options([{"deal": deal} for deal in range(GAMES)])
    shown = [env.reset(options={"deal": deal})[0] for deal, env in enumerate(singles)]
    assert np.array_equal(envs.reset(), shown)
    for _ in range(100):
        masks = envs.env_method("action_masks")
        assert np.array_equal(masks, [env.unwrapped.action_masks() for env in singles])
        actions = choose(masks, chance)
        observations, rewards, dones, infos = envs.step(actions)
        for game, env in enumerate(singles):
            observation, reward, terminated, truncated, info = env.step(actions[game])
            assert (rewards[game], dones[game]) == (np.float32(reward), terminated or truncated)
            if dones[game]:
                assert np.array_equal(infos[game]["terminal_observation"], observation)
                assert infos[game]["TimeLimit.truncated"] == truncated
                assert all(infos[game][key] == info[key] for key in KEYS if key != "deal")
                fresh = envs.get_attr("game", game)[0].to_dict()
                observation, _ = env.reset(options={"position": fresh})
            assert np.array_equal(observations[game], observation)
    assert envs.has_attr("action_masks") and envs.get_attr("render_mode") == [None] * GAMES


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


def test_a_short_soak_with_bounds_checks():
    command = [sys.executable, "-m", "benchmarks.soak", "--steps", "1e6"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "every card accounted for" in result.stdout, result.stderr


@pytest.mark.parametrize(("size", "threads"), [(1, 1), (3, 3), (9, 2), (1000, 7)])
def test_threads_share_out_every_game_once(size, threads):
    visits = np.zeros(size, int)
    share_out(lambda part: np.add(visits[part], 1, out=visits[part]), size, threads)
    assert (visits == 1).all()
