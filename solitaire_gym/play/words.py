"""Cards, moves, hints and rules, in the words that the page shows."""

import re

from solitaire_gym.agents.hints import Hint
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.variants import SPIDER, Variant

_SYMBOLS = dict(zip("CDHS", "♣♦♥♠", strict=True))
_CARD = re.compile(r"\b([A2-9TJQK])([CDHS])\b")
_SOLVER_SAYS = {
    "winnable": "The solver saw the hidden cards, and this move starts a line that wins.",
    "unwinnable": "The solver saw the hidden cards, and proved that the game cannot be won.",
    "unknown": "The solver saw the hidden cards, but found no win, so this move is a guess.",
}


def with_symbols(text: str) -> str:
    """The text with cards such as `TS` written as `10♠`."""
    return _CARD.sub(lambda card: card[1].replace("T", "10") + _SYMBOLS[card[2]], text)


def move_words(move: Move, cards: list[str], target: list[str], has_waste: bool) -> str:
    """A move of these cards onto this pile."""
    if move.source is None:
        return "turn a card from the stock" if has_waste else "deal a row"
    name = cards[0] if len(cards) == 1 else f"{cards[0]}-{cards[-1]}"
    if move.target == "f":
        return with_symbols(f"{name} to its foundation")
    place = f"onto {target[-1]}" if target else f"to empty column {move.target}"
    return with_symbols(f"{name} {place}")


def hint_words(advice: Hint) -> str:
    """What a hint saw, and what it expects."""
    if not advice.fair:
        return _SOLVER_SAYS[advice.verdict]
    chance = "" if advice.win_chance is None else f" Chance of winning: {advice.win_chance:.0%}."
    return f"This hint saw no hidden card.{chance}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{with_symbols(text[1:])}."


def rules_of(variant: Variant) -> list[str]:
    """A short statement for a person. The engine alone decides what is legal."""
    if variant.family == SPIDER:
        return [
            "Build eight runs from King down to Ace, each in one suit. A whole run then leaves.",
            "A card goes on a card one rank higher, of any suit, or into an empty column.",
            "Cards move together only if they run down in one suit.",
            "A hidden card turns up when nothing lies on it.",
            "The stock deals one card onto every column. Fill the empty columns first.",
            "The score starts at 500. A move costs 1, and a whole run earns 100.",
        ]
    which = "of the same suit" if variant.in_suit else "of the other colour"
    return [
        "Build eight foundations from Ace up to King, each in one suit. Cards there stay there.",
        "Move one card at a time, from the top of a column or of the waste.",
        f"A card goes on a card one rank higher {which}, or into an empty column.",
        "The stock turns one card at a time onto the waste, and is gone through only once.",
        "The score is the number of cards on the foundations.",
    ]
