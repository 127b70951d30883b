"""Spider's rules in words: as a whole, and as the reasons for refusing a move."""

from solitaire_gym.envs.engine.cards import FACE_DOWN, where_it_goes
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import Table, card_at, height
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.games.spider.rules import run_length


def rule_list(variant: Variant) -> list[str]:
    return [
        "Build eight runs from King down to Ace, each in one suit. A whole run then leaves.",
        "A card goes on a card one rank higher, of any suit, or into an empty column.",
        "Cards move together only if they run down in one suit.",
        "A hidden card turns up when nothing lies on it.",
        "The stock deals one card onto every column. Fill the empty columns first.",
        "The score starts at 500. A move costs 1, and a whole run earns 100.",
    ]


def rule_text(variant: Variant) -> str:
    return (
        "## is a hidden card, which turns up once it is free. A card goes on any card that is "
        "one rank higher, or on an empty pile. Cards that run down in one suit can move "
        "together. A run from King to Ace in one suit leaves the table, and eight such runs "
        "win. A deal puts a card from the stock on every pile, and no pile may be empty "
        "unless fewer than ten cards are in the piles. "
        "3>7x2 moves the top two cards of pile 3 to pile 7."
    )


def why_not(table: Table, source: int, move: Move) -> str:
    """Why the top cards of a pile may not make this move."""
    if move.count is None:
        return f"say how many cards move, as in {move}x1"
    if move.count > height(table, source):
        return f"pile {source} does not have {move.count} cards"
    if (card := card_at(table, source, move.count - 1)) >= FACE_DOWN:
        return "a hidden card cannot move"
    if move.count > run_length(table, source):
        return "cards move together only if they run down in one suit"
    return where_it_goes(card, "")
