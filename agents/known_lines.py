"""The lines that hints have found, under each position on them.

Two searches from neighbouring positions find different lines, and the first move of each may lead
to the other position. So a hint must keep to one line, and a position alone cannot say which that
was. The lines are kept in memory, and for other processes in a file beside the compiled code.
"""

import os
import sqlite3
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.game import Game

FILE = Path(
    os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("solitaire-gym"),
    "hint-lines.sqlite",
)
MAX_POSITIONS = 20_000
"""About a hundred lines. The oldest go first, so the rest of a line outlasts its start."""

_in_memory: OrderedDict[str, str] = OrderedDict()


def remember(game: Game, source: str, line: Sequence[Move]) -> None:
    """Keep a line from this position, in place of the source's older ones wherever it crosses them.

    Its last move is not played, and so may turn up a card that is not known.
    """
    game, texts, rests = game.copy(), [str(move) for move in line], []
    for made in range(len(line)):
        if made:
            game.play(line[made - 1])
        rests.append((_key(game, source), " ".join(texts[made:])))
    for key, rest in rests:
        _in_memory.pop(key, None)
        _in_memory[key] = rest
    while len(_in_memory) > MAX_POSITIONS:
        _in_memory.popitem(last=False)
    with suppress(OSError, sqlite3.Error), _opened() as file:
        file.executemany("REPLACE INTO lines VALUES (?, ?)", rests)
        file.execute(
            "DELETE FROM lines WHERE rowid <= (SELECT max(rowid) FROM lines) - ?", [MAX_POSITIONS]
        )


def recall(game: Game, source: str) -> tuple[Move, ...]:
    """The rest of the source's line, or nothing. The file may be damaged, so check the moves."""
    key = _key(game, source)
    rest = _in_memory.get(key, "")
    if not rest:
        with suppress(OSError, sqlite3.Error), _opened() as file:
            for [stored] in file.execute("SELECT rest FROM lines WHERE position = ?", [key]):
                rest = str(stored)
    try:
        return tuple(map(Move.parse, rest.split()))
    except InputError:
        return ()


def _key(game: Game, source: str) -> str:
    return f"{source} {game.key}"


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    """One transaction on the file. A damaged file is deleted, so that the next starts afresh."""
    FILE.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(FILE)) as file, file:
            file.execute("CREATE TABLE IF NOT EXISTS lines (position BLOB PRIMARY KEY, rest TEXT)")
            yield file
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):  # That is a busy or full one.
            FILE.unlink()
        raise
