"""What values the positions of a search: the shipped kind of network, or any function of boards.

Code that needs searches is written once for both, as a *thought*: a generator that yields
`Searches`, and goes on when they are done. So many thoughts can share one call of a function.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from solitaire_gym.agents.planner.nnue import FOUND, report, search_each, with_sums
from solitaire_gym.agents.search.best_first import advance, begin
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.agents.search.tree import Tree, new_tree, write_table
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.table import TABLE, Array
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board

ValueFunction: TypeAlias = Callable[[Array], Any]

_SUREST = CERTAIN - 5
"""No value may pass for a game that is won."""
_FEWEST_IN_A_TURN, _PATIENCE_SHARE, _TREE_SHARE = 16, 16, 8
"""In a turn a search hands over so many boards, or one in so many of its patience or its nodes."""
_NODES_AT_ONCE, _FEWEST_AT_ONCE, _MOST_AT_ONCE = 2**22, 8, 1024
"""How many thoughts go on side by side is limited by the memory of their trees."""


class Trees:
    """Trees of one size, each made when it is first needed."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self._made = capacity, list[Tree]()

    def __getitem__(self, index: int) -> Tree:
        while len(self._made) <= index:
            self._made.append(new_tree(self.capacity))
        return self._made[index]

    def first_for(self, network: Array) -> Tree:
        """The first tree, fit for a compiled network."""
        self._made[:1] = [with_sums(self[0], network)]
        return self._made[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Trees, (self.capacity,)


class Searches(NamedTuple):
    """A search from each of some tables. That of a single table is left in the first tree."""

    tables: Array
    patience: int
    trees: Trees
    found: Array
    """A FOUND for each, to be filled in."""


Thought: TypeAlias = Iterator[Searches]


def searches(tables: Array, patience: int, trees: Trees) -> Searches:
    return Searches(tables, patience, trees, np.empty(len(tables), FOUND))


class Value(Protocol):
    def think(self, thoughts: Iterable[Thought], capacity: int = 1) -> None:
        """Take each thought to its end. `capacity` is that of the trees that one of them holds."""


class NetworkValue(NamedTuple):
    """An array of one network, which values each node as it is made, in compiled code."""

    network: Array

    def think(self, thoughts: Iterable[Thought], capacity: int = 1) -> None:
        for thought in thoughts:
            for tables, patience, trees, found in thought:
                search_each(trees.first_for(self.network), tables, self.network[0], patience, found)


class BatchValue:
    """A function from (N, 128) boards to their (N, 2) log-odds of playing on and of dealing.

    What a search hands over in a turn depends on that search alone. So does its result.
    """

    def __init__(self, function: ValueFunction) -> None:
        if isinstance(function, type) or not callable(function):
            raise InputError(
                f"value must be a function of a batch of boards, not {quote(function)}"
            )
        self._function = function

    def think(self, thoughts: Iterable[Thought], capacity: int = 1) -> None:
        """Raises `InputError` if the function gives anything but two numbers for each board."""
        at_once = min(max(_NODES_AT_ONCE // capacity, _FEWEST_AT_ONCE), _MOST_AT_ONCE)
        to_come, going_on = map(_turns, thoughts), list[Iterator[list[Tree]]]()
        while going_on := going_on + list(islice(to_come, at_once - len(going_on))):
            asking = {turns: trees for turns in going_on if (trees := next(turns, None))}
            if going_on := list(asking):
                self._value([tree for trees in asking.values() for tree in trees])

    def _value(self, trees: list[Tree]) -> None:
        counts = [tree.context["nodes"][0] - tree.context["judged"][0] for tree in trees]
        ends = np.cumsum(counts).tolist()
        parts = [slice(*bounds) for bounds in zip([0, *ends], ends, strict=False)]
        boards = np.empty((ends[-1], BOARD_SIZE), np.int8)
        for tree, part in zip(trees, parts, strict=True):
            _write_new_boards(tree, boards[part])
        values = _checked(self._function(boards), len(boards))
        for tree, part in zip(trees, parts, strict=True):
            _take_values(tree, values[part])


def _turns(thought: Thought) -> Iterator[list[Tree]]:
    """The trees that wait for values, turn by turn."""
    for tables, patience, trees, found in thought:
        waiting = {index: trees[index] for index in range(len(tables))}
        for index, tree in waiting.items():
            begin(
                tree, tables[index], patience, max(patience // _PATIENCE_SHARE, _FEWEST_IN_A_TURN)
            )
        while waiting:
            yield list(waiting.values())
            waiting = {i: tree for i, tree in waiting.items() if _advance(tree, found, i)}


def _checked(given: Any, count: int) -> Array:
    values = None
    with suppress(TypeError, ValueError, RuntimeError):
        is_tensor = hasattr(given, "detach")
        values = np.asarray(given.detach().cpu().float() if is_tensor else given)
    if values is None or values.dtype.kind not in "fiu":
        raise InputError(f"the value must give an array of numbers, not {quote(given)}")
    if values.shape != (count, 2):
        raise InputError(
            f"the value must give the shape ({count}, 2) for {count} boards, the log-odds of "
            f"playing on and of dealing now, and not the shape {values.shape}"
        )
    if wrong := np.isnan(values).any(axis=1).sum():
        raise InputError(f"the value gave NaN for {wrong} of {count} boards")
    return np.ascontiguousarray(np.clip(values.astype(float), -_SUREST, _SUREST), np.float32)


@compiled
def write_node_board(tree: Tree, number: int, board: Array) -> None:
    tables = scratch(1, TABLE)
    write_table(tree.context[0], tree.piles, tree.nodes[number], tables)
    write_board(tables[0], False, board)


@compiled
def _write_new_boards(tree: Tree, boards: Array) -> None:
    for row in range(len(boards)):
        write_node_board(tree, tree.context[0].judged + row, boards[row])


@compiled
def _take_values(tree: Tree, values: Array) -> None:
    for row in range(len(values)):
        node = tree.nodes[tree.context[0].judged + row]
        node.playing_on, node.dealing = values[row, 0], values[row, 1]


@compiled
def _advance(tree: Tree, found: Array, index: int) -> bool:
    context = tree.context[0]
    context.batch = max(context.batch, context.nodes // _TREE_SHARE)
    goes_on = advance(tree)
    report(tree, found[index])
    return goes_on
