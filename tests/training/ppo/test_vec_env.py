"""`SolitaireVecEnv` against single envs, alone and in Stable-Baselines3's own `DummyVecEnv`."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv, VecVideoRecorder

from solitaire_gym import Game, InputError, SolitaireVecEnv
from tests.envs.test_vector import GAMES, KEYS, OPTIONS, choose
from tests.helpers import IDS

DEAL = np.array([121, 121])


def both(**options):
    dummy = DummyVecEnv([partial(gym.make, "Maria-v0", **options)] * 2)
    return SolitaireVecEnv("maria", 2, **options), dummy


def deals(envs):
    return [info["deal"] for info in envs.reset_infos]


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


@pytest.mark.parametrize(
    "options",
    [
        None,
        {"deal": 3},
        {"deal": "test:5"},
        {"deal": "test:2"},
        [{"deal": 3}, {}],
        [{"position": Game.deal("maria", 1).to_dict()}, {"deal": "0-99"}],
    ],
    ids=range(6),
)
def test_options_and_reset_infos_are_those_of_a_dummy(options):
    ours, dummy = both(max_steps=1)
    ours.seed([3, 4])
    dummy.seed(3)
    for envs in (ours, dummy):
        envs.set_options(options)
    # Options hold for one reset, and a game that restarts by itself has its own reset info.
    for call in (lambda envs: envs.reset(), lambda envs: envs.step(DEAL)[0]) * 2:
        assert np.array_equal(call(ours), call(dummy))
        np.testing.assert_equal(ours.reset_infos, dummy.reset_infos)


def test_an_ending_has_all_the_info_of_a_dummy():
    ours, dummy = both(max_steps=1, deals=7)
    for envs in (ours, dummy):
        envs.reset()
    info, expected = ours.step(DEAL)[3][0], dummy.step(DEAL)[3][0]
    episode = info.pop("episode")
    np.testing.assert_equal(info, expected)
    assert (episode["r"], episode["l"]) == (-0.002, 1) and episode["t"] >= 0


def test_wrong_options_are_refused():
    envs = SolitaireVecEnv("maria", 2)
    for options, message in [([{}], "for 2 games"), ({"dael": 1}, "did you mean 'deal'")]:
        envs.set_options(options)
        with pytest.raises(InputError, match=message):
            envs.reset()


def test_a_seed_waits_for_the_next_reset():
    plain, reseeded = (SolitaireVecEnv("maria", np.int8(2), max_steps=1) for _ in range(2))
    for envs in (plain, reseeded):
        assert envs.seed(np.uint8(255)) == [255, 256]
        envs.reset()
    first = deals(plain)
    reseeded.seed(255)
    for envs in (plain, reseeded):
        envs.step(DEAL)
    assert deals(reseeded) == deals(plain) != first
    reseeded.reset()
    assert deals(reseeded) == first
    drawn = plain.seed()[0]
    reseeded.seed(drawn)
    assert np.array_equal(plain.reset(), reseeded.reset())


@pytest.mark.parametrize("mode", ["rgb_array", "ansi", "human"])
def test_rendering_is_that_of_a_dummy(mode, monkeypatch, capsys):
    monkeypatch.delenv("DISPLAY", raising=False)
    shown = []
    for envs in both(render_mode=mode):
        envs.set_options([{"deal": 1}, {"deal": 2}])
        envs.reset()
        envs.step(DEAL)
        shown.append([envs.render_mode, envs.render(), envs.env_method("render", indices=1)])
        shown[-1].append(capsys.readouterr().out)
        envs.close()
    np.testing.assert_equal(*shown)
    assert shown[0][2][0] is not None or "stock 67" in shown[0][3]


def test_a_games_methods_and_attributes_are_those_of_a_dummy():
    answers = []
    for envs in both(deals=7):
        envs.reset()
        envs.step(DEAL)
        moves = envs.env_method("move_for", 121, indices=[1]) + envs.get_attr("last_move")
        answers.append([*map(str, moves), envs.env_method("actions_for", move="deal")])
        assert not envs.has_attr("no_such_thing")
    assert answers == [["deal", "deal", "deal", [[121], [121]]]] * 2


def test_a_game_has_what_a_single_env_has():
    ours, dummy = both(deals=7)
    single = {name for name in dir(dummy.envs[0].unwrapped) if not name.startswith("_")}
    wrapping = {"get_wrapper_attr", "has_wrapper_attr", "set_wrapper_attr"}
    of_the_batch = {"np_random", "np_random_seed", "reset", "step"}
    assert {name for name in single if not ours.has_attr(name)} == wrapping | of_the_batch
    answers = []
    for envs in (ours, dummy):
        envs.reset()
        [state] = envs.env_method("get_state", indices=-1)
        envs.step(DEAL)
        answer = [envs.env_method("set_state", state, indices=0), envs.get_attr("variant")]
        answer += [envs.get_attr("action_masks", 1)[0](), envs.get_attr("spec")[0].kwargs["deals"]]
        answers.append([*answer, [game.to_dict() for game in envs.get_attr("game")]])
    np.testing.assert_equal(*answers)


@pytest.mark.slow
def test_a_video_can_be_recorded(tmp_path):
    batch = SolitaireVecEnv("maria", 2, render_mode="rgb_array")
    envs = VecVideoRecorder(batch, str(tmp_path), lambda step: step == 0)
    envs.reset()
    envs.step(DEAL)
    envs.close()
    [video] = tmp_path.glob("*.mp4")
    assert video.stat().st_size > 10_000
