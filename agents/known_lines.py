"""The winning lines that hints have found, under each position on them.

Two searches from neighbouring positions find different lines, and the first move of each may lead
to the other position. So a hint must keep to one line, and a position alone cannot say which that
was. The lines are kept in memory, and for other processes in a file beside the compiled code.
"""

import hashlib
import os
import sqlite3
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import HOME
from solitaire_gym.envs.game import Game, tables_of

FILE = Path(
    os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("solitaire-gym"),
    "hint-lines.sqlite",
)
MAX_POSITIONS = 20_000
"""About a hundred lines. The oldest go first, so the rest of a line outlasts its start."""

_in_memory: OrderedDict[bytes, str] = OrderedDict()


def remember(game: Game, limits: Limits, line: Sequence[Move]) -> None:
    """Keep a winning line from this position, in place of older ones wherever it crosses them."""
    game, texts, rests = game.copy(), [str(move) for move in line], []
    for made, move in enumerate(line):
        rests.append((_key(game, limits), " ".join(texts[made:])))
        game.play(move)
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


def recall(game: Game, limits: Limits) -> tuple[Move, ...]:
    """The rest of a line that was found with these limits, if it replays to a win; else nothing."""
    key = _key(game, limits)
    rest = _in_memory.get(key, "")
    if not rest:
        with suppress(OSError, sqlite3.Error), _opened() as file:
            for [stored] in file.execute("SELECT rest FROM lines WHERE position = ?", [key]):
                rest = str(stored)
    try:
        game, line = game.copy(), tuple(map(Move.parse, rest.split()))
        for move in line:
            game.play(move)
    except InputError:
        return ()
    return line if game.won else ()


def _key(game: Game, limits: Limits) -> bytes:
    [table] = tables_of(game)
    starts = table["start"][: HOME + 1]
    setting = f"{game.variant} {float(limits.seconds or 0)} {limits.max_nodes}"
    in_play = table["cards"][: starts[HOME]]
    return hashlib.sha256(setting.encode() + starts.tobytes() + in_play.tobytes()).digest()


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
