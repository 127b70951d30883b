"""What holds for every registered id."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_sb3

from solitaire_gym import Game, IllegalMoveError, InputError, MaskInObservation
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import tables_of
from solitaire_gym.envs.observations.reading import visible_tables
from tests.helpers import IDS, after_random_moves, almost_won, endgame, reshuffled, run_of, spider

every_id = pytest.mark.parametrize("env_id", IDS)
both_observations = pytest.mark.parametrize("observation", ["flat", "board"])


def layout(game):
    """The cards alone, without the count of moves."""
    return str(game.to_dict() | {"moves_made": 0})


def play(env, seed, steps, **options):
    """Random masked play. Yields the game before each step, the action, and the step's results."""
    env.action_space.seed(seed)
    _, info = env.reset(seed=seed, options=options)
    for _ in range(steps):
        if info["end"]:
            return
        before, action = env.unwrapped.game, env.action_space.sample(info["action_mask"])
        results = env.step(action)
        info = results[-1]
        yield before, action, results


@pytest.mark.slow
def test_importing_registers_the_ids_without_torch():
    code = (
        "import sys, gymnasium; e = gymnasium.make('solitaire_gym:Maria-v0'); e.reset(); e.step(0);"
        f"assert set({IDS}) <= set(gymnasium.registry) and 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@every_id
@both_observations
def test_both_checkers_pass_without_warnings(env_id, observation, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    env = gym.make(env_id, observation=observation)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)
        check_for_sb3(env)


@every_id
def test_actions_are_exactly_the_legal_moves(env_id):
    env, variant = gym.make(env_id, mask_repeats=False).unwrapped, find_variant(env_id).name
    for seed in range(6):
        for before, _, (*_, info) in play(env, seed, 6, position=endgame(variant, seed, 0.02)):
            before.play(env.last_move)
            assert before.to_dict() == env.game.to_dict() and info["score"] == before.score
            routes = {move: env.actions_for(move) for move in before.legal_moves()}
            direct = {route[0]: move for move, route in routes.items() if len(route) == 1}
            assert sorted(direct) == np.flatnonzero(info["action_mask"]).tolist()
            assert all(env.move_for(action) == move for action, move in direct.items())
            assert np.array_equal(env.action_masks(), info["action_mask"])


def test_a_split_reaches_any_empty_column_in_two_actions():
    env = gym.make("Spider1Suit-v0").unwrapped
    env.reset(options={"position": spider([run_of("KQJT98765432"), ["AS"]])})
    expected = env.game
    expected.play("0>7x3")
    for action in env.actions_for("0>7x3"):
        env.step(action)
    assert layout(env.game) == layout(expected)


@every_id
@both_observations
def test_hidden_cards_change_nothing_unless_revealed(env_id, observation):
    fair, seeing = (gym.make(env_id, observation=observation, reveal=r) for r in (False, True))
    for moves in (0, 15, 40):
        position = after_random_moves(find_variant(env_id).name, moves, moves).to_dict()
        twins = [{"position": each} for each in (position, reshuffled(position, 1))]
        (one, one_info), (other, other_info) = (fair.reset(options=twin) for twin in twins)
        assert np.array_equal(one, other) and one in fair.observation_space
        assert np.array_equal(one_info["action_mask"], other_info["action_mask"])
        assert not np.array_equal(*(seeing.reset(options=twin)[0] for twin in twins))


@every_id
def test_the_board_observation_loses_nothing_visible(env_id):
    env = gym.make(env_id, observation="board")
    for _, _, (board, *_) in play(env, 1, 150):
        true, rebuilt = (
            tables_of(env.unwrapped.game)[0],
            visible_tables(find_variant(env_id), board)[0],
        )
        in_play = true["start"][12]
        assert np.array_equal(rebuilt["cards"][:in_play], np.minimum(true["cards"][:in_play], 64))
        assert all(
            np.array_equal(rebuilt[key], true[key]) for key in ("start", "foundations", "runs")
        )


@pytest.mark.parametrize(
    ("piles", "face_down", "can_move"),
    [
        (["KQJT9", "2A8", "73654"], [], [0, 4, 0]),
        (["KQJT9", "2A8", "73654"], [0, 2], [0, 6, 0]),
        (["KQJT9", "8", "762A543"], [], [0, 6, 0]),
        (["JQK", "8T9", "3A24576"], [], [4, 4, 4]),
        (["JQK", "8T9", "3A24576"], [0, 2], [0, 6, 0]),
    ],
)
def test_the_flat_observation_marks_what_can_move(piles, face_down, can_move):
    position = spider([run_of(pile) for pile in piles], face_down)
    seen, _ = gym.make("Spider1Suit-v0").reset(options={"position": position})
    assert seen[8:165:15].tolist() == can_move + [0] * (11 - len(can_move))
    assert seen[166] == 0


@every_id
def test_rewards(env_id):
    variant = find_variant(env_id).name
    for seed in range(8):
        start = endgame(variant, seed, 0.0)
        shaped, sparse, score = (
            list(play(gym.make(env_id, reward=kind), seed, 60, position=start))
            for kind in ("shaped", "sparse", "score")
        )
        assert [step[1] for *_, step in sparse] == [step[-1]["is_success"] for *_, step in sparse]
        assert all(step[1] == step[-1]["score"] - before.score for before, _, step in score)
        total, totals = 0.0, {}
        for before, _, step in shaped:
            assert total <= totals.get(layout(before), np.inf), "a cycle earned something"
            totals[layout(before)] = total
            total += step[1]


@every_id
def test_the_rewards_of_a_winning_move(env_id):
    variant = find_variant(env_id).name
    move, shaped, score = ("1>0x1", 1.618, 99) if "spider" in variant else ("0>f", 1.048, 1)
    for kind, expected in (("shaped", shaped), ("sparse", 1), ("score", score)):
        env = gym.make(env_id, reward=kind)
        env.reset(options={"position": almost_won(variant)})
        [action] = env.unwrapped.actions_for(move)
        assert env.step(action)[1:3] == (pytest.approx(expected), True)


@every_id
def test_masking_repeats_masks_them_and_nothing_else(env_id):
    env, masked = gym.make(env_id).unwrapped, 0
    seen = set()
    for before, _, (*_, info) in play(env, 3, 120):
        seen.add(layout(before))
        for move in env.game.legal_moves():
            action, *detour = env.actions_for(move)
            after = env.game
            after.play(move)
            if not detour:
                assert info["action_mask"][action] == (layout(after) not in seen)
                masked += not info["action_mask"][action]
    assert masked


@pytest.mark.parametrize(
    ("options", "end", "truncates"),
    [
        ({"mask_repeats": True}, "repeats", False),
        ({"max_steps": 5}, "step_limit", True),
        ({"patience": 4}, "no_progress", False),
    ],
)
def test_info_says_why_an_episode_ended(options, end, truncates):
    aces = [["AS"]] * 8
    rest = [card for card in run_of("23456789TJQK") for _ in range(8)]
    for card in ("9S", "9S", "8S"):
        rest.remove(card)
    position = spider([[*rest, "AS"], *aces[:7], ["9S", "8S"], ["9S"]], [len(rest)])
    env = gym.make("Spider1Suit-v0", **{"mask_repeats": False} | options)
    *_, (_, _, (_, _, terminated, truncated, info)) = play(env, 0, 10, position=position)
    assert (info["end"], terminated, truncated) == (end, not truncates, truncates)
    assert info["is_success"] is False


@every_id
def test_an_illegal_action_only_spends_a_step(env_id):
    env = gym.make(env_id, max_steps=2)
    start, _ = env.reset(seed=0)
    for last in (False, True):
        observation, reward, terminated, truncated, info = env.step(np.array(0))
        assert np.array_equal(observation, start) and reward < 0 and info["illegal_action"]
        assert terminated is False and truncated is last
    strict = gym.make(env_id, on_illegal="raise")
    strict.reset(seed=0)
    with pytest.raises(IllegalMoveError):
        strict.step(0)
    for action in (-1, env.action_space.n, 1.0, None):
        with pytest.raises(InputError, match="whole number"):
            env.step(action)


@every_id
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_is_an_independent_twin(env_id, duplicate):
    env = gym.make(env_id)
    list(play(env, 2, 10))
    twin, action = duplicate(env), np.flatnonzero(env.unwrapped.action_masks())[0]
    first, second = env.step(action), twin.step(action)
    assert np.array_equal(first[0], second[0]) and first[1:4] == second[1:4]
    assert np.array_equal(first[4]["action_mask"], second[4]["action_mask"])
    assert np.array_equal(env.reset()[0], twin.reset()[0])


@every_id
def test_choosing_deals(env_id):
    env = gym.make(env_id)
    numbers = [env.reset(seed=seed)[1]["deal"] for seed in (0, 0, 1, None)]
    assert numbers[0] == numbers[1] and len(set(numbers)) == 3 and min(numbers) >= 2**32
    assert env.unwrapped.game.to_dict() == Game.deal(env_id, numbers[-1]).to_dict()
    for deal in (7, "pysol:617") if len(find_variant(env_id).suits) != 3 else (7,):
        env.reset(options={"deal": deal})
        assert env.unwrapped.game.to_dict() == Game.deal(env_id, deal).to_dict()
    env = gym.make(env_id, deals="test:3")
    assert len({env.reset(seed=seed)[1]["deal"] for seed in range(40)}) == 3
    assert (
        len({env.reset(seed=seed, options={"deal": "5-6"})[1]["deal"] for seed in range(20)}) == 2
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observaton": "board"}, "did you mean 'observation'"),
        ({"reward": "dense"}, "unknown reward"),
        ({"reveal": "no"}, "True or False"),
        ({"max_steps": 0}, "max_steps"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        gym.make("Maria-v0", **options)


def test_a_position_of_another_variant_is_refused():
    with pytest.raises(InputError, match="of spider2, not of spider4"):
        gym.make("Spider4Suit-v0").reset(options={"position": Game.deal("spider2", 0).to_dict()})


def test_the_mask_can_travel_in_the_observation():
    env = MaskInObservation(gym.make("Maria-v0"))
    for _, _, (observation, *_, info) in play(env, 0, 5):
        assert observation in env.observation_space
        assert np.array_equal(observation["action_mask"], info["action_mask"])


def test_gymnasiums_time_limit_ends_an_episode_and_can_be_observed():
    env = gym.wrappers.TimeAwareObservation(gym.make("Maria-v0", max_episode_steps=2))
    env.reset(seed=0)
    steps = [env.step(121) for _ in range(2)]
    assert [(step[0][-1], step[3]) for step in steps] == [(1, False), (2, True)]


def test_a_position_in_mid_game_has_its_score_and_no_last_move():
    env = gym.make("Spider1Suit-v0").unwrapped
    env.reset(seed=0)
    env.step(210)
    assert str(env.last_move) == "deal"
    _, info = env.reset(options={"position": env.game.to_dict()})
    assert (info["score"], env.last_move) == (499, None)
