"""The rivals of a search's best leaf, and the choice among them."""

import numpy as np
import pytest

from solitaire_gym.agents.planner.lookahead import Lookahead, _standings
from solitaire_gym.agents.planner.prospects import Prospects
from solitaire_gym.agents.planner.rivals import find_rivals
from solitaire_gym.agents.planner.values import NetworkValue
from solitaire_gym.agents.search.tree import NO_NODE
from tests.agents.planner.test_search import network, positions, searched

pytestmark = pytest.mark.slow


def rivals_of(tree, best, room=8):
    leaves = np.zeros(room, np.int32)
    return leaves[: find_rivals(tree, best, leaves)]


def decisions(variant):
    searches = (searched(variant, tables) for tables in positions(variant))
    return ((tree, best) for tree, best in searches if best != NO_NODE)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_rivals_are_other_leaves_that_meet_a_card_as_the_best_does(variant):
    full = 0
    for tree, best in decisions(variant):
        leaves = rivals_of(tree, best)
        nodes, full = tree.nodes[leaves], full + (len(leaves) == 8)
        assert leaves[:1].tolist() in ([], [best]) and len(set(leaves)) == len(leaves)
        assert (nodes["deals"] == tree.nodes["deals"][best]).all()
        assert (nodes["deals"] != nodes["turned"]).all() and np.isfinite(nodes["score"]).all()
        assert rivals_of(tree, best, 3).tolist() == leaves[:3].tolist()
    assert full > 3


def test_a_leaf_in_another_situation_comes_before_a_slightly_better_twin():
    tree, _ = next(each for each in decisions("spider4") if each[0].context["nodes"][0] > 4)
    tree.context["nodes"], nodes = 4, tree.nodes[:4]
    nodes["turned"], nodes["deals"] = True, False
    nodes["score"], nodes["situation"] = [1, 0.99, 0.98, 0], [7, 7, 8, 9]
    assert rivals_of(tree, 0).tolist() == [0, 2, 1]


def test_shared_luck_counts_for_nothing_and_noise_for_little():
    def standings(surprises):
        order, left = _standings(scores, surprises)
        return order[:left].tolist(), order[left:].tolist()

    random, scores = np.random.default_rng(0), np.array([0.5, 0.49, 0.45])
    luck, steady = random.normal(0, 0.2, 13), np.array([[0], [0.02], [0]])
    assert standings(luck + 0 * steady) == ([0], [1, 2])
    assert standings(luck + steady) == ([1], [0, 2])
    noise = random.normal(0, 0.2, (3, 13))
    assert standings(luck + steady + noise - noise.mean(1, keepdims=True))[0][0] == 0


def with_many_rivals(kind, variant="spider4", stocks=(40, 50)):
    return next(
        (tree, best)
        for tree, best in decisions(variant)
        if tree.context["stock"][0] in stocks
        and tree.nodes[kind][best]
        and len(rivals_of(tree, best)) == 8
    )


def patiences(tree, best, budget):
    def thought():
        for searches in Lookahead().best_leaf(tree, best, budget, np.uint64(0)):
            asked.append(searches.patience)
            yield searches

    asked = []
    NetworkValue(network("spider4")).think([thought()])
    return asked


def test_a_larger_budget_tries_more_leaves_and_then_looks_closer():
    tree, best = with_many_rivals("turned")
    count = len(rivals_of(tree, best, 32))
    least, more, most = (patiences(tree, best, budget) for budget in (1, 49_000, 75_000))
    assert least == more[:2] and set(more[:count]) == {least[0]}
    assert len(more) >= count + 4 and min(more[count:]) > least[0]
    assert set(most) == {3 * patience for patience in more}


def test_only_a_large_budget_searches_the_samples_of_a_deal():
    tree, best = with_many_rivals("deals")
    at_sight, large = patiences(tree, best, 49_000), patiences(tree, best, 50_000)
    assert set(at_sight) == {0} and large[: len(at_sight)] == at_sight
    assert len(large) >= len(at_sight) + 8 and min(large[len(at_sight) :]) > 0


@pytest.mark.parametrize(("stocks", "cards"), [((40, 50), 1), ((0, 10), 2)])
def test_few_unseen_cards_are_all_tried_and_late_in_a_game_two_deep(stocks, cards, monkeypatch):
    def expected(_, table, *patiences):
        """The third leaf looks a little better than the rest, and proves so. The first is lost."""
        row = tables.index(table.tobytes())
        asked.append((row, len(patiences)))
        yield from ()
        return (row > 0) * (0.5 + 0.02 * (row == 2) - 0.001 * row)

    def thought():
        chosen.append((yield from Lookahead().best_leaf(tree, best, 20_000, np.uint64(0))))

    tree, best = with_many_rivals("turned", "spider2", stocks)
    leaves, asked, chosen = rivals_of(tree, best, 32), [], []
    tables = [table.tobytes() for table in Prospects().tables_at(tree, leaves)]
    monkeypatch.setattr(Prospects, "expected", expected)
    assert not list(thought()) and chosen == [leaves[2]]
    quick, close = asked[: len(leaves)], dict(asked[len(leaves) :])
    assert quick == [(row, 1) for row in range(len(leaves))]
    assert len(close) == 4 and 0 not in close and set(close.values()) == {cards}
