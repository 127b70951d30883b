"""Teaching how rival leaves differ, by searching on from each after the same imagined cards.

A choice depends on those differences alone. The luck of the cards, which is most of an ordinary
target's noise, cancels out of them.
"""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner.nnue import FOUND
from solitaire_gym.agents.planner.rivals import find_rivals
from solitaire_gym.agents.planner.unseen import imagine
from solitaire_gym.agents.search.best_first import MAX_LINE, play_to
from solitaire_gym.agents.search.tree import Tree
from solitaire_gym.envs.engine.families import DEAL_SIZES
from solitaire_gym.envs.engine.table import TABLE, Array
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.training.self_play.targets import SAMPLE, worth_of, write_sample


class Comparisons(NamedTuple):
    """Those of one game. All but the first two hold the latest."""

    made: Array
    """Holds the number of samples so far."""
    samples: Array
    leaves: Array
    tables: Array
    found: Array


def new_comparisons(decisions: int, leaves: int) -> Comparisons:
    latest = np.empty(leaves, np.int32), np.empty(leaves, TABLE), np.empty(leaves, FOUND)
    return Comparisons(np.zeros(1, int), np.empty(decisions * leaves, SAMPLE), *latest)


@compiled
def imagine_rivals(own: Comparisons, tree: Tree, best: int, seed: np.uint64, weight: float) -> int:
    """Write a table to search for each rival, after the same cards, and return their number."""
    count, deals = find_rivals(tree, best, own.leaves), tree.nodes[best].deals
    if count < 2:
        return 0
    if deals:  # Each further card adds noise.
        weight /= DEAL_SIZES[tree.context[0].family]
    for index in range(count):
        leaf, sample = own.leaves[index], own.samples[own.made[0] + index]
        write_sample(tree, leaf, deals, sample)
        sample.weight, sample.group = weight, 0 if index else count
        own.tables[index] = tree.context[0].table
        play_to(tree.nodes, leaf, own.tables[index], scratch(MAX_LINE, np.int16))
        imagine(own.tables[index], deals, seed, 0)
    return count


@compiled
def note_rivals(own: Comparisons, count: int, win_weight: float) -> None:
    """Keep the samples of the tables that have now been searched."""
    for index in range(count):
        sample = own.samples[own.made[0] + index]
        sample.target = worth_of(own.found[index], own.tables[index], win_weight)
    own.made[0] += count
