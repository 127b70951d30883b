"""What may follow a leaf: searches of imagined cards, and their average over every card."""

from collections.abc import Generator

import numpy as np
from scipy.special import expit

from solitaire_gym.agents.planner.rivals import is_in_doubt
from solitaire_gym.agents.planner.unseen import imagine_every_turn
from solitaire_gym.agents.planner.values import Searches, Trees, searches
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.records import CARDS
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine.table import TABLE, Array, Table

DEAD_END = 0.03
"""About what self-play gives for a lost game."""


class Prospects:
    """Searches imagined tables, and keeps the memory for that."""

    def __init__(self) -> None:
        self._trees, self._line = dict[int, Trees](), np.zeros(MAX_LINE, np.int16)

    def searches(self, tables: Array, patience: int) -> Searches:
        trees = self._trees.setdefault(patience, Trees(MOST_NODES * patience or 1))
        return searches(tables, patience, trees)

    def tables_at(self, tree: Tree, leaves: Array) -> Array:
        """Each short of its deal, and with a turned card blank."""
        tables = np.repeat(tree.context["table"], len(leaves))
        for leaf, table in zip(leaves.tolist(), tables, strict=True):
            play_to(tree.nodes, leaf, table, self._line)
        return tables

    def expected(
        self, table: Table, patience: int, *later: int
    ) -> Generator[Searches, None, float]:
        """The probability for a table with a blank card. Each further patience looks a card on."""
        tables, chances = np.empty(CARDS, TABLE), np.empty(CARDS)
        count = imagine_every_turn(table, tables, chances)
        if not later:
            yield (tried := self.searches(tables[:count], patience))
            return float(_values(tried.found) @ chances[:count])
        values = np.empty(count)
        for row in range(count):
            yield (tried := self.searches(tables[row : row + 1], patience))
            tree, leaves = tried.trees[0], tried.found["leaf"]
            if is_in_doubt(tried.found["value"][0]) and tree.nodes["turned"][leaves[0]]:
                values[row] = yield from self.expected(self.tables_at(tree, leaves)[0], *later)
            else:
                [values[row]] = _values(tried.found)
        return float(values @ chances[:count])


def _values(found: Array) -> Array:
    return np.where(found["leaf"] == NO_NODE, DEAD_END, expit(found["value"]))
