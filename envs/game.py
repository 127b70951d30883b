"""`Game`: the safe Python face of the compiled rules."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from solitaire_gym.common.errors import (
    IllegalMoveError,
    InputError,
    truth,
    unknown,
    whole_number,
)
from solitaire_gym.envs.engine import queries, rules
from solitaire_gym.envs.engine.cards import NO_CARD, UNKNOWN
from solitaire_gym.envs.engine.deals import DealId, dealt_table
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import Move, parsed
from solitaire_gym.envs.engine.positions import (
    removed_suits,
    require_all_cards,
    table_from_dict,
    table_to_dict,
)
from solitaire_gym.envs.engine.refusals import why_illegal
from solitaire_gym.envs.engine.rules import action_count, action_of
from solitaire_gym.envs.engine.sampling import streams_from
from solitaire_gym.envs.engine.table import TABLE, Array, blank_tables
from solitaire_gym.envs.engine.turning import turned_cards, with_cards
from solitaire_gym.envs.engine.variants import VARIANTS, find_variant
from solitaire_gym.envs.formats.layouts import table_from_text
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board
from solitaire_gym.envs.observations.flat import FLAT_SIZE, write_flat
from solitaire_gym.envs.observations.reading import boards_of, sample_table
from solitaire_gym.envs.observations.text import text_in_columns


class Game:
    """One game of any variant. Start one with `Game.deal` or one of the `from_` methods.

    `print(game)` shows the visible cards. Two games are equal when they have the same variant and
    the same cards in the same places, hidden ones included, whatever moves led there.
    """

    _start: Array | None = None
    """The table before the first of the moves in `_played`, with every card known by now."""
    _played = b""
    """The packed moves made so far, as int16. Copies can share bytes."""

    def __init__(self, _tables: Any = None, *_: object, **__: object) -> None:
        if not isinstance(_tables, np.ndarray) or (_tables.dtype, _tables.shape) != (TABLE, (1,)):
            raise InputError('start a game with Game.deal("spider4", 7) or a Game.from_ method')
        self._tables: Array = _tables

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
            position: A dictionary like those from `to_dict`. Other keys are ignored. A hidden
                card may be `"??"`, for one that is not known.

        Returns:
            The game at that position, with the score that it had.

        Raises:
            InputError: The position is malformed, or has wrong or missing cards.
        """
        return cls(table_from_dict(position))

    @classmethod
    def from_text(cls, text: str, variant: str | None = None) -> "Game":
        """Start a game at a position that is written as plain text.

        Args:
            text: A line for each pile, a deal in rows, or what `print(game)` shows.
            variant: A variant's name or env id. It is needed unless the text names one.

        Returns:
            The game at that position. Hidden cards that the text does not name are not known.

        Raises:
            InputError: The text is ambiguous or impossible. The message names the line.
        """
        return cls(table_from_text(text, None if variant is None else find_variant(variant)))

    @classmethod
    def from_observation(cls, variant: str, observation: Any, seed: int | None = None) -> "Game":
        """Start a game that looks like an observation, with the unseen cards drawn at random.

        Every arrangement that the view allows is equally likely. No hidden card is read, even
        from an observation that reveals them.

        Args:
            variant: A variant's name or env id.
            observation: One `"board"` or `"flat"` observation.
            seed: The same seed and view give the same game. With None each call differs.

        Returns:
            The game, with no moves made, since an observation does not count them.

        Raises:
            InputError: No game of that variant has this observation, or the seed is wrong.
        """
        chosen, boards = find_variant(variant), boards_of(observation)
        if len(boards) != 1:
            raise InputError(f"give one observation, not {len(boards)}; sample_states takes many")
        tables = blank_tables(chosen)
        if not sample_table(boards[0], streams_from(seed, 1)[0], tables[0]):
            raise InputError(f"no game of {chosen.name} has this observation")
        return cls(tables)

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
    def key(self) -> int:
        """A 64-bit number that is equal for equal games, in any process. Use it in large sets."""
        digest = hashlib.blake2b(queries.identity_of(self._tables), digest_size=8).digest()
        return int.from_bytes(digest)

    @property
    def won(self) -> bool:
        """Whether all the cards have gone home."""
        return rules.is_won(self._tables[0])

    @property
    def stuck(self) -> bool:
        """Whether the game is lost because no card can move, now or after any deal."""
        return queries.is_stuck(self._tables)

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

    def observe(self, observation: str = "flat", reveal: bool = False) -> Array:
        """Give what an env would show.

        Args:
            observation: `"flat"` or `"board"`.
            reveal: Show the hidden cards too.

        Returns:
            A new array.

        Raises:
            InputError: There is no such observation, or `reveal` meets cards that are not known.
        """
        if reveal := truth("reveal", reveal):
            require_all_cards(self._tables, "reveal")
        if not isinstance(observation, str) or observation not in ("flat", "board"):
            raise unknown("observation", observation, ("flat", "board"))
        if observation == "board":
            write_board(self._tables[0], reveal, board := np.empty(BOARD_SIZE, np.int8))
            return board
        flat = np.empty(FLAT_SIZE, np.float32)
        write_flat(self._tables[0], reveal, queries.survey_of(self._tables), flat)
        return flat

    def action_mask(self) -> Array:
        """Give the actions that the rules allow. No repeat is masked.

        Returns:
            1 or 0 for each of the env's actions, as `int8`.
        """
        mask = np.zeros(action_count(VARIANTS[self._tables["variant"][0]]), np.int8)
        mask[list(legal_actions(self))] = 1
        return mask

    def move_for(self, action: int) -> Move:
        """Translate one of the env's actions.

        Args:
            action: An action that the rules allow.

        Returns:
            The move that it makes.

        Raises:
            IllegalMoveError: The rules do not allow the action.
            InputError: The action is outside the space.
        """
        last = action_count(VARIANTS[self._tables["variant"][0]]) - 1
        move = legal_actions(self).get(whole_number("an action", action, 0, last))
        if move is None:
            raise IllegalMoveError(f"action {action} is illegal here")
        return move

    def play(self, move: Move | str, turned: Sequence[str] | None = None) -> None:
        """Make a move.

        Args:
            move: A `Move`, or its text.
            turned: The cards that came up, such as `["QH"]`: the dealt ones and then the uncovered
                ones, each from pile 0. It is needed only if one of them is not known.

        Raises:
            IllegalMoveError: The rules do not allow the move, and the message names the rule.
            InputError: The text is not a move, or `turned` is needed, has too few or too many
                cards, or has one that cannot have come up. After any error the game is unchanged.
        """
        move = parsed(move)
        packed = packed_moves(self).get(move)
        if packed is None:
            legal = ", ".join(map(str, self.legal_moves())) or "none"
            rule = why_illegal(self._tables[0], move)
            raise IllegalMoveError(f"{move} is illegal here: {rule}; the legal moves are: {legal}")
        start, after = self._tables if self._start is None else self._start, self._tables.copy()
        if turned is not None:
            cards = turned_cards(after, packed, turned)
            start, after = with_cards(start, cards), with_cards(after, cards)
        rules.play(after[0], packed)
        if NO_CARD in queries.cards_in_play(after):
            raise InputError(
                f"{move} turns up a card that is not known ({UNKNOWN}); name what came up, as in "
                "play(move, turned=['QH']), or give the position as it is after that move"
            )
        self._start, self._tables = start, after
        self._played += np.int16(packed).tobytes()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return queries.identity_of(self._tables) == queries.identity_of(other._tables)

    def __hash__(self) -> int:
        """Of the one thing that no move changes, so that a game in a dictionary stays findable."""
        return hash(self.variant)

    def __str__(self) -> str:
        return text_in_columns(self._tables)

    def __repr__(self) -> str:
        return f"<Game {self.variant}, score {self.score}>"


def tables_of(game: Game) -> Array:
    """A copy of a game's state, as an array of one table, for compiled code."""
    return game._tables.copy()


def history_of(game: Game) -> Array:
    """The table of every position since the game was dealt or built, the present one last."""
    start = game._tables if game._start is None else game._start
    return queries.tables_along(start, line_of(game))


def line_of(game: Game) -> list[int]:
    """The packed moves that lead from each table of `history_of` to the next."""
    return memoryview(game._played).cast("h").tolist()


def removed_runs(game: Game) -> list[str]:
    """The suit of each run that has left a Spider game."""
    return removed_suits(game._tables)


def unpacked_moves(game: Game, line: list[int]) -> tuple[Move, ...]:
    """The Moves that packed moves stand for in this game."""
    return queries.unpacked(game._tables, line)


def packed_moves(game: Game) -> dict[Move, int]:
    """Each legal move, with its packed form."""
    return queries.moves_from(game._tables)


def legal_actions(game: Game) -> dict[int, Move]:
    """Each legal action, with the move that it makes."""
    table = game._tables[0]
    actions = {action_of(table, packed): move for move, packed in packed_moves(game).items()}
    actions.pop(NO_ACTION, None)
    return actions
