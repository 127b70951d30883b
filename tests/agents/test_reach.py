from collections import Counter
from itertools import chain

import numpy as np
import pytest

from solitaire_gym import Game, Move
from solitaire_gym.agents.ppo.cards import reach
from solitaire_gym.agents.ppo.cards.describing import MOVE_SIZE, CardDescriber
from solitaire_gym.envs.engine.variants import find_variant
from tests.helpers import run_of, spider

pytestmark = pytest.mark.slow


def after(piles, move):
    """The figures after a move: with no help, with an empty column's, and the change in the first.

    Kings fill the other columns, and the rest of the cards lie face down in the last.
    """
    deck = Counter(8 * run_of("A23456789TJQK"))
    piles = [run_of(ranks) for ranks in (*piles, *"K" * (9 - len(piles)))]
    hidden = sorted((deck - Counter(chain(*piles, ["KS"]))).elements())
    game = Game.from_dict(spider([*piles, [*hidden, "KS"]], [0] * 9 + [len(hidden)]))
    describe = CardDescriber(find_variant("spider1"), refined=True)
    choices = describe(game.observe("board"), game.action_mask())
    place = [game.move_for(int(action)) for action in choices.actions].index(move)
    return choices.moves[choices.owners.searchsorted(place), MOVE_SIZE:].reshape(4, -1)[:3]


def test_one_uncovered_card_lets_the_next_run_go():
    """The 4 fits on the 5, then the 9 on the 10 that this uncovers, and the 6 on the 7."""
    alone, helped, _ = after(["T4", "T5", "79", "T6", "TA", "T2"], Move(4, 5, 1))
    assert alone[reach._RANKS] == len("A45679TK") / 4
    assert alone[reach._DUG] == pytest.approx(np.sqrt(len("4956")) / 2)
    assert not alone[reach._TURNED] and not alone[reach._EMPTIED]
    assert helped.tolist() == alone.tolist()


def test_a_move_that_covers_the_only_parent_shuts_a_column():
    _, _, change = after(["74", "J4", "J5", "J8", "J2", "J2"], Move(1, 2, 1))
    assert change[reach._EMPTIED] == -1 and change[reach._DUG] < 0


def test_an_empty_column_takes_a_run_that_fits_nowhere():
    alone, helped, _ = after(["4", "J5", "J8", "J8"], Move(0, 1, 1))
    assert alone[reach._EMPTIED] == 0.5 and not alone[reach._TURNED]
    assert helped[reach._TURNED] == 0.5


@pytest.mark.parametrize(("cover", "is_whole"), [("Q", True), ("J", False)])
def test_a_suit_is_whole_only_if_all_its_ranks_can_be_uncovered(cover, is_whole):
    piles = ["KQJT987", f"865432{cover}", "8A", "4T", "49", "47", "K", "K", "K"]
    assert after(piles, Move(4, 3, 1))[0, reach._WHOLE] == is_whole


def test_only_a_refined_scorer_in_spider_has_these_figures():
    kinds = ("spider2", True), ("spider2", False), ("maria", True)
    sizes = [CardDescriber(find_variant(name), refined).move_size for name, refined in kinds]
    assert sizes == [MOVE_SIZE + 2 * reach.REACH_SIZE, MOVE_SIZE, MOVE_SIZE]
