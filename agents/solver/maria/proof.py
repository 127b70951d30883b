"""A depth-first search of every position that matters, to prove a game lost.

`docs/solver.md` argues each rule by which it skips a move or a position.
"""

import numpy as np

from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.agents.search.transpositions import add_if_new, new_seen_set, rehash
from solitaire_gym.agents.solver.limits import Budget
from solitaire_gym.agents.solver.maria.relaxation import is_hopeless
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.rules import is_won
from solitaire_gym.envs.engine.table import TABLE, WASTE, Array, Record
from solitaire_gym.envs.games.maria import rules
from solitaire_gym.envs.jit.compiled import compiled

_FRAME = np.dtype(
    [("table", TABLE), ("moves", np.int16, 128), ("count", np.int16), ("tried", np.int16)],
    align=True,
)
_CHUNK = 2**15
"""Nodes between two looks at the clock, and at Ctrl-C."""
_FIRST_FRAMES = 256


class Proof:
    """A search that can be taken up again.

    Args:
        root: An array of one table that is not won.
        salt: Picks the fingerprints by which positions are told apart.
        most_bytes: The memory that it may use.
    """

    def __init__(self, root: Array, salt: int, most_bytes: int) -> None:
        self._salt, self._most_bytes = salt, most_bytes
        self._seen, self._stored = new_seen_set(_CHUNK), 0
        self._stack, self._depth = np.zeros(_FIRST_FRAMES, _FRAME), 1
        self._stack["table"][0] = root[0]
        _open(self._stack[0], False)
        self.is_over = False
        """Whether it has met a win, has run out of memory, or is complete."""

    @property
    def is_complete(self) -> bool:
        """Whether it has been through every position, and met no win."""
        return self._depth == 0

    @property
    def nbytes(self) -> int:
        return self._seen.nbytes + self._stack.nbytes

    def go_on(self, nodes: int, budget: Budget) -> None:
        """Search at most so many more nodes. Raises `OutOfBudget`."""
        nodes = min(nodes, budget.nodes_left)
        while nodes and not self.is_over:
            chunk = min(nodes, _CHUNK)
            if not self._make_room(chunk):
                self.is_over = True
                return
            self._depth, made, stored, won = _descend(
                self._stack, self._depth, self._seen, self._salt, chunk
            )
            self._stored += stored
            self.is_over = won or self.is_complete
            nodes -= made
            budget.spend(made)

    def _make_room(self, nodes: int) -> bool:
        if self._depth == len(self._stack):
            if self.nbytes + 2 * self._stack.nbytes > self._most_bytes:
                return False
            self._stack = np.resize(self._stack, 2 * len(self._stack))
        if 2 * (self._stored + nodes) > len(self._seen):
            if self.nbytes + 2 * self._seen.nbytes > self._most_bytes:
                return False
            smaller, self._seen = self._seen, np.zeros(2 * len(self._seen), np.uint64)
            rehash(smaller, self._seen)
        return True


@compiled
def _descend(
    stack: Array, depth: int, seen: Array, salt: int, limit: int
) -> tuple[int, int, int, bool]:
    """Returns the new depth, the nodes made and stored, and whether one of them is won."""
    made = stored = 0
    while 0 < depth < len(stack) and made < limit:
        frame, child = stack[depth - 1], stack[depth]
        if frame.tried == frame.count:
            depth -= 1
            continue
        move = frame.moves[frame.tried]
        frame.tried += 1
        if move == DEAL:  # It comes last, so the frame is free to follow it.
            rules.play(frame.table, DEAL)
            _open(frame, True)
            continue
        child.table = frame.table
        rules.play(child.table, move)
        made += 1
        if is_won(child.table):
            return depth, made, stored, True
        if add_if_new(seen, fingerprint(child.table, False, salt)):
            stored += 1
            if not is_hopeless(child.table):
                _open(child, False)
                depth += 1
    return depth, made, stored, False


@compiled
def _open(frame: Record, has_dealt: bool) -> None:
    """List a frame's moves. A move between piles, or home from one, need not wait for a deal."""
    frame.count = frame.tried = 0
    for index in range(worthwhile_moves(frame.table, False, frame.moves)):
        move = frame.moves[frame.count] = frame.moves[index]
        frame.count += not has_dealt or move == DEAL or unpack(move)[0] == WASTE
