"""Cards, moves, hints and rules, in the words that the page shows."""

import re
from collections.abc import Mapping
from typing import Any

from solitaire_gym.agents.hints import Hint
from solitaire_gym.envs.engine.moves import Move

Position = Mapping[str, Any]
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


def move_words(position: Position, move: Move) -> str:
    """A legal move. Its columns are named only where the cards would not tell them."""
    if move.source is None:
        return "turn a card from the stock" if "waste" in position else "deal a row"
    pairs = zip(position["tableau"], position["face_down"], strict=True)
    columns, count = [pile[hidden:] for pile, hidden in pairs], move.count or 1
    cards = pile_of(position, move.source)[-count:]
    words = cards[0] if count == 1 else f"{cards[0]}-{cards[-1]}"
    if [pile[-count:] for pile in (*columns, position.get("waste", []))].count(cards) > 1:
        words += " from the waste" if move.source == "w" else f" from column {move.source}"
    if move.target == "f":
        words += " to its foundation"
    elif top := pile_of(position, move.target)[-1:]:
        has_twin = [pile[-1:] for pile in columns].count(top) > 1
        words += f" onto {top[0]}" + f" in column {move.target}" * has_twin
    else:
        words += f" to empty column {move.target}"
    return with_symbols(words)


def pile_of(position: Position, place: int | str | None) -> list[str]:
    return list(position["waste"] if place == "w" else position["tableau"][place])


def hint_words(advice: Hint) -> str:
    """What a hint saw, and what it expects."""
    if not advice.fair:
        return _SOLVER_SAYS[advice.verdict]
    chance = "" if advice.win_chance is None else f" Chance of winning: {advice.win_chance:.0%}."
    return f"This hint saw no hidden card.{chance}"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{with_symbols(text[1:])}."
