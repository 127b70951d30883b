"""Ending a lost game quickly.

There is no move that resigns, but with repeats masked a game ends in a position whose moves all
lead to the past. So the walk picks a position with few exits, visits each exit, and then enters it.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import NO_CARD
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import TABLE, Array, Table, height, top_card
from solitaire_gym.envs.jit.compiled import compiled

_LONGEST_WALK, _TRAPS, _FARTHEST = 200, 60, 300
_NEW_CARD = 0
"""In place of the key of any position in which a card has just been turned or dealt."""

Path = tuple[tuple[int, int], ...]
"""Moves, each with the key of the position after it."""


def way_out(tables: Array, past: set[int]) -> list[int]:
    """Moves from an array of one table to an end or a new card. None of them enters the `past`."""
    walk = _Walk(tables, past)
    while len(walk.line) < _LONGEST_WALK and (paths := dict(islice(walk.paths(), _TRAPS))):
        trap = min(paths, key=lambda key: 4 * len(walk.exits(key)) + len(paths[key]))
        while (exits := walk.exits(trap)) and walk.go_to(exits, around=trap):
            pass
        walk.go_to({trap})
    return walk.line


class _Walk:
    """A line that grows, and the positions around it."""

    def __init__(self, tables: Array, past: set[int]) -> None:
        self.line: list[int] = []
        self._here = int(fingerprint(tables[0], True, 0))
        self._seen, self._tables = past | {self._here}, {self._here: tables[0]}
        self._moves: dict[int, dict[int, int]] = {_NEW_CARD: {}}

    def exits(self, key: int) -> set[int]:
        return self._moves_from(key).keys() - self._seen

    def go_to(self, goals: set[int], around: int | None = None) -> bool:
        """Walk to the nearest of the goals. Returns whether one was near enough."""
        paths = (path for key, path in islice(self.paths(around), _FARTHEST) if key in goals)
        path = next(paths, ())
        for move, self._here in path:
            self.line.append(move)
            self._seen.add(self._here)
        return bool(path)

    def paths(self, around: int | None = None) -> Iterator[tuple[int, Path]]:
        """The new positions that can be reached, nearest first, each with the way there."""
        queue: list[tuple[int, Path]] = [(self._here, ())]
        reached = self._seen | {around}
        for key, path in queue:
            for there, move in self._moves_from(key).items():
                if there not in reached:
                    reached.add(there)
                    queue.append((there, (*path, (move, there))))
                    yield queue[-1]

    def _moves_from(self, key: int) -> dict[int, int]:
        """Each position that is one move away, with that move."""
        if key not in self._moves:
            moves, keys = np.empty(MAX_MOVES, np.int16), np.empty(MAX_MOVES, np.uint64)
            tables = np.empty(MAX_MOVES, TABLE)
            found = _play_each_move(self._tables[key], moves, tables, keys)
            self._moves[key] = dict(zip(keys[:found].tolist(), moves.tolist(), strict=False))
            self._tables.update(zip(keys[:found].tolist(), tables[:found].copy(), strict=True))
        return self._moves[key]


@compiled
def _play_each_move(table: Table, moves: Array, tables: Array, keys: Array) -> int:
    """Write the moves that have an action, and their tables and keys. Returns their number."""
    found = 0
    for index in range(rules.legal_moves(table, moves)):
        move = moves[found] = moves[index]
        tables[found] = table
        after = tables[found]
        rules.play(after, move)
        is_new = move == DEAL
        for pile in range(after.piles):
            is_new |= height(after, pile) > 0 and top_card(after, pile) == NO_CARD
        keys[found] = np.uint64(_NEW_CARD) if is_new else fingerprint(after, True, 0)
        found += action_of(table, move) != NO_ACTION
    return found
