"""Moves: packed into one integer for compiled code, and as text for people."""

import re
from dataclasses import dataclass
from functools import cache

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE
from solitaire_gym.envs.jit.compiled import inlined

DEAL = STOCK
"""The packed move that deals from the stock."""
MAX_MOVES = 1024
"""Above the number of moves in any position: each of 104 cards has at most nine targets."""

_TEXT = re.compile(r"\s*([0-9w])\s*>\s*([0-9f])\s*(?:x\s*(1[0-3]|[1-9])\s*)?")


@inlined
def pack(source: int, target: int, count: int) -> int:
    """A move as one integer, with four bits each for its source and its target."""
    return source | target << 4 | count << 8


@inlined
def unpack(move: int) -> tuple[int, int, int]:
    """A move's source, target and count of cards."""
    return move & 15, move >> 4 & 15, move >> 8


@dataclass(frozen=True)
class Move:
    """A move, such as `3>7x2`, `w>f` or `deal`.

    `str(move)` gives that text.

    Attributes:
        source: A pile's number, "w" for the waste, or None for a deal.
        target: A pile's number, "f" for a foundation, or None for a deal.
        count: How many cards move in Spider; None for a deal and in the Maria family.
    """

    source: int | str | None = None
    target: int | str | None = None
    count: int | None = None

    def __str__(self) -> str:
        if self.source is None and self.target is None:
            return "deal"
        return f"{self.source}>{self.target}" + ("" if self.count is None else f"x{self.count}")

    @classmethod
    def parse(cls, text: str) -> "Move":
        """Read a move from its text.

        Args:
            text: Such as `3>7x2`, `3>7`, `w>4`, `3>f` or `deal`, in any letter case.

        Returns:
            The move. Whether it is legal depends on the game.

        Raises:
            InputError: The text is not a move.
        """
        if isinstance(text, str):
            if text.strip().lower() == "deal":
                return cls()
            if match := _TEXT.fullmatch(text.lower().replace("\N{MULTIPLICATION SIGN}", "x")):
                source, target, count = match.groups()
                return cls(
                    source if source == "w" else int(source),
                    target if target == "f" else int(target),
                    int(count) if count else None,
                )
        raise InputError(f"{quote(text)} is not a move: write it like 3>7x2, 3>7, w>4, 3>f or deal")


def parsed(move: Move | str) -> Move:
    """A Move from outside, checked by way of its text."""
    return Move.parse(str(move) if isinstance(move, Move) else move)


@cache
def to_move(packed: int, counted: bool) -> Move:
    """The Move for a packed move; `counted` says whether its text shows the count."""
    if packed == DEAL:
        return Move()
    source, target, count = unpack(packed)
    return Move(
        "w" if source == WASTE else source,
        "f" if target == HOME else target,
        count if counted else None,
    )
