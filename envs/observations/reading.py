"""Reading either kind of observation back. So whatever reads one kind takes the other too."""

from typing import Any

import numpy as np

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, KING
from solitaire_gym.envs.engine.sampling import draw_unknown_cards
from solitaire_gym.envs.engine.survey import SURVEY
from solitaire_gym.envs.engine.table import (
    STOCK,
    Array,
    Table,
    blank_tables,
    face_down_count,
)
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.observations import flat
from solitaire_gym.envs.observations.board import (
    BOARD_SIZE,
    FOUNDATIONS,
    HEIGHTS,
    RUNS,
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
    rows = array.reshape(-1, array.shape[-1])
    if rows.dtype.kind in "iuf" and rows.shape[1] == flat.FLAT_SIZE:
        boards = np.zeros((len(rows), BOARD_SIZE), np.int8)
        is_exact = _read_flats(np.ascontiguousarray(rows, np.float32), boards)
    elif is_exact := rows.dtype.kind in "iuf":
        # Libraries hand boards on as floats, which is harmless while the values stay exact.
        with np.errstate(invalid="ignore"):
            boards = np.array(rows, np.int8, order="C")
        is_exact = rows.dtype == np.int8 or np.array_equal(boards, rows)
    if not is_exact:
        raise InputError(
            "this array does not hold the numbers of an observation; do not scale or normalise it "
            "(with VecNormalize, pass norm_obs=False)"
        )
    np.minimum(boards[:, :DECK_SIZE], FACE_DOWN, out=boards[:, :DECK_SIZE])
    return boards


def visible_tables(variant: Variant, observations: Any) -> Array:
    """The tables that one observation or a batch shows, with every hidden card unknown.

    Raises:
        InputError: The array is not an observation of the variant, or has been scaled.
    """
    boards = boards_of(observations)
    tables = blank_tables(variant, len(boards))
    if not _read_boards(boards, tables):
        raise InputError(f"this array is not an observation of {variant.name}")
    return tables


def flats_of(variant: Variant, observations: Any) -> Array:
    """A "flat" row for each observation of either kind. It raises as `visible_tables` does."""
    tables = visible_tables(variant, observations)
    flats = np.empty((len(tables), flat.FLAT_SIZE), np.float32)
    _write_flats(tables, flats)
    return flats


@compiled
def _read_boards(boards: Array, tables: Array) -> bool:
    valid = True
    for row in range(len(boards)):
        valid &= read_board(boards[row], tables[row])
    return valid


@compiled
def _write_flats(tables: Array, flats: Array) -> None:
    found = scratch(1, SURVEY)[0]
    for row in range(len(tables)):
        rules.survey(tables[row], found)
        flat.write_flat(tables[row], False, found, flats[row])


@compiled
def _read_flats(flats: Array, boards: Array) -> bool:
    """Returns whether every number that was read stood for a byte."""
    is_exact = True
    for row in range(len(flats)):
        numbers, board, first = flats[row], boards[row], 0
        for index in range(DECK_SIZE):
            suit = max(numbers[flat.CARD_SUITS + index] / flat.TINY - 1, 0)
            is_exact &= _put(board, index, 16 * suit + numbers[flat.CARD_RANKS + index] / flat.TINY)
        for pile in range(STOCK + 1):
            if pile == STOCK:
                height = hidden = numbers[flat.STOCK_SIZE] / flat.SMALL
            else:
                facts = numbers[pile * flat.PILE_FACTS :]
                height, hidden = facts[flat.HEIGHT] / flat.UNIT, facts[flat.HIDDEN] / flat.UNIT
            if not (_put(board, HEIGHTS + pile, height) and 0 <= hidden <= DECK_SIZE - first):
                return False
            for index in range(first, first + int(hidden)):
                board[index] = FACE_DOWN
            first += int(height)
        for suit in range(4):
            built = numbers[flat.BUILT + 3 * suit :]
            is_exact &= _put(board, FOUNDATIONS + 2 * suit, built[0] / flat.UNIT)
            is_exact &= _put(board, FOUNDATIONS + 2 * suit + 1, built[1] / flat.UNIT)
            is_exact &= _put(board, RUNS + suit, built[2] / flat.UNIT)
    return is_exact


@inlined
def _put(board: Array, index: int, number: float) -> bool:
    board[index] = int(number) if 0 <= number <= DECK_SIZE else 0
    return bool(board[index] == number)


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
