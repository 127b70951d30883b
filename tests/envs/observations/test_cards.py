import numpy as np
import pytest

from solitaire_gym import Game, InputError, cards_by_pile, moved_cards
from solitaire_gym.envs.engine.cards import parse_card
from tests.helpers import NAMES, RANKS, after_random_moves, as_seen, endgame, run_of, spider


def games_of(variant):
    return [
        after_random_moves(variant, 0, 30),
        *(Game.from_dict(endgame(variant, n)) for n in (0, 1)),
    ]


@pytest.mark.parametrize("observation", ["flat", "board"])
@pytest.mark.parametrize("variant", NAMES)
def test_cards_lie_by_pile_from_the_top_and_none_that_is_hidden_shows(variant, observation):
    games = games_of(variant)
    cards = cards_by_pile([game.observe(observation, reveal=True) for game in games], depth=104)
    for game, piles in zip(games, cards, strict=True):
        seen = as_seen(game.to_dict())
        expected = [*[*seen["tableau"], []][:10], seen.get("waste", [])]
        assert [np.trim_zeros(pile, "b").tolist() for pile in piles] == [
            [parse_card(card) for card in reversed(pile)] for pile in expected
        ]


def test_a_tall_pile_keeps_its_top_cards():
    board = Game.from_dict(spider([run_of(RANKS) * 8])).observe("board")
    assert cards_by_pile(board).shape == (11, 32)
    assert cards_by_pile(board, 2)[0].tolist() == [parse_card("KS"), parse_card("QS")]


@pytest.mark.parametrize("variant", NAMES)
def test_each_legal_action_tells_its_move(variant):
    games = games_of(variant)
    batch = moved_cards(variant, [game.observe() for game in games])
    for game, *row in zip(games, *batch, strict=True):
        assert np.array_equal(row, moved_cards(variant, game.observe("board")))
        assert np.array_equal(row[2] > 0, game.action_mask())
        for action in np.flatnonzero(row[2]):
            move, places = game.move_for(action), {"w": 10, "f": 12}
            expected = [
                *(places.get(pile, pile) for pile in (move.source, move.target)),
                move.count or 1,
            ]
            if move.source is None:
                expected = [11, 11, 10] if "spider" in variant else [11, 10, 1]
            assert [each[action] for each in row] == expected


@pytest.mark.parametrize("array", [np.zeros(5), np.full(128, 99), np.full(387, 0.3), "board"])
def test_what_is_no_observation_is_refused(array):
    with pytest.raises(InputError, match="observation"):
        cards_by_pile(array)
    with pytest.raises(InputError, match="observation"):
        moved_cards("spider1", array)
