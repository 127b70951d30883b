import gymnasium as gym
import numpy as np
import pytest

from solitaire_gym import InputError
from solitaire_gym.envs.engine.variants import VARIANTS
from solitaire_gym.envs.observations.board import RUNS
from solitaire_gym.envs.observations.reading import visible_tables

every_variant = pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.name)


def opening(variant):
    return gym.make(variant.env_id, observation="board").reset(seed=0)[0]


@every_variant
@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.uint8])
def test_a_board_may_change_its_type_but_not_its_values(variant, dtype):
    board = opening(variant)
    assert visible_tables(variant, board.astype(dtype)) == visible_tables(variant, board)


@every_variant
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda board: board / 127, "do not scale"),
        (lambda board: board + 0.25, "do not scale"),
        (lambda board: board * np.nan, "do not scale"),
        (lambda board: board.astype(int) + 256, "do not scale"),
        (lambda board: board.astype(str), "numbers of an observation"),
        (lambda board: board * 0.0, "is not a"),
        (lambda board: board + (np.arange(128) == RUNS), "is not a"),
        (lambda board: board[1:], "shape"),
    ],
)
def test_what_is_not_a_board_is_refused(variant, change, message):
    with pytest.raises(InputError, match=message):
        visible_tables(variant, change(opening(variant)))
