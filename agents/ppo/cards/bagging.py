"""The bags of a tree's root, and of the move to its second node."""

import numpy as np

from solitaire_gym.agents.search.records import CARDS, MAX_PILE_FEATURES, SLOT_BLOCKS, SLOTS
from solitaire_gym.agents.search.tree import Tree
from solitaire_gym.envs.engine.table import WASTE, Array
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit
from solitaire_gym.envs.jit.vectors import differences, load

MOST_DROPPED = MAX_PILE_FEATURES + SLOTS
MOST_ROWS = 2 * MOST_DROPPED
"""In one bag."""


@inlined
def write_bag(tree: Tree, slots: Array, starts: Array, rows: Array, used: int, bag: Array) -> int:
    """Write all the root's features, and note in `starts` where those of each pile begin."""
    bag[0] = used
    for index in range(WASTE + 1):
        starts[index] = used
        used = _add_rows(tree, tree.nodes[0].piles[index], rows, used)
    starts[WASTE + 1] = used
    for row in slots:
        rows[used] = row
        used += row != 0
    bag[1] = bag[2] = used
    return used


@inlined
def _add_rows(tree: Tree, number: int, rows: Array, used: int) -> int:
    """Add a pile's features, and return where they end."""
    for row in tree.rows[tree.piles[number].first_row : tree.piles[number].end_row]:
        rows[used] = row
        used += 1
    return used


@inlined
def write_changed_rows(
    tree: Tree, slots: Array, starts: Array, tally: Array, dropped: Array, rows: Array, bag: Array
) -> int:
    """Complete the bag of the features that a move adds and drops. Returns where it ends."""
    context, root, node = tree.context[0], tree.nodes[0], tree.nodes[1]
    end, old = bag[0], 0
    for index in range(WASTE + 1):
        if node.piles[index] != root.piles[index]:
            for row in rows[starts[index] : starts[index + 1]]:
                dropped[old] = row
                tally[row] += 1
                old += 1
            end = _add_rows(tree, node.piles[index], rows, end)
    added, lost = np.uint64(bag[0]), np.uint64(0)
    for row in rows[bag[0] : end]:  # What the piles had before and after cancels out.
        rows[added] = row
        added += np.uint64(tally[row] == 0)
        tally[row] -= tally[row] > 0
    for row in dropped[:old]:
        dropped[lost] = row
        lost += np.uint64(tally[row] > 0)
        tally[row] -= tally[row] > 0
    for block in range(SLOT_BLOCKS):
        changed = differences(load(slots, block, CARDS), load(context.last_slots, block, CARDS))
        while changed:
            slot = block * CARDS + lowest_bit(changed)
            rows[added], dropped[lost] = context.last_slots[slot], slots[slot]
            added += np.uint64(rows[added] != 0)
            lost += np.uint64(dropped[lost] != 0)
            changed &= changed - 1
    for index in range(lost):
        rows[added + np.uint64(index)] = dropped[index]
    bag[1], bag[2] = added, added + lost
    return int(bag[2])
