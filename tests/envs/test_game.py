import pickle
import random
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from scipy.stats import chisquare

from solitaire_gym import Game, IllegalMoveError, InputError, Move
from solitaire_gym.envs.engine.variants import VARIANTS
from tests.helpers import NAMES, after_random_moves, endgame, maria, reshuffled, run_of, spider


@pytest.mark.parametrize("observation", ["flat", "board"])
@pytest.mark.parametrize("variant", VARIANTS, ids=NAMES)
def test_a_game_shows_what_the_env_shows(variant, observation):
    reveal = variant.piles == 9 or variant.name == "spider2"
    env = gym.make(variant.env_id, observation=observation, reveal=reveal, mask_repeats=False)
    seen, info = env.reset(options={"deal": 3})
    game, chance = Game.deal(variant.name, 3), random.Random(0)
    for _ in range(40):
        shown = game.observe(observation, reveal)
        assert np.array_equal(shown, seen) and shown.dtype == seen.dtype
        assert game.action_mask().tobytes() == info["action_mask"].tobytes()
        action = chance.choice(np.flatnonzero(info["action_mask"]))
        game.play(game.move_for(action))
        seen, *_, info = env.step(action)
    assert game == env.unwrapped.game


def test_games_are_equal_by_their_cards_alone():
    game = Game.from_dict(spider([run_of("KQJT98765432"), ["AS", "2S"], run_of("KQJT9876543A")]))
    start, labels = game.copy(), {game: "mine"}
    game.play("0>5x1")
    assert game != start and game.key != start.key and labels[game] == "mine"
    game.play("5>0x1")
    assert game == start and game.key == start.key and hash(game) == hash(start)
    assert game.score != start.score and game != game.to_dict()


def test_keys_tell_apart_hidden_cards_and_variants():
    game = Game.deal("streets", 1)
    others = [reshuffled(game.to_dict(), 0), game.to_dict() | {"variant": "forty-thieves"}]
    for other in map(Game.from_dict, others):
        assert other != game and other.key != game.key
    assert pickle.loads(pickle.dumps(game)).key == game.key


@pytest.mark.parametrize("variant", NAMES)
def test_a_game_from_an_observation_looks_the_same_and_has_a_whole_deck(variant):
    games = [after_random_moves(variant, 2, 30), Game.from_dict(endgame(variant, 1))]
    for game in games:
        views = [
            game.observe(kind, reveal) for kind in ("flat", "board") for reveal in (False, True)
        ]
        first, *others = (Game.from_observation(variant, view, seed=5) for view in views)
        assert all(other == first for other in others)
        assert np.array_equal(first.observe(), game.observe())
        assert Game.from_dict(first.to_dict()) == first
    board = games[0].observe("board")
    assert Game.from_observation(variant, board, 1) != Game.from_observation(variant, board, 2)


def test_each_arrangement_of_the_unseen_cards_is_equally_likely():
    board = Game.from_dict(maria([["KS"]], stock=["KH", "KD", "KC", "KC"])).observe("board")
    games = (Game.from_observation("maria", board, seed) for seed in range(1200))
    counts = Counter(tuple(game.to_dict()["stock"]) for game in games)
    assert len(counts) == 12 and chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda game: game.observe("cards"), "unknown observation"),
        (lambda game: game.observe("flat", "no"), "True or False"),
        (lambda game: game.move_for(211), "from 0 to 210"),
        (lambda game: game.move_for(0), "illegal"),
        (lambda game: Game.from_observation("spider1", game.observe()), "no game of spider1"),
        (lambda game: Game.from_observation("maria", game.observe()), "no game of maria"),
        (lambda game: Game.from_observation("spider4", game.observe() / 3), "normalise"),
        (lambda game: Game.from_observation("spider4", [game.observe()] * 2), "one observation"),
        (lambda game: Game.from_observation("spider4", game.observe(), -1), "seed"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call(Game.deal("spider4", 0))


SPIDER = spider(
    [
        run_of("KQJT98"),
        run_of("7654"),
        run_of("32A") + run_of("432A", "H"),
        run_of("KQJT9876", "H"),
        [],
        ["5H"],
    ],
    [2],
    variant="spider2",
)
MARIA = maria([["KS"], ["QS"], ["JS"]])


@pytest.mark.parametrize(
    ("position", "move", "rule"),
    [
        (SPIDER, "1>3x1", "a 4 goes on a 5"),
        (SPIDER, "1>3x4", "a 7 goes on an 8"),
        (SPIDER, "3>1x8", "a King goes only on an empty pile"),
        (SPIDER, "0>4x5", "a hidden card cannot move"),
        (SPIDER, "2>4x5", "only if they run down in one suit"),
        (SPIDER, "5>4x2", "pile 5 does not have 2 cards"),
        (SPIDER, "4>0x1", "pile 4 is empty"),
        (SPIDER, "1>1x1", "another pile"),
        (SPIDER, "1>4", "as in 1>4x1"),
        (SPIDER, "1>f", "no foundations"),
        (SPIDER, "deal", "the stock is empty"),
        (spider([run_of("KQJT98765432A" * 2)[:16]], [15], run_of("T98765432A")), "deal", "fill"),
        (MARIA, "1>0", "a Queen goes on a King of the other colour"),
        (maria([["KS"], ["QS"], ["JS"]], variant="forty-thieves"), "2>0", "a Queen of its suit"),
        (MARIA, "0>f", "KS goes home only onto QS"),
        (MARIA, "w>0", "the waste is empty"),
        (MARIA, "0>9", "from 0 to 8"),
        (MARIA, "0>4x1", "so write 0>4"),
    ],
)
def test_a_refusal_names_the_rule(position, move, rule):
    with pytest.raises(IllegalMoveError, match=rule):
        Game.from_dict(position).play(move)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_no_refusal_depends_on_a_hidden_card(variant):
    game = after_random_moves(variant, 0, 10)
    twin = Game.from_dict(reshuffled(game.to_dict(), 0))
    counts = range(1, 8) if variant == "spider4" else [None]
    moves = [Move(s, t, n) for s in range(9) for t in (0, 4, "f") for n in counts]
    for move in set(moves) - set(game.legal_moves()):
        with pytest.raises(IllegalMoveError) as first:
            game.play(move)
        with pytest.raises(IllegalMoveError) as second:
            twin.play(move)
        assert str(first.value) == str(second.value)


@pytest.mark.parametrize(
    "call",
    [Game, lambda: Game("spider4"), lambda: Game("spider4", 7), lambda: Game(variant="maria")],
)
def test_calling_the_class_says_how_to_start_a_game(call):
    with pytest.raises(InputError, match=r"Game\.deal"):
        call()
