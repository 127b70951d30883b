"""Reading either kind of observation back, for the helpers that users call."""

from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, KING
from solitaire_gym.envs.engine.sampling import draw_unknown_cards
from solitaire_gym.envs.engine.table import STOCK, WASTE, Array, Table, face_down_count
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.observations import flat
from solitaire_gym.envs.observations.board import (
    BOARD_SIZE,
    FOUNDATIONS,
    HEIGHTS,
    RUNS,
    checked_boards,
    read_board,
)


def boards_of(observations: Any) -> Array:
    """A row of bytes for each "board" or "flat" observation, with no hidden card shown.

    Raises:
        InputError: The array is neither, or has been scaled or normalised.
    """
    try:
        array = np.asarray(observations)
    except ValueError:
        raise InputError("these observations have different shapes") from None
    if array.ndim not in (1, 2) or array.shape[-1] not in (BOARD_SIZE, flat.FLAT_SIZE):
        raise InputError(
            f'expected one "board" or "flat" observation or a batch, not the shape {array.shape}'
        )
    if array.shape[-1] == flat.FLAT_SIZE and array.dtype.kind == "f":
        array = _boards_from_flat(array.reshape(-1, flat.FLAT_SIZE))
    boards = checked_boards(array).copy()
    np.minimum(boards[:, :DECK_SIZE], FACE_DOWN, out=boards[:, :DECK_SIZE])
    return boards


def _boards_from_flat(rows: Array) -> Array:
    facts = rows[:, : flat.STOCK_SIZE].reshape(-1, WASTE + 1, flat.PILE_FACTS) / flat.UNIT
    built = rows[:, flat.BUILT : flat.CARD_RANKS].reshape(-1, 4, 3) / flat.UNIT
    ranks, suits = np.split(rows[:, flat.CARD_RANKS :] / flat.TINY, 2, axis=1)
    boards = np.zeros((len(rows), BOARD_SIZE), rows.dtype)
    boards[:, HEIGHTS : HEIGHTS + STOCK] = facts[:, :, flat.HEIGHT]
    boards[:, HEIGHTS + STOCK] = rows[:, flat.STOCK_SIZE] / flat.SMALL
    boards[:, FOUNDATIONS:RUNS] = built[:, :, :2].reshape(-1, RUNS - FOUNDATIONS)
    boards[:, RUNS:] = built[:, :, 2]
    boards[:, :DECK_SIZE] = 16 * np.maximum(suits - 1, 0) + ranks

    heights = boards[:, HEIGHTS:FOUNDATIONS]
    hidden = np.column_stack([facts[:, :, flat.HIDDEN], heights[:, STOCK]])
    bottoms, places = heights.cumsum(axis=1) - heights, np.arange(DECK_SIZE)
    for bottom, count in zip(bottoms.T[:, :, None], hidden.T[:, :, None], strict=True):
        boards[:, :DECK_SIZE][(bottom <= places) & (places < bottom + count)] = FACE_DOWN
    return boards


@compiled
def sample_table(board: Array, stream: np.uint64, table: Table) -> bool:
    """Fill a blank table with the board and a sample of what it hides. False if no game has it."""
    return read_board(board, table) and _is_settled(table) and draw_unknown_cards(table, stream)


@inlined
def _is_settled(table: Table) -> bool:
    """Whether hidden cards lie lowest, no finished run is left, and foundations are in order."""
    settled = True
    for pile in range(table.piles):
        for index in range(table.start[pile] + face_down_count(table, pile), table.start[pile + 1]):
            settled &= table.cards[index] < FACE_DOWN
        settled &= rules.movable_cards(table, pile) < KING
    for suit in range(4):
        settled &= table.foundations[suit, 0] >= table.foundations[suit, 1]
    return settled
