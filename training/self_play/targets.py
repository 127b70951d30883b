"""What self-play teaches: positions with their targets, and the worth of how a search ends."""

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import DEALING, PLAYING_ON, probability
from solitaire_gym.agents.planner.values import write_node_board
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.table import Record, Table
from solitaire_gym.envs.jit.compiled import inlined
from solitaire_gym.envs.observations.board import BOARD_SIZE

LESSON = [("target", np.float32), ("weight", np.float32), ("output", np.int8), ("group", np.int8)]
"""`target` is what that `output` should be, as a probability.

`group` is 1 for a sample that stands alone. Rivals follow each other, and teach only how they
differ: the first holds their number, and the rest hold 0.
"""
SAMPLE = np.dtype([("board", np.int8, BOARD_SIZE), *LESSON], align=True)


@inlined
def write_sample(tree: Tree, node: int, deals: bool, sample: Record) -> None:
    """One that stands alone, and lacks its target."""
    write_node_board(tree, node, sample.board)
    sample.output, sample.weight, sample.group = DEALING if deals else PLAYING_ON, 1, 1


@inlined
def result_of(table: Table, win_weight: float) -> float:
    """If the game ended here."""
    return 1.0 if rules.is_won(table) else (1 - win_weight) * family.progress(table)


@inlined
def worth_of(found: Record, table: Table, win_weight: float) -> float:
    """What a search made of a table."""
    return result_of(table, win_weight) if found.leaf == NO_NODE else probability(found.value)
