"""The search with the shipped kind of network, whose values are updated from node to node."""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import (
    BIAS_ROW,
    DEALING,
    PLAYING_ON,
    ROW_UNIT,
    WIDTHS,
    Shape,
    activate,
    aligned_zeros,
    output,
)
from solitaire_gym.agents.search.best_first import advance, begin, best_leaf
from solitaire_gym.agents.search.judging import NO_SCORE
from solitaire_gym.agents.search.records import CARDS, SLOT_BLOCKS, SLOTS
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine.table import WASTE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit, row_size, scratch
from solitaire_gym.envs.jit.vectors import as_floats, differences, load, store

MAX_FEATURES = 640
"""Above the number of features of any position in a game that began with a deal."""
FOUND = np.dtype(
    [
        ("leaf", np.int32),  # The best, or NO_NODE.
        ("value", np.float32),  # That leaf's, or NO_SCORE.
        ("nodes", np.int32),
        ("at_sight", np.float32),  # The root's own value, which needs no search.
    ]
)
"""What a search found."""
_ZEROS = np.zeros(max(WIDTHS), np.int16)
_LAST = 0
"""No pile has this number. Its sum is that of the rows in the context's `last_slots`."""


def with_sums(tree: Tree, network: Array) -> Tree:
    """The tree, with room for the sum of each pile's rows. The functions here need that."""
    size = len(tree.piles) * Shape.of(network).width
    return tree if len(tree.sums) >= size else tree._replace(sums=aligned_zeros(size, np.int16))


@compiled
def search(tree: Tree, table: Table, network: Record, patience: int) -> int:
    """A whole search. Returns the best leaf, or NO_NODE."""
    begin(tree, table, patience, 1)
    while True:
        value_new_nodes(tree, network)
        if not advance(tree):
            return best_leaf(tree)


@compiled
def search_each(tree: Tree, tables: Array, network: Record, patience: int, found: Array) -> None:
    for index in range(len(tables)):
        search(tree, tables[index], network, patience)
        report(tree, found[index])


@inlined
def report(tree: Tree, found: Record) -> None:
    """Fill in a FOUND, after a search."""
    found.leaf, found.nodes = best_leaf(tree), tree.context[0].nodes
    found.value = NO_SCORE if found.leaf == NO_NODE else tree.nodes[found.leaf].value
    found.at_sight = tree.nodes[0].playing_on


@inlined
def value_new_nodes(tree: Tree, network: Record) -> None:
    context = tree.context[0]
    sum_new_piles(tree, network)
    for number in range(context.judged, context.nodes):
        node = tree.nodes[number]
        node.playing_on, node.dealing = values_of(tree, network, node)


@inlined
def sum_new_piles(tree: Tree, network: Record) -> None:
    """This must come between the making of a node and its valuing."""
    context, width = tree.context[0], row_size(network.rows)
    if context.summed == 0:  # The tree has just been planted.
        store(tree.sums, _LAST, load(network.rows, BIAS_ROW, width))
        for slot in range(SLOTS):
            context.last_slots[slot] = 0
    for number in range(max(context.summed, 1), context.piles):
        pile, total = tree.piles[number], load(_ZEROS, 0, width)
        for row in tree.rows[pile.first_row : pile.end_row]:
            total += load(network.rows, row, width)
        store(tree.sums, number, total)
    context.summed = context.piles


@inlined
def values_of(tree: Tree, network: Record, node: Record) -> tuple[float, float]:
    """The log-odds of playing on, and of dealing now."""
    second = scratch(row_size(network.hidden), np.float32)
    return values_and_units(tree.context[0], tree.piles, tree.sums, network, node, second)


@compiled
def values_and_units(
    context: Record, piles: Array, sums: Array, network: Record, node: Record, second: Array
) -> tuple[float, float]:
    """Like `values_of`, and write the activations of the network's last hidden layer."""
    slots, last, width = scratch(SLOTS, np.uint16), context.last_slots, row_size(network.rows)
    family.describe_position(context, piles, node, slots)
    total = load(sums, _LAST, width)
    for block in range(SLOT_BLOCKS):
        changed = differences(load(slots, block, CARDS), load(last, block, CARDS))
        while changed:
            slot = block * CARDS + lowest_bit(changed)
            total += load(network.rows, slots[slot], width) - load(network.rows, last[slot], width)
            changed &= changed - 1
    store(sums, _LAST, total)
    store(last, 0, load(slots, 0, SLOTS))
    for index in range(WASTE + 1):
        total += load(sums, node.piles[index], width)

    first = scratch(width, np.float32)
    store(first, 0, as_floats(total) * ROW_UNIT)
    activate(network, first, second)
    playing_on = output(network, first, second, context.stage, PLAYING_ON)
    return playing_on, output(network, first, second, context.stage, DEALING)


@compiled
def write_features(tree: Tree, node: Record, rows: Array) -> int:
    """Write the rows of all a node's features, as many as fit, and return their number."""
    context, slots, found = tree.context[0], scratch(SLOTS, np.uint16), 0
    family.describe_position(context, tree.piles, node, slots)
    for slot in range(SLOTS):
        rows[found] = slots[slot]
        found += slots[slot] != 0
    for index in range(WASTE + 1):
        pile = tree.piles[node.piles[index]]
        for row in tree.rows[pile.first_row : pile.end_row][: len(rows) - found]:
            rows[found] = row
            found += 1
    return found
