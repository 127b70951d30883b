"""The "board" observation: 128 bytes from which the visible position can be rebuilt."""

from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN, KING, NO_CARD
from solitaire_gym.envs.engine.families import DEAL_SIZES, HAS_WASTE, HIDES_CARDS
from solitaire_gym.envs.engine.table import (
    CHUNK,
    HALF_ROW,
    HOME,
    PLACES,
    SECOND_HALF,
    STOCK,
    WASTE,
    Array,
    Table,
    height,
    heights,
    top_card,
)
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.vectors import (
    below,
    chosen,
    load,
    load_from,
    smaller,
    store_from,
)

_SUIT_COUNT, _FOUNDATION_COUNT = 4, 8
HEIGHTS = DECK_SIZE
FOUNDATIONS = HEIGHTS + STOCK + 1
RUNS = FOUNDATIONS + _FOUNDATION_COUNT
BOARD_SIZE = RUNS + _SUIT_COUNT
BOARD_HIGH = 127


@inlined
def write_board(table: Table, reveal: bool, board: Array) -> None:
    """Write the observation. Only with `reveal` does it tell hidden cards apart."""
    # Capping a byte at FACE_DOWN wipes the face of a hidden card and spares every other card.
    cap = BOARD_HIGH if reveal else FACE_DOWN
    for half in (0, SECOND_HALF):
        in_play = below(load_from(PLACES, half, HALF_ROW), table.start[HOME])
        cards = smaller(load_from(table.cards, half, HALF_ROW), cap)
        store_from(board, half, chosen(in_play, cards, NO_CARD))
    store_from(board, HEIGHTS, heights(table))
    store_from(board, FOUNDATIONS, load(table.foundations, 0, _FOUNDATION_COUNT))
    store_from(board, RUNS, load(table.runs, 0, _SUIT_COUNT))


@inlined
def read_board(board: Array, table: Table) -> bool:
    """Fill in a table, and say whether compiled code can safely work on it."""
    valid, end = True, 0
    for pile in range(CHUNK):
        table.start[pile] = end if pile <= HOME else DECK_SIZE
        if pile <= STOCK:
            cards = board[HEIGHTS + pile]
            valid &= cards == 0 or (cards > 0 and not table.piles <= pile < WASTE)
            end += cards
    if not valid or end > DECK_SIZE:
        return False
    for index in range(end):
        card = min(board[index], FACE_DOWN)
        table.cards[index] = card
        if card == FACE_DOWN:
            valid &= HIDES_CARDS[table.family] or index >= table.start[STOCK]
        else:
            valid &= card > 0 and 1 <= card % 16 <= KING and index < table.start[STOCK]
    for pile in range(STOCK):
        valid &= top_card(table, pile) != FACE_DOWN
    in_runs = on_foundations = 0
    for suit in range(4):
        table.runs[suit] = board[RUNS + suit]
        valid &= table.runs[suit] >= 0
        in_runs += KING * table.runs[suit]
        for copy in range(2):
            table.foundations[suit, copy] = board[FOUNDATIONS + 2 * suit + copy]
            valid &= 0 <= table.foundations[suit, copy] <= KING
            on_foundations += table.foundations[suit, copy]
    if HAS_WASTE[table.family]:
        return valid and in_runs == 0 and end + on_foundations == DECK_SIZE
    valid &= height(table, WASTE) == 0 and height(table, STOCK) % DEAL_SIZES[table.family] == 0
    return valid and on_foundations == 0 and end + in_runs == DECK_SIZE
