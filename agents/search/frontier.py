"""The nodes that wait to be expanded, as a binary heap of integers.

An entry holds a node's promise in its upper bits, and its number in the lower ones.
"""

from solitaire_gym.agents.search.tree import Tree
from solitaire_gym.envs.jit.compiled import inlined

_NODE_BITS = 24


@inlined
def push(tree: Tree, promise: float, number: int) -> None:
    frontier, child = tree.frontier, tree.context[0].waiting
    entry = int(promise * 2**16) << _NODE_BITS | number
    tree.context[0].waiting += 1
    while child and frontier[child - 1 >> 1] < entry:
        frontier[child] = frontier[child - 1 >> 1]
        child = child - 1 >> 1
    frontier[child] = entry


@inlined
def pop(tree: Tree) -> int:
    """Take out the most promising node, and return its number."""
    frontier, size = tree.frontier, tree.context[0].waiting - 1
    tree.context[0].waiting = size
    best, last, hole = frontier[0], frontier[size], 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += frontier[child + 1] > frontier[child]
        if frontier[child] <= last:
            break
        frontier[hole], hole = frontier[child], child
    frontier[hole] = last
    return int(best & (1 << _NODE_BITS) - 1)
