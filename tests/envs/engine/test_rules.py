import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solitaire_gym import Game, IllegalMoveError, InputError, Move
from tests import reference
from tests.helpers import NAMES, endgame, maria, run_of, spider

KING_TO_TWO = run_of("KQJT98765432")


def texts(game):
    return sorted(map(str, game.legal_moves()))


@pytest.mark.parametrize("variant", NAMES)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**63 - 1), mixed=st.sampled_from([None, 0.0, 0.02, 1.0]))
def test_engine_agrees_with_the_plain_rules(variant, seed, mixed):
    game = (
        Game.deal(variant, seed) if mixed is None else Game.from_dict(endgame(variant, seed, mixed))
    )
    position, chance = game.to_dict(), random.Random(seed)
    for made in range(80):
        moves = sorted(reference.legal_moves(position))
        assert texts(game) == moves
        assert (game.won, game.stuck) == (reference.won(position), reference.stuck(position))
        assert game.score == reference.score(position, made)
        if not moves:
            break
        move = chance.choice(moves)
        game.play(move)
        position = reference.play(position, move)
        counted = {"moves_made": made + 1} if variant.startswith("spider") else {}
        assert game.to_dict() == position | counted
    assert Game.from_dict(position).to_dict() == position


def test_every_step_of_pysols_games(outside):
    for trace in outside("pysol_traces"):
        game = Game.from_dict(trace)
        for step in trace["steps"]:
            assert texts(game) == sorted(step["legal"])
            game.play(step["move"])
        final, position = trace["final"], game.to_dict()
        assert (game.won, texts(game)) == (final["won"], sorted(final["legal"]))
        assert all(position[key] == final[key] for key in ("tableau", "face_down", "stock"))


def test_a_deal_can_finish_a_run_and_turn_a_card():
    others = [run_of("2234567Q"), *([card] for card in run_of("JT987654"))]
    game = Game.from_dict(spider([["KS", *KING_TO_TWO], *others], [1], run_of("A3AAKQJT98")))
    game.play("deal")
    position = game.to_dict()
    assert (position["tableau"][0], position["face_down"][0]) == (["KS"], 0)
    assert game.score == 500 - 1 + 600


def test_the_eighth_run_wins_on_that_very_move():
    game = Game.from_dict(spider([KING_TO_TWO, ["AS"]]))
    game.play("1>0x1")
    assert game.won and not game.stuck and game.score == 1299


def test_a_face_down_king_does_not_finish_a_run():
    game = Game.from_dict(spider([KING_TO_TWO, ["AS"]], [1]))
    game.play("1>0x1")
    assert len(game.to_dict()["tableau"][0]) == 13


def test_dealing_onto_empty_columns_needs_fewer_than_ten_cards():
    assert "deal" in texts(Game.from_dict(spider([run_of("KQJ")], stock=run_of("T98765432A"))))
    sixteen = [run_of("KQJ"), KING_TO_TWO, ["AS"]]
    assert "deal" not in texts(Game.from_dict(spider(sixteen, stock=run_of("T98765432A"))))


def test_all_cards_fit_in_one_column():
    game = Game.from_dict(spider([run_of("A23456789TJQK") * 8]))
    game.play("0>9x1")
    game.play("0>8x1")
    game.play("8>9x1")
    assert [len(pile) for pile in game.to_dict()["tableau"]] == [102, *[0] * 8, 2]


def test_maria_is_stuck_only_when_no_stock_card_could_be_played():
    piles = [["QS", "KS"], ["QS", "KS"], ["QC", "KC"], ["QC", "KC"], ["QH", "KH"], ["QH", "KH"]]
    piles += [["TD", "KD"], ["TD", "KD"], ["QD", "JD", "JD"]]
    assert not Game.from_dict(maria(piles, stock=["QD"])).stuck
    game = Game.from_dict(maria([*piles[:8], ["QD", "QD", "JD"]], stock=["JD"]))
    assert game.stuck and texts(game) == ["deal"]


@pytest.mark.parametrize("move", ["0>0x1", "0>1x9", "w>3", "3>f", "3>7"])
def test_an_illegal_move_raises_and_changes_nothing(move):
    game = Game.deal("spider4", 7)
    with pytest.raises(IllegalMoveError, match="illegal"):
        game.play(move)
    assert game.to_dict() == Game.deal("spider4", 7).to_dict() and game.score == 500


@pytest.mark.parametrize("text", ["3>7x2", "deal", "3>7", "w>4", "3>f", "w>f"])
def test_moves_survive_a_round_trip_through_text(text):
    assert str(Move.parse(text)) == str(Move.parse(f" {text.upper().replace('>', ' > ')} ")) == text


@given(
    parts=st.tuples(st.sampled_from("0123456789w"), st.just(">"), st.sampled_from("0123456789f")),
    count=st.none() | st.integers(1, 13),
    gap=st.sampled_from(["", " ", "\t"]),
    case=st.sampled_from([str.lower, str.upper]),
    slip=st.sampled_from(">xwf?\u0663"),
    place=st.integers(0, 6),
)
def test_any_move_is_read_exactly_and_one_slip_refuses_it(parts, count, gap, case, slip, place):
    parts += ("x", str(count)) if count else ()
    source, target = (int(part) if part.isdigit() else part for part in parts[:3:2])
    assert Move.parse(case(gap.join(parts))) == Move(source, target, count)
    text = "".join(parts)
    with pytest.raises(InputError, match="not a move"):
        Move.parse(text[:place] + slip + text[place:])


@pytest.mark.parametrize("move", ["", "3>", "10>1", "3>7x0", None, 5, Move(-1, 99, 1)])
def test_what_is_not_a_move_is_refused(move):
    with pytest.raises(InputError, match="not a move"):
        Game.deal("spider1", 0).play(move)
