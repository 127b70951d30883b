import random

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env

from solitaire_gym import Game, IllegalMoveError, InputError, MaskInObservation, Move, TextPlay
from solitaire_gym.envs.engine.rewards import REWARDS
from solitaire_gym.envs.engine.variants import VARIANTS
from tests.helpers import NAMES, almost_won, maria, reshuffled, run_of, spider

POSITION = spider([run_of("KQJT98"), run_of("76543"), ["2S", "AS"]])


def at(position, env_id="Spider1Suit-v0", **options):
    env = TextPlay(gym.make(env_id, **options))
    return env, *env.reset(options={"position": position})


@pytest.mark.filterwarnings("ignore:.*unwrapped version")
def test_it_passes_gymnasiums_checks():
    check_env(TextPlay(gym.make("Maria-v0")), skip_render_check=True)


@pytest.mark.parametrize("variant", VARIANTS, ids=NAMES)
def test_each_listed_move_plays_as_in_the_plain_env(variant):
    env, plain = TextPlay(gym.make(variant.env_id)), gym.make(variant.env_id)
    (text, info), _ = env.reset(seed=0), plain.reset(seed=0)
    chance = random.Random(0)
    while info["legal_moves"] and chance.random() < 0.98:
        shown, _, listed = text.partition("Legal moves: ")
        assert listed.split(", ") == info["legal_moves"] and text in env.observation_space
        assert len(info["legal_moves"]) == info["action_mask"].sum()
        assert str(Game.from_text(shown)) == str(env.unwrapped.game)
        move = chance.choice(info["legal_moves"])
        text, reward, _, _, info = env.step(move)
        assert reward == plain.step(*plain.unwrapped.actions_for(move))[1] and not info["refusal"]
    assert variant.title in env.instructions


@pytest.mark.parametrize("variant", VARIANTS, ids=NAMES)
def test_no_text_depends_on_a_hidden_card(variant):
    position = Game.deal(variant.name, 0).to_dict()
    (one, first, _), (other, second, _) = (
        at(each, variant.env_id, reveal=True) for each in (position, reshuffled(position, 0))
    )
    assert first == second and one.step("0>1x3")[0] == other.step("0>1x3")[0]


@pytest.mark.parametrize("reply", ["1>0x5", "1>0", r"I think \boxed{1>0}", Move(1, 0, 5)])
def test_a_reply_makes_its_move(reply):
    env, *_ = at(POSITION)
    assert env.step(reply)[-1]["refusal"] == "" and str(env.unwrapped.last_move) == "1>0x5"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("2>0x2", "a 2 goes on a 3"),
        ("0>3", "say how many cards move"),
        ("0>5x2", "write 0>3x2"),
        ("deal", "the stock is empty"),
        ("I would not deal", "is not a move"),
        ("7♠ onto 8♠", "is not a move"),
        ("", "is not a move"),
        ("12>0", "is not a move"),
        ("Do not move: 1>0x5", "is not a move"),
    ],
)
def test_a_bad_move_gets_its_reason_and_uses_up_a_step(reply, reason):
    env, before, _ = at(POSITION, max_steps=2)
    text, _, _, truncated, info = env.step(reply)
    assert reason in info["refusal"] and info["illegal_action"] and not truncated
    assert text == f"Refused: {info['refusal']}.\n{before}" and text in env.observation_space
    assert env.step(reply)[0].endswith("limit of steps.")
    with pytest.raises(IllegalMoveError, match=reason):
        at(POSITION, on_illegal="raise")[0].step(reply)


def test_several_moves_earn_what_they_earn_one_by_one():
    (one, *_), (other, *_) = at(POSITION), at(POSITION)
    text, reward, terminated, _, info = one.step("Move: 1>0, 2>0, deal")
    assert reward == other.step("1>0")[1] + other.step("2>0")[1] and not info["refusal"]
    assert info["played"] == ["1>0x5", "2>0x2"] and terminated and text.endswith("won.")


def test_several_moves_stop_at_a_refused_one():
    env, *_ = at(POSITION)
    text, *_, info = env.step("1>0, 1>0, 2>0")
    assert info["played"] == ["1>0x5"] and text.startswith("Refused: 1>0 is illegal")


@pytest.mark.parametrize(
    ("position", "env_id", "reply", "played"),
    [
        (POSITION | {"face_down": [0, 0, 1] + [0] * 7}, "Spider1Suit-v0", "1>0 2>3 2>0", 2),
        (maria([["KS"], ["KH"]], stock=["QS"]), "Maria-v0", "0>2 deal w>f", 2),
    ],
)
def test_several_moves_stop_when_a_card_turns_up(position, env_id, reply, played):
    text, *_, info = at(position, env_id)[0].step(reply)
    assert len(info["played"]) == played and not info["refusal"]
    assert text.startswith(f"A card turned up, so the moves after {info['played'][-1]} were not")


@pytest.mark.parametrize("reward", REWARDS)
def test_a_refusal_costs_more_than_the_dearest_move(reward):
    env, *_ = at(POSITION, reward=reward)
    assert env.step("pass")[1] < env.step("0>3x2")[1] <= 0


def test_three_refusals_in_a_row_lose_the_game():
    env, *_ = at(POSITION)
    steps = [env.step(reply) for reply in ("?", "?", "1>0, 1>0", "?", "?", "2>0")]
    assert [step[2] for step in steps] == [False] * 4 + [True] * 2
    for text, _, _, truncated, info in steps[-2:]:
        assert info["end"] == "refusals" and text.endswith("were refused.") and not truncated
    assert steps[-1][1] == 0 and not env.unwrapped.game.won
    env.reset(seed=0)
    assert not env.step("?")[2]


def test_refusals_can_be_allowed_without_limit():
    env = TextPlay(gym.make("Maria-v0", max_steps=9), max_refusals=None)
    env.reset(seed=0)
    assert [env.step("?")[2:4] for _ in range(9)] == [(False, False)] * 8 + [(False, True)]
    assert "in a row" not in env.instructions


def test_a_reply_after_the_end_changes_nothing():
    env, *_ = at(POSITION)
    env.step("1>0 2>0")
    for _ in range(4):
        _, reward, terminated, _, info = env.step("?")
        assert reward == 0 and terminated and info["end"] == "won"


@pytest.mark.parametrize(
    ("rule", "on", "off"),
    [
        ("repeat", {}, {"mask_repeats": False}),
        ("after 1,000 moves", {}, {"max_steps": 50}),
        ("after 50 moves", {"max_episode_steps": 50}, {}),
        ("after 20 of them", {"patience": 20}, {}),
    ],
)
def test_the_instructions_state_the_rules_in_force(rule, on, off):
    assert rule in at(POSITION, **on)[0].instructions
    assert rule not in at(POSITION, **off)[0].instructions


def test_a_repeat_and_a_win_are_told():
    env, *_ = at(almost_won("maria"), "Maria-v0")
    env.step("0>1")
    assert "leads back" in env.step("1>0")[0]
    text, _, terminated, _, info = env.step("1>F")
    assert text.endswith("The game is won.") and terminated and info["legal_moves"] == []


def test_wrong_uses_are_refused():
    with pytest.raises(InputError, match="single solitaire env"):
        TextPlay(gym.make_vec("Maria-v0", 2))
    with pytest.raises(InputError, match="max_refusals"):
        TextPlay(gym.make("Maria-v0"), max_refusals=0)
    with pytest.raises(InputError, match="a move is text"):
        at(POSITION)[0].step(3)
    with pytest.raises(InputError, match="unknown library"):
        MaskInObservation(gym.make("Maria-v0"), "acme")


@pytest.mark.parametrize(("library", "key"), [("tianshou", "mask"), ("torchrl", "action_mask")])
def test_a_library_gets_the_mask_under_its_own_key(library, key):
    env = MaskInObservation(gym.make("Maria-v0"), library)
    observation, info = env.reset(seed=0)
    assert observation in env.observation_space and observation[key].dtype == bool
    assert (observation[key] == info["action_mask"]).all()
