"""The planner's compound moves, each with the single move that a policy would begin it with."""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.search.compound import MAX_EXPANSION, play_compound, steps_of
from solitaire_gym.agents.search.tree import Tree
from solitaire_gym.envs.engine.moves import pack, unpack
from solitaire_gym.envs.engine.table import TABLE, Array, first_empty_pile, height
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch

MOST_COMPOUNDS = 64
"""A position with more has so many empty piles that any way will do."""


@compiled
def list_compounds(tree: Tree, compounds: Array, firsts: Array) -> int:
    """Write those of the root that take several moves, and the first of each. Returns how many."""
    context, found = tree.context[0], 0
    after, line = scratch(1, TABLE), scratch(MAX_EXPANSION, np.int16)
    for move in tree.moves[: family.list_moves(context, tree.piles, tree.nodes[0], tree.moves)]:
        if steps_of(move) > 1 and found < MOST_COMPOUNDS:
            after[0] = context.table
            play_compound(after[0], move, line, 0)
            source, target, count = unpack(line[0])
            if height(context.table, target) == 0:  # A policy is offered no other empty pile.
                target = first_empty_pile(context.table)
            compounds[found], firsts[found] = move, pack(source, target, count)
            found += 1
    return found
