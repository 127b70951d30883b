"""The average over every card that may be turned, against games with those cards really there."""

import random
from itertools import islice, permutations

import numpy as np
import pytest
from scipy.special import expit

from solitaire_gym import Game
from solitaire_gym.agents.planner import rivals
from solitaire_gym.agents.planner.prospects import DEAD_END, Prospects
from solitaire_gym.agents.planner.values import BatchValue, NetworkValue, Trees, searches
from solitaire_gym.agents.search.best_first import MOST_NODES, line_to
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.agents.search.tree import NO_NODE
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import FACE_DOWN
from solitaire_gym.envs.engine.table import STOCK
from solitaire_gym.envs.game import tables_of
from tests.agents.planner.test_search import network
from tests.helpers import RANKS, run_of, spider

pytestmark = pytest.mark.slow

VALUES = {
    "compiled": lambda: NetworkValue(network("spider2")),
    "batch": lambda: BatchValue(lambda boards: np.sin(boards[:, :2] + boards[:, 5:7] / 3)),
}


def search(value, tables, patience):
    value.think([iter([done := searches(tables, patience, Trees(MOST_NODES * patience))])])
    return done.trees[0], int(done.found["leaf"][0])


def really(value, tables, line, patience, *later):
    """The value once the engine has played the line, and then turned a card for each of `later`."""
    tables = tables.copy()
    for move in line:
        rules.play(tables[0], move)
    tree, leaf = search(value, tables, patience)
    if leaf == NO_NODE:
        return DEAD_END
    if later and tree.nodes["turned"][leaf] and tree.nodes["value"][leaf] < CERTAIN:
        return really(value, tables, line_to(tree, leaf), *later)
    return expit(tree.nodes["value"][leaf])


def about_to_turn(value):
    """Endgames with four hidden cards, two of them alike, whose best leaf turns one."""
    for seed in range(20):
        cards = run_of(RANKS) * 2 + run_of(RANKS, "H") * 2
        random.Random(seed).shuffle(cards)
        cards.insert(1, cards.pop(cards.index(cards[0], 1)))
        piles = [cards[pile::10] for pile in range(10)]
        tables = tables_of(Game.from_dict(spider(piles, [1, 1, 1, 1], variant="spider2")))
        tree, leaf = search(value, tables, 20)
        if tree.nodes["turned"][leaf]:
            yield tables, tree, leaf


@pytest.mark.parametrize("patiences", [(20,), (20, 10)])
@pytest.mark.parametrize("kind", VALUES)
def test_it_is_the_mean_over_every_order_of_the_hidden_cards(kind, patiences, monkeypatch):
    def thought():
        [table] = prospects.tables_at(tree, np.array([leaf]))
        said.append((yield from prospects.expected(table, *patiences)))

    monkeypatch.setattr(rivals, "_WON", CERTAIN)  # Small endgames can be nearly sure wins.
    value, prospects, said, true = VALUES[kind](), Prospects(), [], []
    for tables, tree, leaf in islice(about_to_turn(value), 2):
        value.think([thought()])
        [cards], results = tables["cards"], []
        places = np.flatnonzero(cards[: tables["start"][0, STOCK]] >= FACE_DOWN)
        for order in permutations(cards[places]):
            cards[places] = order
            results.append(really(value, tables, line_to(tree, leaf), *patiences))
        true.append(np.mean(results))
    assert len(true) == 2 and said == pytest.approx(true, abs=1e-6)
