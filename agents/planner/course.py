"""The course of one game, as the planner keeps it: where it has been, and what it means to do."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from solitaire_gym.agents.planner.unseen import hide
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import Array

_Plan = deque[tuple[int, int]]
"""The actions to come, each with the key of the position that it leads to."""


class Course:
    """`tables` is an array of the one table in view."""

    def __init__(self) -> None:
        self._plan, self._cards, self._expected = _Plan(), b"", 0
        self.past: dict[int, Array] = {}
        """The positions met with these cards in view. `mask_repeats` would bar a way back."""
        self.has_resigned = self.seems_lost = False

    def see(self, tables: Array, mask: Array) -> None:
        """Take in the next position, and drop a plan that does not go on from it."""
        self.tables, self._mask, self._here = tables, mask, _key(tables)
        if (cards := np.sort(tables["cards"][0]).tobytes()) != self._cards:
            self._cards, self.past, self.has_resigned = cards, {}, False
        self.past[self._here] = tables
        self.seems_lost &= self._here == self._expected
        if self._here != self._expected or not self._is_allowed(self._plan):
            self._plan.clear()

    @property
    def has_plan(self) -> bool:
        return bool(self._plan)

    def next_action(self) -> int:
        action, self._expected = self._plan.popleft()
        return action

    def adopt(self, lines: Iterable[list[int]]) -> None:
        """Plan to play the first line that keeps out of the past and that the mask allows."""
        self._plan = next(filter(self._is_allowed, map(self._plan_for, lines)), _Plan())

    def barred(self) -> Array:
        """The tables of the past, and those behind the moves that the mask forbids."""
        barred, moves = list(self.past.values()), np.empty(MAX_MOVES, np.int16)
        for move in moves[: rules.legal_moves(self.tables[0], moves)].tolist():
            action = action_of(self.tables[0], move)
            if move != DEAL and action != NO_ACTION and not self._allows(action):
                barred.append(self.tables.copy())
                rules.play(barred[-1][0], move)
                hide(barred[-1][0])
        return np.concatenate(barred, dtype=self.tables.dtype)

    def _plan_for(self, line: list[int]) -> _Plan:
        """The plan that plays this line, or an empty one if the line enters the past."""
        plan, tables = _Plan(), self.tables.copy()
        for move in line:
            action = action_of(tables[0], move)
            rules.play(tables[0], move)
            if (key := _key(tables)) in self.past:
                return _Plan()
            plan.append((action, key))
        return plan

    def _is_allowed(self, plan: _Plan) -> bool:
        return bool(plan) and self._allows(plan[0][0])

    def _allows(self, action: int) -> bool:
        return 0 <= action < len(self._mask) and bool(self._mask[action])


def _key(tables: Array) -> int:
    return int(fingerprint(tables[0], True, 0))
