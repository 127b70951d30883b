"""From a finished search to the lines of moves that are worth playing."""

from collections.abc import Iterator

import numpy as np

from solitaire_gym.agents.dead_ends import fixed_counts
from solitaire_gym.agents.planner.course import Course
from solitaire_gym.agents.search.best_first import line_to
from solitaire_gym.agents.search.exhaustive import way_on
from solitaire_gym.agents.search.judging import CERTAIN, NO_SCORE
from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import Array

_MOST_TRIES = 50


def lines_from(course: Course, tree: Tree, best: int, spare: Tree) -> Iterator[list[int]]:
    """The best first. A line after which the game cannot go on comes only after all that can.

    Args:
        course: The game. It is marked if it `seems_lost`.
        tree: The search of its position.
        best: The chosen leaf, or NO_NODE.
        spare: Room for searches of every move.
    """
    tables = course.tables
    if best != NO_NODE:
        for line in _lines_to(tables, tree, best):
            if not (_goes_on(tree.nodes[best]) or _can_go_on_after(tables, line, spare)):
                break
            yield line
    nodes = tree.nodes[: tree.context["nodes"][0]]
    ranked = np.argsort(-nodes["score"], kind="stable")
    leaves = ranked[nodes["score"][ranked] > NO_SCORE]
    goes_on = _goes_on(nodes[leaves])
    for leaf in leaves[goes_on][:_MOST_TRIES].tolist():
        yield from _lines_to(tables, tree, leaf)
    if way := way_on(spare, tables, course.barred()):
        yield shorten(tables, way)
        yield way
    course.seems_lost = True
    for leaf in leaves[~goes_on][:_MOST_TRIES].tolist():
        yield from _lines_to(tables, tree, leaf)


def _goes_on(leaves: Array) -> Array:
    """Whether each turns a card, deals or wins."""
    goes_on: Array = leaves["turned"] | leaves["deals"] | (leaves["value"] == CERTAIN)
    return goes_on


def _can_go_on_after(tables: Array, line: list[int], spare: Tree) -> bool:
    tables = tables.copy()
    for move in line:
        rules.play(tables[0], move)
    return bool(rules.can_deal(tables[0])) or way_on(spare, tables) is not None


def _lines_to(tables: Array, tree: Tree, leaf: int) -> Iterator[list[int]]:
    """The way to a leaf, as far as its last move that cannot be taken back: short, then whole.

    The next search starts there, so `mask_repeats` never bars its line.
    """
    line = line_to(tree, leaf)
    if line[-1:] != [DEAL]:
        line = line[: _last_commitment(tables, line) + 1]
    yield shorten(tables, line)
    yield line


def _last_commitment(tables: Array, line: list[int]) -> int:
    """The index of the first move that turns a card, or else of the last that is for good."""
    tables, last = tables.copy(), 0
    for index, move in enumerate(line):
        before = fixed_counts(tables)
        rules.play(tables[0], move)
        after = fixed_counts(tables)
        if after[0] < before[0]:
            return index
        last = index if after != before else last
    return last
