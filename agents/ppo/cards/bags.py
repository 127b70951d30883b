"""Sums over lists of a table's rows. Each list, or *bag*, adds some rows and takes others away.

A bag is three places in an array of row numbers: where its added rows begin, where those that it
takes away begin, and where they end.
"""

import numpy as np

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.vectors import load, store

ROW_WIDTH = 32
_ZEROS = np.zeros(ROW_WIDTH, np.float32)


def sums_of(table: Array, rows: Array, bags: Array) -> Array:
    sums = np.empty((len(bags), ROW_WIDTH), np.float32)
    _sum(table, rows, bags, sums)
    return sums


@compiled
def _sum(table: Array, rows: Array, bags: Array, sums: Array) -> None:
    for bag in range(len(bags)):
        total = load(_ZEROS, 0, ROW_WIDTH)
        for row in rows[bags[bag, 0] : bags[bag, 1]]:
            total += load(table, row, ROW_WIDTH)
        for row in rows[bags[bag, 1] : bags[bag, 2]]:
            total -= load(table, row, ROW_WIDTH)
        store(sums, bag, total)


@compiled
def spread(gradients: Array, rows: Array, bags: Array, table: Array) -> None:
    """Add the gradient of each bag's sum to the gradients of its rows."""
    for bag in range(len(bags)):
        gradient = load(gradients, bag, ROW_WIDTH)
        for row in rows[bags[bag, 0] : bags[bag, 1]]:
            store(table, row, load(table, row, ROW_WIDTH) + gradient)
        for row in rows[bags[bag, 1] : bags[bag, 2]]:
            store(table, row, load(table, row, ROW_WIDTH) - gradient)
