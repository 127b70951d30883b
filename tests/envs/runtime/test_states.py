import io
import pickle
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import chisquare

from solitaire_gym import Game, InputError, sample_states
from solitaire_gym.envs.engine.variants import VARIANTS
from tests.helpers import IDS, NAMES, after_random_moves, maria, reshuffled

GAMES = 4


def make(env_id="Spider2Suit-v0", games=GAMES, **options):
    envs = gym.make_vec(env_id, games, **options)
    envs.reset(seed=games)
    return envs


def play(envs, steps, seed=0):
    """All that the env gives while it is played at random."""
    chance, given = np.random.default_rng(seed), []
    for _ in range(steps):
        masks = envs.action_masks()
        *arrays, info = envs.step((masks * chance.random(masks.shape)).argmax(axis=1))
        given.append([array.tolist() for array in (*arrays, *info.values())])
    return given


@pytest.mark.parametrize("env_id", IDS[1::2])
@pytest.mark.parametrize("saved_after", [0, 17, 30])
@pytest.mark.parametrize("options", [{"mask_repeats": False}, {"patience": 9, "reward": "score"}])
def test_a_restored_batch_goes_on_exactly_as_the_saved_one(env_id, saved_after, options):
    envs, other = (make(env_id, max_steps=30, **options) for _ in range(2))
    play(envs, saved_after)
    play(other, 5, seed=9)
    states, masks = envs.get_state(), envs.action_masks()
    expected = play(envs, 70)
    for each in (envs, other):
        assert np.array_equal(each.set_state(states)[1]["action_mask"], masks)
        assert play(each, 70) == expected


def test_states_pass_between_single_and_batched_envs_and_through_files():
    env = gym.make("Spider2Suit-v0")
    _, info = env.reset(seed=1)
    for _ in range(9):
        seen, *_, info = env.step(info["action_mask"].argmax())
    state, envs = env.unwrapped.get_state(), make(observation="board")
    np.save(file := io.BytesIO(), np.concatenate([state] * GAMES))
    stored = np.load(io.BytesIO(file.getvalue()))
    for states in (
        state[[0] * GAMES],
        [state[0]] * GAMES,
        stored,
        pickle.loads(pickle.dumps(stored)),
    ):
        boards, infos = envs.set_state(states)
        assert (boards == env.unwrapped.game.observe("board")).all()
        assert (infos["action_mask"] == info["action_mask"]).all()
    last = env.unwrapped.last_move
    env.reset(seed=2)
    again, same = env.unwrapped.set_state(envs.get_state()[2])
    assert np.array_equal(again, seen) and env.unwrapped.last_move == last
    assert all(np.array_equal(same[key], info[key]) for key in info)


def test_the_env_keeps_its_own_arguments():
    masking, plain = make(max_steps=50), make(mask_repeats=False)
    play(masking, 40)
    _, info = plain.set_state(masking.get_state())
    assert np.array_equal(info["action_mask"], [plain.game(n).action_mask() for n in range(GAMES)])
    assert np.array_equal(
        masking.set_state(plain.get_state())[1]["action_mask"], info["action_mask"]
    )
    with pytest.raises(InputError, match="max_steps"):
        make(max_steps=5).set_state(plain.get_state())


@pytest.mark.parametrize("mask_repeats", [False, True])
def test_damage_to_any_byte_is_refused_and_changes_nothing(mask_repeats):
    envs = make(mask_repeats=mask_repeats)
    while mask_repeats and not envs.get_state()["remembered"][-1]:
        play(envs, 1)
    states = envs.get_state()
    play(envs, 3)
    before = envs.get_state()
    for place in range(200 + states["remembered"][-1]):
        damaged = states.copy()
        damaged[-1:].view(np.uint8)[place] ^= 1 << place % 8
        with pytest.raises(InputError, match="state 3 is damaged"):
            envs.set_state(damaged)
    assert envs.get_state().tobytes() == before.tobytes()


@pytest.mark.parametrize(
    ("states", "cause"),
    [
        (lambda: make("Spider4Suit-v0").get_state(), "a game of spider4"),
        (lambda: make("Maria-v0").get_state(), "a game of maria"),
        (lambda: make().get_state()[:3], "give 4 states"),
        (lambda: np.zeros_like(make().get_state()), "damaged"),
        (lambda: np.zeros((GAMES, 200), np.uint8), "come from get_state"),
        (lambda: make().get_state()["table"], "come from get_state"),
        (lambda: [None, [1]], "come from get_state"),
        (lambda: None, "come from get_state"),
    ],
)
def test_a_foreign_state_is_refused(states, cause):
    with pytest.raises(InputError, match=cause):
        make().set_state(states())


@pytest.mark.parametrize("variant", VARIANTS, ids=NAMES)
def test_samples_look_like_their_views_and_ignore_hidden_cards(variant):
    games = [after_random_moves(variant.name, deal, 20) for deal in range(GAMES)]
    twins = [Game.from_dict(reshuffled(game.to_dict(), 0)) for game in games]
    views = [[game.observe("board") for game in games]]
    views += [[game.observe(kind, reveal=True) for game in twins] for kind in ("board", "flat")]
    first, *others = (sample_states(variant.name, each, seed=3) for each in views)
    assert all(other.tobytes() == first.tobytes() for other in others)
    envs = make(variant.env_id, observation="board")
    assert np.array_equal(envs.set_state(first)[0], views[0])
    for index, game in enumerate(games):
        assert Game.from_dict(envs.game(index).to_dict()) == envs.game(index) != game


@pytest.mark.parametrize("variant", VARIANTS[:4], ids=NAMES[:4])
@pytest.mark.parametrize("observation", ["flat", "board"])
def test_samples_that_know_the_past_have_the_envs_masks(variant, observation):
    env, twin = (gym.make(variant.env_id, observation=observation).unwrapped for _ in range(2))
    chance, forgotten, ended = np.random.default_rng(0), 0, True
    for step in range(400):
        if ended:
            (seen, info), past = env.reset(seed=step), []
        mask = info["action_mask"]
        of_state = sample_states(variant.name, env.get_state(), step)
        for sample in (of_state, sample_states(variant.name, seen, step, past=past)):
            shown, told = twin.set_state(sample)
            assert np.array_equal(shown, seen) and np.array_equal(told["action_mask"], mask)
        forgotten += (twin.game.action_mask() != mask).any()
        past.append(seen)
        # Now and then a masked action, which changes nothing.
        action = (mask * chance.random(len(mask))).argmax() if step % 17 else mask.argmin()
        seen, _, terminated, truncated, info = env.step(action)
        ended = terminated or truncated
    assert forgotten > 10


def test_a_sample_of_a_state_does_not_depend_on_its_hidden_cards():
    start = Game.deal("spider4", 0).to_dict()
    samples = []
    for position in (start, reshuffled(start, 1)):
        env = gym.make("Spider4Suit-v0").unwrapped
        env.reset(seed=len(samples), options={"position": position})
        samples.append(sample_states("spider4", env.get_state(), seed=0).tobytes())
    assert samples[0] == samples[1]


def test_a_past_of_another_game_is_refused():
    boards = [Game.deal("spider2", deal).observe("board") for deal in range(2)]
    with pytest.raises(InputError, match="no move leads from observation 0"):
        sample_states("spider2", boards[1], past=boards[:1])


def test_rows_are_drawn_uniformly_and_each_by_itself():
    board = Game.from_dict(maria([["KS"]], stock=["KH", "KD", "KC", "KS"])).observe("board")
    envs = make("Maria-v0", 4800, observation="board", reveal=True)
    revealed, _ = envs.set_state(sample_states("maria", [board] * 4800, seed=0))
    counts = Counter(map(bytes, revealed))
    assert len(counts) == 24 and chisquare(list(counts.values())).pvalue > 0.01


def test_a_view_that_no_game_has_is_refused():
    board = Game.deal("spider4", 0).observe("board")
    too_many, buried = board.copy(), board.copy()
    too_many[[5, 11, 17]] = board[5]
    buried[0] = 1
    for wrong in (too_many, buried, np.zeros(128, np.int8), np.full(128, -7)):
        with pytest.raises(InputError, match="no game of spider4 has observation 1"):
            sample_states("spider4", [board, wrong])
