"""Autoreset modes and `reset_mask` against Gymnasium's own, and batches that mix variants."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from solitaire_gym import Game, InputError, sample_states
from tests.helpers import IDS, NAMES, almost_won

GAMES, SPIDERS = 6, NAMES[:3]
SEEDS = list(range(GAMES))


def assert_same(ours, theirs):
    """Gymnasium leaves zeros for a game that lacks a key, so only the others are compared."""
    assert {key for key in ours if "suits" not in key} == set(theirs)
    for key in (key for key in theirs if key[0] != "_"):
        assert np.array_equal(having := ours[f"_{key}"], theirs[f"_{key}"])
        if key == "final_info":
            assert_same(ours[key], theirs[key])
        else:
            assert np.array_equal(list(ours[key][having]), list(theirs[key][having])), key


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("deals", [None, "winnable"])
def test_a_mixed_batch_matches_single_envs_in_every_mode(mode, deals):
    options = {"patience": 4, "max_steps": 25, "mask_repeats": True, "deals": deals}
    native = gym.make_vec(IDS[0], GAMES, variants=SPIDERS, autoreset_mode=mode, **options)
    makers = [lambda each=each: gym.make(each, **options) for each in IDS[:3] * 2]
    singles = SyncVectorEnv(makers, autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] is native.autoreset_mode is mode
    (_, info), _ = native.reset(seed=SEEDS), singles.reset(seed=SEEDS)
    chance, ends = np.random.default_rng(0), 0
    for step in range(90):
        masks = native.action_masks()
        actions = (masks * chance.random(masks.shape)).argmax(axis=1)
        (*ours, info), (*theirs, other) = native.step(actions), singles.step(actions)
        assert all(map(np.array_equal, ours, theirs)) and info["suits"].tolist() == [1, 2, 4] * 2
        assert_same(info, other)
        ended = ours[2] | ours[3]
        ends += ended.sum()
        marked = (ended & (mode is AutoresetMode.DISABLED)) | (chance.random(GAMES) < 0.02)
        if marked.any():
            seed = [step + each for each in SEEDS] if step % 2 else None
            (seen, info), (expected, other) = (
                envs.reset(seed=seed, options={"reset_mask": marked}) for envs in (native, singles)
            )
            assert np.array_equal(seen, expected)
            assert_same(info, other)
    assert ends > 2 * GAMES


def test_a_mode_belongs_to_one_env():
    assert gym.make_vec(IDS[0], 1, autoreset_mode="same_step").autoreset_mode.value == "SameStep"
    assert gym.make_vec(IDS[0], 1).metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP


def test_without_autoreset_a_finished_game_waits():
    envs = gym.make_vec("Maria-v0", 1, autoreset_mode="Disabled", on_illegal="raise")
    envs.reset(options={"position": almost_won("maria")})
    won, later = (envs.step(np.array([10])) for _ in range(2))
    assert won[1] > 0 and later[1] == 0 and later[2] and np.array_equal(won[0], later[0])


@pytest.mark.parametrize(
    ("deal", "expected"),
    [
        (7, [7, 1, 7]),
        ("7-9", [7, 1, 9]),
        ("7-8", [7, 1, 8]),
        ([7, 8], [7, 1, 8]),
        (np.array([7, 8, 9]), [7, 1, 9]),
    ],
)
def test_a_reset_mask_takes_deals(deal, expected):
    envs = gym.make_vec("Maria-v0", 3)
    envs.reset(options={"deal": 1})
    options = {"reset_mask": np.array([True, False, True]), "deal": deal}
    assert envs.reset(options=options)[1]["deal"].tolist() == expected and len(options) == 2


def test_a_new_mix_begins_as_each_game_restarts():
    envs = gym.make_vec(IDS[0], 2, max_steps=2, observation="board")
    assert "suits" not in envs.reset(seed=0)[1]
    envs.set_variants(["spider4", "spider2"])
    steps = [envs.step(np.zeros(2, int)) for _ in range(3)]
    assert [info["suits"].tolist() for *_, info in steps] == [[1, 1], [1, 1], [4, 2]]
    boards, info = envs.reset(options={"deal": "5-6"})
    assert [envs.game(0), envs.game(1)] == [Game.deal("spider4", 5), Game.deal("spider2", 6)]
    states = sample_states([f"spider{suits}" for suits in info["suits"]], boards)
    assert envs.set_state(states[::-1])[1]["suits"].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gym.make_vec(IDS[0], 2, variants=["spider1", "maria"]), "only Spider"),
        (lambda: gym.make_vec("Maria-v0", 2, variants=["spider1"]), "only Spider"),
        (lambda: gym.make_vec(IDS[0], 2, variants=[]), "empty"),
        (lambda: gym.make_vec(IDS[0], 2, variants=SPIDERS), "list of 3"),
        (lambda: gym.make_vec(IDS[0], 2, autoreset_mode="never"), "autoreset_mode"),
        (lambda: gym.make_vec(IDS[0], 2).reset(options={"reset_mask": [0, 1]}), "2 bools"),
        (
            lambda: gym.make_vec(IDS[0], 2).reset(options={"reset_mask": [False, True]}),
            "call reset",
        ),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
