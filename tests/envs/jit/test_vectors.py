"""The vector operations agree with NumPy."""

import numpy as np

from solitaire_gym.envs.jit import vectors
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.vectors import ABSENT, load, row_of, store

TABLE = (100, 3, 4, 5)


@compiled
def arithmetic(whole, floats, out):
    left, right = vectors.as_floats(load(whole, 1, 16)), load(floats, 0, 16)
    store(out, 0, left * right + left - 2)
    store(out, 1, vectors.larger(left, 0) - vectors.smaller(left, right))
    store(out, 2, vectors.where_positive(left, right))
    return vectors.total(right)


@compiled
def rows_and_differences(first, second, rows):
    left, right = load(first, 0, 64), load(second, 0, 64)
    store(rows, 0, row_of(TABLE, (left, right, 9)))
    return vectors.differences(left, right), row_of(TABLE, (1, 200, 2))


def test_arithmetic():
    random, out = np.random.default_rng(0), np.zeros((3, 16), np.float32)
    whole, right = random.integers(-9, 9, 32, np.int16), random.integers(-9, 9, 16) / 4
    left = whole[16:]
    assert arithmetic(whole, right.astype(np.float32), out) == right.sum()
    assert (out[0] == left * right + left - 2).all()
    assert (out[1] == np.maximum(left, 0) - np.minimum(left, right)).all()
    assert (out[2] == right * (left > 0)).all()


def test_a_coordinate_past_its_size_counts_as_the_last_and_an_absent_lane_has_no_row():
    random, rows = np.random.default_rng(0), np.zeros(64, np.uint16)
    first, second = random.choice(np.uint8([0, 1, 2, 3, 130, ABSENT]), (2, 64))
    differing, row = rows_and_differences(first, second, rows)
    cells = np.ravel_multi_index((first, second, np.full(64, 9)), TABLE[1:], mode="clip")
    assert (rows == np.where(first == ABSENT, 0, 100 + cells)).all()
    assert row == 100 + 20 + 15 + 2
    assert [bool(differing >> lane & 1) for lane in range(64)] == (first != second).tolist()


reversed_lanes = vectors.rearranger(range(15, -1, -1))


@compiled
def lane_sets(cards, limit, out):
    some = vectors.load_from(cards, 3, 16)
    small = vectors.below(some, limit)
    vectors.store_from(out, 1, vectors.chosen(small, some & 6, -1))
    vectors.store_from(out, 17, vectors.as_bytes(vectors.matches(some, limit), 16))
    vectors.store_from(out, 33, reversed_lanes(some | 64))
    return small


def test_sets_of_lanes():
    cards, out = np.random.default_rng(0).integers(-3, 9, 20, np.int8), np.zeros(50, np.int8)
    some = cards[3:19]
    is_small = (some >= 0) & (some < 4)
    assert lane_sets(cards, 4, out) == sum(1 << int(lane) for lane in np.flatnonzero(is_small))
    expected = [0, *np.where(is_small, some & 6, -1), *(some == 4), *(some[::-1] | 64), 0]
    assert out.tolist() == expected
