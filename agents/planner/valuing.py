"""The network's values for a node, updated from those of the node before it."""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import (
    DEALING,
    HIDDEN,
    PLAYING_ON,
    ROW_UNIT,
    WIDTH,
    activate,
    output,
)
from solitaire_gym.agents.planner.records import CARDS, SLOT_BLOCKS, SLOTS
from solitaire_gym.agents.planner.tree import Tree, describe_afresh
from solitaire_gym.envs.engine.table import WASTE, Array, Record
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import as_floats, differences, load, store

MAX_FEATURES = 640
"""Above the number of features of any position in a game that began with a deal."""


@compiled
def values_of(context: Record, piles: Array, network: Record, node: Record) -> tuple[float, float]:
    """The log-odds of playing on, and of dealing now."""
    return values_and_units(context, piles, network, node, scratch(HIDDEN, np.float32))


@inlined
def values_and_units(
    context: Record, piles: Array, network: Record, node: Record, second: Array
) -> tuple[float, float]:
    """Like `values_of`, and write the activations of the network's last hidden layer."""
    slots, last = scratch(SLOTS, np.uint16), context.last_slots
    family.describe_position(context, piles, node, slots)
    total = load(context.last_sum, 0, WIDTH)
    for block in range(SLOT_BLOCKS):
        changed = differences(load(slots, block, CARDS), load(last, block, CARDS))
        while changed:
            slot = block * CARDS + lowest_bit(changed)
            total += load(network.rows, slots[slot], WIDTH) - load(network.rows, last[slot], WIDTH)
            changed &= changed - 1
    store(context.last_sum, 0, total)
    store(last, 0, load(slots, 0, SLOTS))
    for index in range(WASTE + 1):
        total += load(piles[node.piles[index]].sum, 0, WIDTH)

    first = scratch(WIDTH, np.float32)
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
        count = describe_afresh(context, tree.piles[node.piles[index]], tree.rows)
        for row in tree.rows[: min(count, len(rows) - found)]:
            rows[found] = row
            found += 1
    return found
