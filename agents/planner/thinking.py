"""One decision of the planner: it searches, looks ahead, and plans the line to its leaf."""

import numpy as np

from solitaire_gym.agents.planner.course import Course
from solitaire_gym.agents.planner.lines import lines_from
from solitaire_gym.agents.planner.lookahead import Lookahead
from solitaire_gym.agents.planner.resigning import way_out
from solitaire_gym.agents.planner.values import Thought, Trees, searches
from solitaire_gym.agents.search.best_first import MOST_NODES
from solitaire_gym.agents.search.tree import NO_NODE
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.hashing import fingerprint
from solitaire_gym.envs.engine.variants import Family

_SEARCH_ALONE, _SEARCH_SHARE = 1000, for_each_family(spider=1 / 6, maria=3 / 4)
"""The search gets the first nodes of a budget and this share after; the lookahead the rest."""
_LAST_EFFORT, _LARGEST_TREE = 32, 250_000
"""Before it gives a game up, the planner searches this many times its patience."""
_SECOND_LOOK = 16
"""Once a search of every move has found no way on, the next are this many times smaller."""


class Thinker:
    """Thinks within a budget of nodes, for any number of games side by side."""

    def __init__(self, family: Family, nodes: int) -> None:
        more = int((nodes - _SEARCH_ALONE) * _SEARCH_SHARE[family])
        self._patience = min(nodes, _SEARCH_ALONE + more)
        self._to_look_ahead = nodes - self._patience
        self.capacity = min(MOST_NODES * self._patience, _LARGEST_TREE)
        self._effort = min(_LAST_EFFORT * max(self._patience, 1000), _LARGEST_TREE)
        self._free_desks: list[_Desk] = []
        # For searches of every move. No thought yields during one, so all can share them.
        self._spare, self._small_spare = Trees(self._effort), Trees(self._effort // _SECOND_LOOK)

    def think(self, course: Course, seed: int) -> Thought:
        """Give a game a plan, if any fits its mask."""
        if not course.has_resigned:
            free = self._free_desks
            desk = free.pop() if free else _Desk(self.capacity, self._effort)
            yield from self._plan(course, seed, desk)
            free.append(desk)
        if course.has_resigned:
            course.adopt([way_out(course.tables, set(course.past))])

    def _plan(self, course: Course, seed: int, desk: "_Desk") -> Thought:
        tables = course.tables
        yield (search := searches(tables, self._patience, desk.trees))
        if search.found["leaf"][0] == NO_NODE and search.found["nodes"][0] > self._patience:
            yield (search := searches(tables, self._effort, desk.large_trees))
        tree, best = search.trees[0], int(search.found["leaf"][0])
        if best != NO_NODE and self._to_look_ahead:
            samples = np.uint64(fingerprint(tables[0], True, seed))
            best = yield from desk.lookahead.best_leaf(tree, best, self._to_look_ahead, samples)
        spare = self._small_spare if course.seems_lost else self._spare
        course.adopt(lines_from(course, tree, best, spare[0]))
        course.has_resigned = best == NO_NODE and not course.has_plan


class _Desk:
    """The memory of one thought."""

    def __init__(self, capacity: int, effort: int) -> None:
        self.trees, self.large_trees, self.lookahead = Trees(capacity), Trees(effort), Lookahead()
