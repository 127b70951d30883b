"""The moves that a search has yet to try, in a binary heap with the most promising on top."""

import numpy as np

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.jit.compiled import inlined

UNTRIED = np.dtype([("promise", np.float32), ("parent", np.int32), ("move", np.int64)])


@inlined
def push(heap: Array, size: int, promise: float, parent: int, move: int) -> int:
    """Add a move, and return the heap's new size."""
    place = size
    while place > 0 and heap[(place - 1) // 2].promise < promise:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place].promise, heap[place].parent, heap[place].move = promise, parent, move
    return size + 1


@inlined
def pop(heap: Array, size: int) -> tuple[int, int]:
    """Take the top parent and move from a heap that is shrinking to `size`."""
    parent, move, place = heap[0].parent, heap[0].move, 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1].promise > heap[child].promise
        if heap[child].promise <= heap[size].promise:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[size]
    return int(parent), int(move)
