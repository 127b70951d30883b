"""Records: one JSON line for each game, with its starting position and its moves."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import PathLike, at_line, read_json
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.game import Game

GameRecord: TypeAlias = dict[str, Any]

ENDINGS = {
    "stuck": "no move could help",
    "repeats": "only repeats were left",
    "no_progress": "there was no progress for too long",
    "step_limit": "the step limit was reached",
    "refusals": "too many replies were refused",
    "unfinished": "it was left unfinished",
}
"""The ways in which a game is not won, in words."""


def make_record(
    start: Game, deal: object, agent: str, moves: list[str], won: bool, seconds: float
) -> GameRecord:
    """`deal` is None for a game that began from a position."""
    played = {
        "deal": deal,
        "agent": agent,
        "won": won,
        "moves": moves,
        "seconds": round(seconds, 5),
    }
    return start.to_dict() | played


def fields_of(record: Mapping[str, Any]) -> GameRecord:
    """A record with its keys in standard spelling."""
    return {str(key).strip().lower(): value for key, value in record.items()}


def replay(record: Mapping[str, Any]) -> Iterator[Game]:
    """The game at the start and after each move. A record that does not hold up is refused."""
    game = Game.from_dict(record)
    fields = fields_of(record)
    moves = fields.get("moves", [])
    if not isinstance(moves, list):
        raise InputError(f"moves must be a list, not {quote(moves)}")
    yield game.copy()
    for number, move in enumerate(moves, 1):
        try:
            game.play(move)
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
        yield game.copy()
    if fields.get("won", game.won) != game.won:
        outcome = "win" if game.won else "do not win"
        raise InputError(f"the record says won: {quote(fields['won'])}, but its moves {outcome}")


def end_of(record: GameRecord) -> str:
    """How a checked record ends: "won", or a key of ENDINGS."""
    if record.get("won"):
        return "won"
    [last] = deque(replay(record), maxlen=1)
    if last.won:
        return "won"
    told = str(record.get("end"))
    return told if told in ENDINGS else "stuck" if last.stuck else "unfinished"


def read_records(path: PathLike) -> Iterator[GameRecord]:
    """Stream the records of a file, each checked by replaying it and put in standard spelling."""
    for number, record in read_json(path):
        with at_line(path, number):
            checked = checked_record(record)
        yield checked


def checked_record(record: Any) -> GameRecord:
    """A record that has been replayed to its end, in standard spelling."""
    games = replay(record)
    start = next(games)
    deque(games, maxlen=0)
    fields = fields_of(record)
    moves = [str(Move.parse(move)) for move in fields.get("moves", [])]
    return fields | start.to_dict() | {"moves": moves}
