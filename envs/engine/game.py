"""`Game`: the safe Python face of the compiled rules."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from solitaire_gym.common.errors import IllegalMoveError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import SUITS
from solitaire_gym.envs.engine.deals import DealId, dealt_table
from solitaire_gym.envs.engine.moves import MAX_MOVES, Move, parsed, to_move
from solitaire_gym.envs.engine.positions import table_from_dict, table_to_dict
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import SPIDER, VARIANTS, find_variant


class Game:
    """One game of any variant. Start one with `Game.deal` or `Game.from_dict`."""

    _start: Array | None = None
    """The table before the first of the moves in `_played`."""
    _played = b""
    """The packed moves made so far, as int16. Copies can share bytes."""

    def __init__(self, _tables: Array) -> None:
        self._tables = _tables

    @classmethod
    def deal(cls, variant: str, deal: DealId) -> "Game":
        """Start a game at a numbered deal.

        Args:
            variant: A variant's name or env id, such as `"spider4"`.
            deal: A number from 0 to 2**63 - 1, or `"pysol:N"` for PySolFC's game N.

        Returns:
            The game before its first move.

        Raises:
            InputError: There is no such variant or deal.
        """
        return cls(dealt_table(find_variant(variant), deal))

    @classmethod
    def from_dict(cls, position: Mapping[str, Any]) -> "Game":
        """Start a game at a position.

        Args:
            position: A dictionary like those from `to_dict`. Other keys are ignored.

        Returns:
            The game at that position, with the score that it had.

        Raises:
            InputError: The position is malformed, or has wrong or missing cards.
        """
        return cls(table_from_dict(position))

    def to_dict(self) -> dict[str, Any]:
        """Write down the position, hidden cards included.

        Returns:
            A dictionary that is ready for JSON, and that `from_dict` reads. Once a Spider game is
            under way it has the key `moves_made`, on which the score depends.
        """
        return table_to_dict(self._tables)

    def copy(self) -> "Game":
        """Copy the game.

        Returns:
            A game at the same position, whose moves leave this one alone.
        """
        twin = Game(self._tables.copy())
        twin._start, twin._played = self._start, self._played
        return twin

    __copy__ = copy

    @property
    def variant(self) -> str:
        """The variant's name, such as `"spider4"`."""
        return str(VARIANTS[self._tables["variant"][0]].name)

    @property
    def won(self) -> bool:
        """Whether all the cards have gone home."""
        return rules.is_won(self._tables[0])

    @property
    def stuck(self) -> bool:
        """Whether the game is lost because no card can move, now or after any deal."""
        moves = _legal(self._tables)
        return rules.is_stuck(self._tables[0], moves, len(moves))

    @property
    def score(self) -> int:
        """Spider: 500, less 1 a move, plus 100 a run removed. Maria family: the cards home."""
        return rules.score(self._tables[0])

    def legal_moves(self) -> list[Move]:
        """List what the rules allow.

        Returns:
            Every legal move, with the deal last.
        """
        return list(packed_moves(self))

    def play(self, move: Move | str) -> None:
        """Make a move.

        Args:
            move: A `Move`, or its text.

        Raises:
            IllegalMoveError: The rules do not allow the move. The game is unchanged.
            InputError: The text is not a move.
        """
        move = parsed(move)
        packed = packed_moves(self).get(move)
        if packed is None:
            legal = ", ".join(map(str, self.legal_moves())) or "none"
            raise IllegalMoveError(f"{move} is illegal here; the legal moves are: {legal}")
        if self._start is None:
            self._start = self._tables.copy()
        self._played += np.int16(packed).tobytes()
        rules.play(self._tables[0], packed)

    def __repr__(self) -> str:
        return f"<Game {self.variant}, score {self.score}>"


def tables_of(game: Game) -> Array:
    """A copy of a game's state, as an array of one table, for compiled code."""
    return game._tables.copy()


def history_of(game: Game) -> Array:
    """The table of every position since the game was dealt or built, the present one last."""
    played = np.frombuffer(game._played, np.int16).tolist()
    tables = (game._tables if game._start is None else game._start).repeat(len(played) + 1)
    for number, move in enumerate(played, 1):
        tables[number] = tables[number - 1]
        rules.play(tables[number], move)
    return tables


def removed_runs(game: Game) -> list[str]:
    """The suit of each run that has left a Spider game."""
    counts = game._tables["runs"][0].tolist()
    return [suit for suit, count in zip(SUITS, counts, strict=True) for _ in range(count)]


def unpacked_moves(game: Game, line: list[int]) -> tuple[Move, ...]:
    """The Moves that packed moves stand for in this game."""
    counted = bool(game._tables["family"][0] == SPIDER)
    return tuple(to_move(packed, counted) for packed in line)


def packed_moves(game: Game) -> dict[Move, int]:
    """Each legal move, with its packed form."""
    legal = _legal(game._tables).tolist()
    return dict(zip(unpacked_moves(game, legal), legal, strict=True))


def _legal(tables: Array) -> Array:
    moves = np.empty(MAX_MOVES, np.int16)
    return moves[: rules.legal_moves(tables[0], moves)]
