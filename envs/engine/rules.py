"""The rules of any variant: each function hands over to the table's family."""

from solitaire_gym.envs.engine import maria, spider
from solitaire_gym.envs.engine.jit.compiled import inlined
from solitaire_gym.envs.engine.table import HOME, Array, Record, Table, height
from solitaire_gym.envs.engine.variants import SPIDER


@inlined
def legal_moves(table: Table, moves: Array) -> int:
    """Write every legal move into `moves`, a deal last, and return their number."""
    if table.family == SPIDER:
        return spider.legal_moves(table, moves)
    return maria.legal_moves(table, moves)


@inlined
def survey(table: Table, found: Record) -> None:
    """Fill in a SURVEY that is zeroed, or was last used for the same family."""
    if table.family == SPIDER:
        spider.survey(table, found)
    else:
        maria.survey(table, found)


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
