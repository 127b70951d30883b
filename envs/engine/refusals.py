"""Why the rules refuse a move, in words that give no hidden card away."""

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import FACE_DOWN, KING, RANKS, card_text, rank_of
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import (
    STOCK,
    WASTE,
    Table,
    card_at,
    empty_piles,
    height,
    top_card,
)
from solitaire_gym.envs.engine.variants import SPIDER

_NAMES = {"A": "an Ace", "8": "an 8", "T": "a 10", "J": "a Jack", "Q": "a Queen", "K": "a King"}


def why_illegal(table: Table, move: Move) -> str:
    """The rule that a move breaks. The move must be one that `legal_moves` does not list."""
    if rules.is_won(table):
        return "the game is won"
    if move.source is None:
        if not height(table, STOCK):
            return "the stock is empty"
        return f"fill the empty column{'s' * (empty_piles(table).bit_count() > 1)} before dealing"
    is_spider, piles = table["family"] == SPIDER, int(table["piles"])
    if is_spider and (move.source == "w" or move.target == "f"):
        return "Spider has no waste and no foundations; a finished run leaves by itself"
    if any(isinstance(pile, int) and pile >= piles for pile in (move.source, move.target)):
        return f"the piles are numbered from 0 to {piles - 1}"
    if move.source == move.target:
        return "a card must go to another pile"
    source = move.source if isinstance(move.source, int) else WASTE
    if not height(table, source):
        return "the waste is empty" if source == WASTE else f"pile {source} is empty"
    if not is_spider:
        return _why_not_in_maria(table, top_card(table, source), move)
    if move.count is None:
        return f"say how many cards move, as in {move}x1"
    return _why_not_in_spider(table, source, move.count)


def _why_not_in_spider(table: Table, source: int, count: int) -> str:
    if count > height(table, source):
        return f"pile {source} does not have {count} cards"
    if (card := card_at(table, source, count - 1)) >= FACE_DOWN:
        return "a hidden card cannot move"
    if count > rules.movable_cards(table, source):
        return "cards move together only if they run down in one suit"
    return _where_it_goes(card, "")


def _why_not_in_maria(table: Table, card: int, move: Move) -> str:
    if move.count == 1:
        return f"a move of this game has no count, so write {Move(move.source, move.target)}"
    if move.count is not None:
        return "cards move one at a time"
    if move.target != "f":
        return _where_it_goes(card, " of its suit" if table["in_suit"] else " of the other colour")
    return f"{card_text(card)} goes home only onto {card_text(card - 1)}"


def _where_it_goes(card: int, which: str) -> str:
    if (rank := rank_of(card)) == KING:
        return "a King goes only on an empty pile"
    return f"{_name(rank)} goes on {_name(rank + 1)}{which}"


def _name(rank: int) -> str:
    return _NAMES.get(RANKS[rank - 1], f"a {rank}")
