import numpy as np
import pytest

from solitaire_gym import Game
from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.envs.engine.moves import MAX_MOVES
from solitaire_gym.envs.game import tables_of
from tests.helpers import maria


@pytest.mark.parametrize(
    ("piles", "forced"),
    [
        ([["KS", "QS"]], True),
        ([["KS", "QS"], ["KH", "JH", "QH"]], False),  # The red Jack may need to lie on it.
        ([["KS", "QS"], ["KS", "JS", "QS"]], False),  # Its twin may need the one foundation.
    ],
)
def test_only_a_safe_move_home_is_forced(piles, forced):
    tables, moves = tables_of(Game.from_dict(maria(piles))), np.zeros(MAX_MOVES, np.int16)
    assert (worthwhile_moves(tables[0], False, moves) == 1) == forced
