from dataclasses import replace

import numpy as np
import pytest

from solitaire_gym import Game
from solitaire_gym.agents.features.spider import MEMO, MEMO_SIZE
from solitaire_gym.agents.heuristics.family import progress, scorers
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import tables_of


@pytest.mark.parametrize(
    ("variant", "stock"), [("maria", 68), ("streets", 64), ("forty-thieves", 64)]
)
def test_progress_counts_the_variants_own_stock(variant, stock):
    game, memos = Game.deal(variant, 0), np.zeros(MEMO_SIZE, MEMO)
    for left in range(stock, -1, -1):
        tables = tables_of(game)
        assert progress(tables[0], memos) == pytest.approx(left / (104 + stock))
        if left:
            game.play("deal")


@pytest.mark.parametrize(
    ("nearest", "change"),
    [("spider2", {"suits": "CD"}), ("maria", {"piles": 8}), ("forty-thieves", {"piles": 9})],
)
def test_a_new_variant_is_scored_like_its_nearest_relative(nearest, change):
    known = find_variant(nearest)
    new = replace(known, name="new", **change)
    assert [each.tobytes() for each in scorers(new)] == [each.tobytes() for each in scorers(known)]
