import json
import random
from collections import Counter

import gymnasium as gym
import pytest

import solitaire_gym
from solitaire_gym import Game, InputError, hint
from solitaire_gym.envs.game import history_of
from tests.helpers import NAMES, after_random_moves, as_seen, came_up, command_line, run_of, spider

SEEN = as_seen(Game.deal("spider2", 7).to_dict())


@pytest.mark.slow
@pytest.mark.parametrize("variant", NAMES)
def test_a_fair_hint_needs_no_hidden_card(variant):
    position = after_random_moves(variant, 1, 12).to_dict()
    game = Game.from_dict(as_seen(position))
    assert game.to_dict() == as_seen(position)
    assert hint(game, fair=True) == hint(Game.from_dict(position), fair=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda: hint(Game.from_dict(SEEN)),
        lambda: solitaire_gym.solve(Game.from_dict(SEEN)),
        lambda: Game.from_dict(SEEN).observe(reveal=True),
        lambda: gym.make("Spider2Suit-v0").reset(options={"position": SEEN}),
        lambda: gym.make_vec("Spider2Suit-v0", 2, deals=[SEEN]),
        lambda: solitaire_gym.evaluate("spider2", "random", [0, SEEN]),
        lambda: list(solitaire_gym.trajectories([SEEN])),
    ],
)
def test_what_needs_every_card_says_so(call):
    with pytest.raises(InputError, match=r"needs every card.*\?\?"):
        call()


@pytest.mark.slow
def test_the_command_line_gives_a_fair_hint_and_refuses_to_solve(tmp_path, monkeypatch, capsys):
    (path := tmp_path / "seen.json").write_text(json.dumps(SEEN))
    status, out, _ = command_line(monkeypatch, capsys, "hint", "spider2", "--deals", path, "--fair")
    assert status == 0 and "saw no hidden card" in out
    for command in ("hint", "solve"):
        status, _, error = command_line(monkeypatch, capsys, command, "spider2", "--deals", path)
        assert status == 2 and "needs every card" in error


def test_moves_are_played_until_one_would_turn_an_unknown_card():
    piles = [["??", "??", "5S", "4S"], run_of("KQJT9876"), ["AS"]]
    game = Game.from_dict(spider(piles) | {"face_down": None})
    game.play("0>3x1")
    before = game.copy()
    with pytest.raises(InputError, match="0>1x1 turns up a card that is not known"):
        game.play("0>1x1")
    assert game == before and game.to_dict()["face_down"][0] == 2


@pytest.mark.parametrize("variant", NAMES)
def test_a_game_that_is_told_its_cards_follows_the_real_one(variant):
    real, chance = Game.deal(variant, 3), random.Random(0)
    game, moves = Game.from_dict(as_seen(real.to_dict())), []
    while len(moves) < 150 and real.legal_moves():
        moves.append(chance.choice(real.legal_moves()))
        game.play(moves[-1], turned=came_up(real, moves[-1]))
        real.play(moves[-1])
        assert (str(game), game.stuck) == (str(real), real.stuck)
    again = Game(history_of(game)[:1])
    for move in moves:
        again.play(move)
    assert again == game and "deal" in map(str, moves)


def test_a_finished_run_uncovers_one_more_card():
    long = ["??", *run_of("KQJT98765432")]
    game = Game.from_dict(spider([["??", "AS"], long, ["??"] * 10 + ["5S"]]) | {"face_down": None})
    game.play("0>1x1", turned=["3S", "4S"])
    assert game.to_dict()["tableau"][:2] == [["3S"], ["4S"]]

    piles = [["??"] * 7 + ["KS"], long, *[[card] for card in run_of("23456789")]]
    game = Game.from_dict(spider(piles, stock=["??"] * 10) | {"face_down": None})
    row = run_of("QA23456789")
    with pytest.raises(InputError, match="turns up 11 cards, not 10"):
        game.play("deal", turned=row)
    game.play("deal", turned=[*row, "JS"])
    assert game.to_dict()["tableau"][1] == ["JS"]


@pytest.mark.parametrize(
    ("move", "turned", "cause"),
    [
        ("0>1x1", ["8S"], "8S cannot have come up"),
        ("0>1x1", ["8C"], "8C cannot have come up"),
        ("0>1x1", ["??"], "cannot be"),
        ("0>1x1", ["Q"], "not a card"),
        ("0>1x1", [], "turns up 1 card, not 0"),
        ("0>1x1", ["QH", "QH"], "turns up 1 card, not 2"),
        ("0>1x1", 5, "must be a list"),
        ("0>2x1", ["QH"], "illegal"),
        ("deal", ["QH"], "turns up 10 cards, not 1"),
        ("deal", run_of("A2345KKKKK", "H"), "KH cannot have come up"),
    ],
)
def test_cards_that_cannot_have_come_up_change_nothing(move, turned, cause):
    tops = ["8S", "9H", "8S", "8S", "8S", "3H", "7H", "7S", "7S", "5S"]
    piles = [[*pile[:-1], top] for pile, top in zip(SEEN["tableau"], tops, strict=True)]
    game = Game.from_dict(position := SEEN | {"tableau": piles})
    with pytest.raises(InputError, match=cause):
        game.play(move, turned=turned)
    assert game.to_dict() == position and len(history_of(game)) == 1


@pytest.mark.parametrize("written", [list, tuple, " ".join, lambda row: ", ".join(row).lower()])
def test_cards_that_are_known_must_be_told_as_they_are(written):
    game = Game.deal("spider4", 7)
    row = game.to_dict()["stock"][:10]
    with pytest.raises(InputError, match=f"comes up is {row[0]}, not {row[-1]}"):
        game.play("deal", turned=written(row[::-1]))
    game.play("deal", turned=written(row))
    assert [pile[-1] for pile in game.to_dict()["tableau"]] == row


def test_a_stock_of_unknown_cards_is_counted_to_tell_if_the_game_is_stuck():
    cards = Game.deal("forty-thieves", 0).to_dict()
    cards = sorted([card for pile in cards["tableau"] for card in pile] + cards["stock"])
    tops = [card for card in cards if card[0] == "K"] + ["5C", "5C"]
    for in_stock, stuck in [("9H", True), ("AH", False)]:
        rest = list((Counter(cards) - Counter([*tops, in_stock])).elements())
        piles = [[*rest[place::10], top] for place, top in enumerate(tops)]
        position = {"variant": "forty-thieves", "tableau": piles, "stock": ["??"]}
        assert Game.from_dict(position).stuck == stuck


def test_removed_runs_are_told_where_the_cards_do_not_show_their_suits():
    position = spider([["??"] * 90 + ["AS"]], [90], variant="spider2")
    with pytest.raises(InputError, match="under 'removed'"):
        Game.from_dict(position)
    game = Game.from_dict(position | {"removed": ["h"]})
    assert game.observe("board")[-4:].tolist() == [0, 0, 1, 0]
    assert Game.from_dict(game.to_dict()) == game
    assert Game.from_dict(position | {"variant": "spider1"}).to_dict()["removed"] == ["S"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"stock": ["??"] * 40}, "has 94 cards"),
        ({"stock": ["??"] * 45 + ["8S"] * 5}, "too many: 8S"),
        ({"face_down": [1] * 10}, "face_down of pile 0"),
        ({"tableau": [pile[::-1] for pile in SEEN["tableau"]]}, "must be face up"),
        ({"removed": ["C"]}, "no such suits"),
        ({"removed": ["S"]}, "has 117 cards"),
    ],
)
def test_an_impossible_position_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        Game.from_dict(SEEN | change)
