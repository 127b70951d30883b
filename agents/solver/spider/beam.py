"""One pass of beam search from a position to the end of the game.

The pass has a stage for each deal. Within a stage it goes level by level, one move at a time, and
keeps the `width` cheapest new positions. The cheapest deals from any level open the next stage.
"""

import numpy as np

from solitaire_gym.agents.search.transpositions import new_seen_set, rehash
from solitaire_gym.agents.solver.limits import Budget, OutOfBudget
from solitaire_gym.agents.solver.spider.costs import Costs, scorer
from solitaire_gym.agents.solver.spider.steps import (
    CANDIDATE,
    MAX_POINTS,
    expand,
    penalise_crowds,
    select,
)
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import STOCK, TABLE, Array, height

_PATIENCE, _LAST_PATIENCE = 8, 40
"""Levels without a cheaper position, after which a stage ends. The last is after the last deal."""
_CROWDING = 40
"""The penalty, in points, each time that the number of cheaper positions in a group doubles."""
_CHUNK = 2**15
"""Nodes between two looks at the clock, and at Ctrl-C."""
_RAW, _RAW_CANDIDATE = (np.dtype((np.void, kind.itemsize)) for kind in (TABLE, CANDIDATE))
"""NumPy moves records much faster as plain bytes."""
_WORKING_BYTES_PER_CANDIDATE = 48


class OutOfMemory(Exception):
    """This pass is too wide for the memory limit."""


class Beam:
    """One pass, to be run once.

    Args:
        costs: What tells the cheap positions.
        width: The positions kept at each level.
        salt: Picks the fingerprints by which positions are told apart.
        budget: The account that the pass spends from.
    """

    def __init__(self, costs: Costs, width: int, salt: int, budget: Budget) -> None:
        self._scorer, self._budget = scorer(costs)[0], budget
        self._width, self._salt = width, salt
        self.exhaustive = True
        """Whether every position met so far has been, or will be, followed up."""
        # Every kept position has a number: its place in the trail of moves that led to them.
        self._trail = [np.zeros(1, CANDIDATE)]
        self._count = 1
        self._seen, self._seen_count = new_seen_set(0), 0
        self._won = False

    def run(self, root: Array) -> list[int] | None:
        """The packed moves of a win from an array of one table, or None.

        Raises:
            OutOfBudget: If the time or the nodes run out.
            OutOfMemory: If the pass is too wide for the memory limit.
        """
        level = root
        while len(level) and not self._won:
            level = self._stage(level)
        return self._line() if self._won else None

    def _stage(self, level: Array) -> Array:
        """Search until the next deal, and return the positions just after it."""
        is_last = height(level[0], STOCK) == 0
        patience = _LAST_PATIENCE if is_last else _PATIENCE
        pool = _DealPool(self._width)
        cheapest, idle = np.inf, 0
        while len(level) and not self._won and (idle <= patience or self.exhaustive):
            numbers = np.arange(self._count - len(level), self._count)
            candidates = self._expand(level)
            deals = candidates["move"] == DEAL
            pool.offer(level, numbers, candidates.compress(deals))
            level = self._select(level, numbers, candidates.compress(~deals))
            self.exhaustive &= not pool.dropped
            cost = self._trail[-1]["cost"][0] if len(level) else np.inf
            cheapest, idle = (cost, 0) if cost < cheapest else (cheapest, idle + 1)
        if self._won:
            return level
        self._seen, self._seen_count = new_seen_set(8 * self._width), 0
        level = self._select(*pool.best())
        self.exhaustive &= not pool.dropped
        return level

    def _expand(self, level: Array) -> Array:
        parts, done, total = [], 0, 0
        while done < len(level):
            part = np.empty(min(_CHUNK, self._budget.nodes_left), CANDIDATE)
            reached, count = expand(level, done, self._scorer, part)
            if reached == done:
                raise OutOfBudget
            self._budget.spend(count)
            done, total = reached, total + count
            self._check_memory(total * _WORKING_BYTES_PER_CANDIDATE)
            parts.append(part[:count])
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _select(self, tables: Array, numbers: Array, candidates: Array) -> Array:
        room = min(self._width, len(candidates))
        if 2 * (self._seen_count + room) >= len(self._seen):
            self._check_memory(4 * self._seen.nbytes)
            smaller, self._seen = self._seen, new_seen_set(self._seen_count + room)
            rehash(smaller, self._seen)
        ranked = _ranked(candidates)
        kept, chosen = np.empty(room, TABLE), np.empty(room, CANDIDATE)
        count, dropped, self._won = select(tables, ranked, self._seen, self._salt, kept, chosen)
        chosen = chosen[:count]
        chosen["parent"] = numbers[chosen["parent"]]
        self._trail.append(chosen)
        self._count += count
        self._seen_count += count
        self.exhaustive &= not dropped
        return kept[:count]

    def _check_memory(self, extra: int) -> None:
        # Two levels, and the pool of deals with its copy while it is trimmed.
        tables = 8 * self._width * TABLE.itemsize
        trail = self._count * CANDIDATE.itemsize
        if tables + trail + self._seen.nbytes + extra > self._budget.bytes:
            raise OutOfMemory

    def _line(self) -> list[int]:
        line, number, end = [], self._count - 1, self._count
        for level in reversed(self._trail[1:]):
            end -= len(level)
            if number >= end:
                number, move, *_ = level[number - end].item()
                line.append(move)
        return line[::-1]


def _ranked(candidates: Array) -> Array:
    """The candidates, cheapest first, after the penalty for cheaper ones of the same group."""
    ranked = candidates.take(candidates["cost"].argsort(kind="stable"))
    penalise_crowds(ranked, _CROWDING, np.zeros(2 << len(ranked).bit_length(), np.float32))
    return ranked.take(ranked["cost"].argsort(kind="stable"))


class _DealPool:
    """The positions of a stage from which dealing is cheapest."""

    def __init__(self, width: int) -> None:
        self._width, self._size = width, 0
        self._parts: list[tuple[Array, ...]] = []
        self._bar = MAX_POINTS + 1
        """The cost from which a deal has no chance of being kept."""
        self.dropped = False

    def offer(self, tables: Array, numbers: Array, deals: Array) -> None:
        deals = deals.compress(deals["cost"] < self._bar)
        parents = deals["parent"]
        self._parts.append(
            (tables.view(_RAW)[parents], numbers[parents], deals.view(_RAW_CANDIDATE))
        )
        self._size += len(deals)
        if self._size > self._width:
            self._trim()

    def best(self) -> tuple[Array, Array, Array]:
        """Their tables, their numbers, and a candidate that deals from each."""
        tables, numbers, deals = self._trim()
        deals = deals.view(CANDIDATE)
        deals["parent"] = np.arange(len(deals))
        return tables.view(TABLE), numbers, deals

    def _trim(self) -> tuple[Array, ...]:
        tables, numbers, raw = map(np.concatenate, zip(*self._parts, strict=True))
        deals = raw.view(CANDIDATE)
        deals["parent"] = np.arange(len(deals))
        best = _ranked(deals)[: self._width]
        if len(best) < len(deals):
            self.dropped, self._bar = True, int(best["cost"][-1])
        order = best["parent"]
        self._parts, self._size = [(tables[order], numbers[order], raw[order])], len(order)
        return self._parts[0]
