import json
import random
from collections import Counter
from dataclasses import astuple
from datetime import date, timedelta

import gymnasium as gym
import numpy as np
import pytest

from solitaire_gym import Game, InputError, solve
from solitaire_gym.agents.solver.limits import Limits, proof_nodes
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.envs.formats.named_sets import daily_deal
from solitaire_gym.evaluation.winnable import winnable_list
from tests import reference
from tests.helpers import RANKS, ROOT, after_random_moves, maria, run_of, spider

LISTED = sorted(path.stem.removeprefix("winnable-") for path in ROOT.glob("seeds/winnable-*"))


def wins_in_the_env(game, moves):
    """With repeats masked and illegal actions raising, within the step limit."""
    env = gym.make(find_variant(game.variant).env_id, mask_repeats=True, on_illegal="raise")
    _, info = env.reset(options={"position": game.to_dict()})
    for move in moves:
        [action] = env.unwrapped.actions_for(move)
        *_, info = env.step(action)
    return info["is_success"]


def cramped_endgame(variant, seed):
    """No empty pile and little stock, so that brute force ends and both verdicts occur."""
    chance, count = random.Random(seed), 9 if variant == "maria" else 10
    if variant.startswith("spider"):
        cards = run_of(RANKS) + run_of(RANKS, "S" if variant == "spider1" else "H")
        cards *= chance.choice((2, 4, 4))
    else:
        home = chance.choice((1, 2, 8))
        cards = [
            c for suit in "CDHS" * 2 for c in run_of(RANKS[home + chance.randrange(2) :], suit)
        ]
    chance.shuffle(cards)
    if not variant.startswith("spider"):
        stock, waste, cards = cards[:1], cards[1:5], cards[5:]
        return maria([cards[pile::count] for pile in range(count)], waste, stock, variant)
    stock = [cards.pop() for _ in range(10 * (seed % 2))]
    piles = [cards[pile::count] for pile in range(count)]
    return spider(piles, [chance.randrange(len(pile)) for pile in piles], stock, variant)


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["spider1", "spider2", "maria", "streets", "forty-thieves"])
def test_verdicts_agree_with_brute_force(variant):
    checked = Counter()
    for seed in range(60 if variant == "spider1" else 30):
        game = Game.from_dict(cramped_endgame(variant, seed))
        solution = solve(game, max_nodes=100_000)
        if solution.verdict == "winnable":
            assert wins_in_the_env(game, solution.moves)
            checked["won"] += 1
        elif (truth := reference.winnable(game.to_dict(), limit=120)) is not None:
            assert (solution.verdict, truth) == ("unwinnable", False)
            checked["lost"] += 1
    assert checked["won"] >= 3 and checked["lost"] >= 3


@pytest.mark.slow
def test_solvitaires_verdicts_are_reached_and_never_contradicted(outside):
    cases = outside("solvitaire_verdicts")
    verdicts = [solve(Game.from_dict(case), max_nodes=1_500_000).verdict for case in cases]
    pairs = list(zip(verdicts, (case["verdict"] for case in cases), strict=True))
    assert all(ours in (theirs, "unknown") for ours, theirs in pairs)
    assert verdicts.count("unknown") <= 0.05 * len(cases)


@pytest.mark.parametrize("variant", LISTED)
def test_a_sample_of_the_winnable_list_is_proved(variant):
    deals = read_deals(find_variant(variant), "winnable")
    assert len(set(deals)) == 500
    for deal in deals[::170]:
        game = Game.deal(variant, deal)
        assert wins_in_the_env(
            game, solve(game, max_nodes=proof_nodes(find_variant(variant))).moves
        )


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "deal"), [("maria", 3000524), ("forty-thieves", 3001039)])
def test_a_winnable_deal_that_the_network_alone_misjudges_is_proved(variant, deal):
    game = Game.deal(variant, deal)
    assert wins_in_the_env(game, solve(game, max_nodes=proof_nodes(find_variant(variant))).moves)


def test_the_winnable_list_can_be_made_again():
    variant = find_variant("spider2")
    made = winnable_list(variant, 5, jobs=1).splitlines()[1:]
    assert list(map(int, made)) == read_deals(variant, "winnable:5")


def test_the_daily_deal_is_fixed_by_the_date_and_walks_the_whole_list():
    variant = find_variant("maria")
    days = [daily_deal(variant, date(2026, 12, 25) + timedelta(day)) for day in range(500)]
    assert sorted(days) == read_deals(variant, "winnable")
    assert read_deals(variant, "daily:2026-12-25") == days[:1]


def test_a_node_limit_holds_and_gives_the_same_result():
    game = after_random_moves("spider4", 1, 5)
    for limit in (1, 1000, 2_000_000):
        first, second = solve(game, max_nodes=limit), solve(game, max_nodes=limit)
        assert first.nodes <= limit and (first.nodes, first.moves) == (second.nodes, second.moves)
        assert first.verdict == ("winnable" if limit > 1000 else "unknown")


def test_running_out_of_time_is_unknown():
    assert solve(Game.deal("spider4", "pysol:14934"), seconds=1e-6).verdict == "unknown"


@pytest.mark.parametrize("limits", [{"seconds": 0}, {"seconds": float("nan")}, {"max_nodes": 1.5}])
def test_bad_limits_are_refused(limits):
    with pytest.raises(InputError, match=next(iter(limits))):
        solve(Game.deal("maria", 0), **limits)


def test_numpy_limits_act_as_python_numbers():
    limits = Limits(np.float32(0.5), np.int16(1000), np.uint8(200))
    assert json.dumps(astuple(limits)) == "[0.5, 1000, 200]"
