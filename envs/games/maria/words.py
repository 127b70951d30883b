"""The Maria family's rules in words: as a whole, and as the reasons for refusing a move."""

from solitaire_gym.envs.engine.cards import card_text, where_it_goes
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import Table, top_card
from solitaire_gym.envs.engine.variants import Variant


def rule_list(variant: Variant) -> list[str]:
    which = "of the same suit" if variant.in_suit else "of the other colour"
    return [
        "Build eight foundations from Ace up to King, each in one suit. Cards there stay there.",
        f"A card goes on a card one rank higher, {which}, or into an empty column.",
        "Move one card at a time.",
        "The stock turns one card at a time onto the waste, and is gone through only once.",
        "The score is the number of cards on the foundations.",
    ]


def rule_text(variant: Variant) -> str:
    return (
        "One card moves at a time, from a pile or the waste. It goes on a card"
        f"{_which(variant.in_suit)} that is one rank higher, on an empty pile, or on a "
        "foundation. Each suit has two foundations, built from Ace to King and shown by their "
        "heights. Filling them all wins. A deal turns one card of the stock onto the waste, and "
        "there is no second pass. 3>7 moves the top card of pile 3 to pile 7; w is the waste and "
        "f a foundation."
    )


def why_not(table: Table, source: int, move: Move) -> str:
    """Why the top card of a pile may not make this move."""
    if move.count == 1:
        return f"a move of this game has no count, so write {Move(move.source, move.target)}"
    if move.count is not None:
        return "cards move one at a time"
    card = top_card(table, source)
    if move.target != "f":
        return where_it_goes(card, _which(table["in_suit"]))
    return f"{card_text(card)} goes home only onto {card_text(card - 1)}"


def _which(in_suit: bool) -> str:
    return " of its suit" if in_suit else " of the other colour"
