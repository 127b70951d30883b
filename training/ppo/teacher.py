"""The planner's search as a teacher for many games at once."""

import numpy as np

from solitaire_gym.agents.planner.nnue import search, with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.shortening import drop_moves
from solitaire_gym.agents.search.tree import NO_NODE, Tree, new_tree
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.moves import DEAL, pack, unpack
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import (
    HOME,
    TABLE,
    Array,
    Record,
    first_empty_pile,
    height,
)
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

GIVES_UP = -2
"""In place of an action, when the search finds nothing worth doing."""
_KEPT_MOVES = 255
_PLAN = np.dtype([("moves", np.int16, _KEPT_MOVES), ("left", np.int16)])
"""The next move is the last of those that are left."""


class Teacher:
    """It follows each line that it finds to the end. The search hides the cards from itself.

    Args:
        weights: Those of the planner.
        games: How many it plays.
        nodes: The patience of a search.
        move_cost: What a move must gain, in log-odds. Lines of idle moves are hard to learn from.
    """

    def __init__(self, weights: Weights, games: int, nodes: int, move_cost: float) -> None:
        self._network, self._nodes = network_from(weights), nodes
        self._tree = with_sums(new_tree(MOST_NODES * nodes, move_cost), self._network)
        self._plans, self._spare = np.zeros(games, _PLAN), np.empty(MAX_LINE + 1, TABLE)

    def next_actions(self, tables: Array) -> tuple[Array, Array]:
        """For each table, the action to take and the same as a policy would choose it.

        They differ only in which empty pile is used. Either may be NO_ACTION or GIVES_UP.
        """
        actions = np.empty((2, len(tables)), np.int64)
        _teach(tables, self._tree, self._network[0], self._nodes, self._plans, self._spare, actions)
        return actions[0], actions[1]

    def forget(self, games: Array) -> None:
        """Drop the lines of the games that did not follow them."""
        self._plans["left"][games] = 0


@compiled
def _teach(
    tables: Array, tree: Tree, network: Record, nodes: int, plans: Array, spare: Array, out: Array
) -> None:
    for game in range(len(tables)):
        table, plan = tables[game], plans[game]
        if plan.left == 0:
            _plan(tree, search(tree, table, network, nodes), spare, plan)
        if plan.left == 0:
            out[0, game] = out[1, game] = GIVES_UP
            continue
        plan.left -= 1
        move = plan.moves[plan.left]
        out[0, game] = out[1, game] = action_of(table, move)
        source, target, count = unpack(move)
        if move != DEAL and target != HOME and height(table, target) == 0:
            out[1, game] = action_of(table, pack(source, first_empty_pile(table), count))


@inlined
def _plan(tree: Tree, leaf: int, spare: Array, plan: Record) -> None:
    if leaf == NO_NODE:
        return
    line = scratch(MAX_LINE, np.int16)
    spare[0] = spare[1] = tree.context[0].table  # As the search saw it.
    length = play_to(tree.nodes, leaf, spare[1], line)
    if length > 2:
        length = drop_moves(spare, line[:length], scratch(MAX_LINE, np.int16))
    line[length] = DEAL
    plan.left = min(length + tree.nodes[leaf].deals, _KEPT_MOVES)
    for index in range(plan.left):
        plan.moves[plan.left - 1 - index] = line[index]
