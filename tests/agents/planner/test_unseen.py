from collections import Counter

import numpy as np
import pytest

from solitaire_gym.agents.planner.unseen import count_unseen, hide, imagine, kinds_unseen
from solitaire_gym.envs.engine.cards import FACE_DOWN
from solitaire_gym.envs.engine.table import HOME, STOCK
from solitaire_gym.envs.game import Game, tables_of
from tests.helpers import NAMES, after_random_moves, endgame

pytestmark = pytest.mark.slow


def cards_of(table, last_pile):
    return table["cards"][: table["start"][last_pile]].tolist()


def truly_unseen(table):
    return Counter(card - FACE_DOWN for card in cards_of(table, HOME) if card >= FACE_DOWN)


@pytest.mark.parametrize("variant", NAMES)
def test_counting_the_seen_cards_tells_which_are_unseen(variant):
    games = [after_random_moves(variant, deal, 20 * deal) for deal in range(4)]
    for game in games + [Game.from_dict(endgame(variant, seed)) for seed in range(10)]:
        [table], counts = tables_of(game), np.zeros(64, np.uint8)
        expected = truly_unseen(table)
        hide(table)
        count_unseen(table, counts)
        assert +Counter(dict(enumerate(counts.tolist()))) == expected
        assert kinds_unseen(table) == len(expected)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_imagined_deals_draw_evenly_from_the_unseen_cards(variant):
    tables, drawn = tables_of(Game.deal(variant, 5)), Counter()
    unseen = truly_unseen(tables[0])
    hide(tables[0])
    seen = Counter(cards_of(tables[0], STOCK))
    for number in range(4000):
        [table] = tables.copy()
        imagine(table, True, np.uint64(7), number)
        new = Counter(cards_of(table, STOCK)) - seen
        assert new and new <= unseen
        drawn += new
    for card, copies in unseen.items():
        assert drawn[card] / drawn.total() == pytest.approx(copies / unseen.total(), rel=0.2)
