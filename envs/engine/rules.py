"""The rules of any variant: each function hands over to the table's family."""

from solitaire_gym.envs.engine import maria, spider
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    WASTE,
    Array,
    Record,
    Table,
    card_at,
    face_down_count,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER
from solitaire_gym.envs.jit.compiled import compiled, inlined


@inlined
def legal_moves(table: Table, moves: Array) -> int:
    """Write every legal move into `moves`, a deal last, and return their number."""
    if table.family == SPIDER:
        return spider.legal_moves(table, moves)
    return maria.legal_moves(table, moves)


@compiled
def survey(table: Table, found: Record) -> None:
    """Fill in a SURVEY that is zeroed, or was last used for the same family."""
    for pile in range(WASTE + 1):
        _survey_pile(table, pile, found)
    find_targets(table, found)


@inlined
def survey_after(table: Table, move: int, found: Record) -> None:
    """Bring the piles of a survey up to date with a move. `find_targets` must follow."""
    source, target, _ = unpack(move)
    if move == DEAL and table.family == SPIDER:
        survey(table, found)
    else:
        source = min(source, WASTE)  # A deal in the Maria family changes the waste.
        _survey_pile(table, source, found)
        _survey_pile(table, source if target == HOME else target, found)


@inlined
def _survey_pile(table: Table, pile: int, found: Record) -> None:
    top, run = top_card(table, pile), movable_cards(table, pile)
    beneath = card_at(table, pile, run)
    found.tops[pile], found.movable[pile], found.beneath[pile] = top, run, beneath
    found.seated[pile] = fits_on(table, top + run - 1, beneath) & (run > 0)
    found.hidden[pile] = face_down_count(table, pile) if table.family == SPIDER else 0


@inlined
def find_targets(table: Table, found: Record) -> None:
    """Complete a survey whose piles are up to date."""
    if table.family == SPIDER:
        spider.find_targets(table, found)
    else:
        maria.find_targets(table, found)


@inlined
def play(table: Table, move: int) -> None:
    """Make a move that is known to be legal."""
    table.moves += 1
    if table.family == SPIDER:
        spider.play(table, move)
    else:
        maria.play(table, move)


@inlined
def fits_on(table: Table, card: int, target: int) -> bool:
    if table.family == SPIDER:
        return spider.fits_on(card, target)
    return maria.fits_on(table, card, target)


@inlined
def movable_cards(table: Table, pile: int) -> int:
    """The most cards that one move could take from a pile."""
    if table.family == SPIDER:
        return spider.run_length(table, pile)
    return min(height(table, pile), 1)


@inlined
def is_won(table: Table) -> bool:
    return bool(table.start[HOME] == 0)


@inlined
def is_stuck(table: Table, found: Record) -> bool:
    """Whether the game is lost, given its survey."""
    if found.can_move or is_won(table):
        return False
    return not found.can_deal or (table.family != SPIDER and not maria.stock_can_play(table))


@inlined
def score(table: Table) -> int:
    return spider.score(table) if table.family == SPIDER else maria.score(table)
