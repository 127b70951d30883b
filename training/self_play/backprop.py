"""Teaching the network: backpropagation by hand, since a sample touches so few of its rows.

Most rows are too rare to learn well alone. So while it learns, a row is the sum of a part of its
own and of *factors*: one for its whole table, and one for each of its coordinates. The parts and
factors use RMSprop with one scale for each, and the dense layers use Adam.
"""

from collections.abc import Iterable

import numpy as np

from solitaire_gym.agents.planner.network import (
    BIAS_ROW,
    MAX_ROWS,
    ROW_UNIT,
    WIDTHS,
    FeatureTable,
    Shape,
    activate,
    heads_of,
    output,
    probability,
)
from solitaire_gym.agents.planner.nnue import MAX_FEATURES
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import row_size, scratch
from solitaire_gym.envs.jit.vectors import load, store, total, where_positive

FEATURES = np.dtype(
    [
        ("rows", np.uint16, MAX_FEATURES),
        ("count", np.int16),
        ("stage", np.int8),
        ("output", np.int8),
        ("target", np.float32),
    ],
    align=True,
)
"""A sample, with the rows of its position's features."""
_PARTS = MAX_ROWS + 1024
"""The rows' own parts come first, and then the factors."""
_FACTORS_OF_A_ROW = 8
_ROW_DECAY, _MEAN_DECAY, _SQUARE_DECAY = np.float32(0.99), np.float32(0.9), np.float32(0.999)
_CENTRING, _PART_RATE, _WEIGHT_DECAY = np.float32(0.02), 0.5, 0.5
_LEAST_SCALE = np.float32(5e-5)
"""Added to each scale, so that a rare part with a small gradient takes a small step."""
_TINY = np.float32(1e-12)
_ZEROS = np.zeros(max(WIDTHS), np.float32)


def exact_record(shape: Shape) -> np.dtype[np.void]:
    """A network whose rows are not rounded. Only a gradient uses the rows past MAX_ROWS."""
    return shape.record(_PARTS, np.float32)


def optimizer_record(shape: Shape) -> np.dtype[np.void]:
    dense = exact_record(shape).itemsize // 4 - _PARTS * shape.width
    return np.dtype(
        [
            ("parts", np.float32, (_PARTS, shape.width)),
            ("scales", np.float32, _PARTS),  # The running mean square of each part's gradient.
            ("means", np.float32, dense),
            ("squares", np.float32, dense),
            ("updates", np.int64),
        ]
    )


def factors_of_rows(tables: Iterable[FeatureTable]) -> Array:
    """For each row, the numbers of its factors and then zeros."""
    factors, free = np.zeros((MAX_ROWS, _FACTORS_OF_A_ROW), np.uint16), MAX_ROWS
    for first, *sizes in tables:
        shape = (1, *sizes)
        for axis, coordinates in enumerate(np.indices(shape).reshape(len(shape), -1)):
            factors[first : first + len(coordinates), axis] = free + coordinates
            free += shape[axis]
    assert free <= _PARTS
    return factors


def start_at_random(network: Array, optimizer: Array, random: np.random.Generator) -> None:
    """Fill in an array of one network, and its parts. `learn` then sums the rows."""
    width, hidden, shared = Shape.of(network)
    optimizer["parts"][0, MAX_ROWS:] = random.normal(0, 0.005, (_PARTS - MAX_ROWS, width))
    network["hidden"] = random.normal(0, width**-0.5, (width, hidden))
    network["skip"][0, shared] = random.normal(0, 0.3 * width**-0.5, width)
    network["output"][0, shared] = random.normal(0, hidden**-0.5, hidden)


def start_from(network: Array, optimizer: Array, first: Array) -> None:
    """Make a random network compute what `first` does, which may be narrower.

    Each further unit keeps its random inputs, and has no say until it has learned some.
    """
    width, hidden, _ = Shape.of(first)
    optimizer["parts"][0, :, :width] = 0
    optimizer["parts"][0, :MAX_ROWS, :width] = first["rows"][0] * ROW_UNIT
    network["rows"][0, BIAS_ROW, :width] = first["rows"][0, BIAS_ROW] * ROW_UNIT
    network["hidden"][..., :hidden] = network["skip"] = network["output"] = 0
    for name in Shape.of(first).dense:
        network[name][tuple(map(slice, first[name].shape))] = first[name]


@compiled
def learn(
    networks: Array,
    numbers: Array,
    optimizer: Record,
    factors: Array,
    samples: Array,
    batches: Array,
    rate: float,
) -> float:
    """Update once for each row of `batches`, which indexes `samples`. Returns the squared error.

    `networks` holds the network and then its gradient, all zero. `numbers` is the same memory, as
    two rows of floats.
    """
    network, gradient, error = networks[0], networks[1], 0.0
    width = row_size(network.rows)
    touched, uses = scratch(_PARTS, np.uint16), scratch(_PARTS, np.int32)
    for batch in batches:
        count, sums = 0, scratch(width, np.float32)
        for index in batch:
            for row in samples[index].rows[: samples[index].count]:
                touched[count] = row
                count += uses[row] == 0
                uses[row] += 1
        for row in touched[:count]:
            _sum_parts(network, optimizer, factors, row)
        for index in batch:
            error += _add_gradient(network, samples[index], gradient, sums) ** 2
        count = _pass_to_factors(gradient.rows, factors, touched, count, uses)
        _update_parts(networks, optimizer, touched[:count], uses, sums, len(batch), rate)
        _update_dense(numbers[0, _PARTS * width :], numbers[1, _PARTS * width :], optimizer, rate)
    for row in range(BIAS_ROW + 1, MAX_ROWS):
        _sum_parts(network, optimizer, factors, row)
    return float(error / max(batches.size, 1))


@inlined
def _sum_parts(network: Record, optimizer: Record, factors: Array, row: int) -> None:
    width = row_size(network.rows)
    whole = load(optimizer.parts, row, width)
    for factor in factors[row]:
        if not factor:
            break
        whole += load(optimizer.parts, factor, width)
    store(network.rows, row, whole)


@inlined
def _pass_to_factors(
    changes: Array, factors: Array, touched: Array, count: int, uses: Array
) -> int:
    """Give the `touched` rows' gradients and uses to their factors. Returns the new `count`."""
    width = row_size(changes)
    for row in touched[:count]:
        for factor in factors[row]:
            if not factor:
                break
            store(changes, factor, load(changes, factor, width) + load(changes, row, width))
            touched[count] = factor
            count += uses[factor] == 0
            uses[factor] += uses[row]
    return count


@compiled
def _add_gradient(network: Record, sample: Record, gradient: Record, sums: Array) -> float:
    """Add the gradient of a sample's cross-entropy, and return the error of its prediction."""
    width, hidden = row_size(network.rows), row_size(network.hidden)
    first, second = scratch(width, np.float32), scratch(hidden, np.float32)
    summed = load(network.rows, BIAS_ROW, width)
    for index in range(sample.count):
        summed += load(network.rows, sample.rows[index], width)
    store(first, 0, summed)
    store(sums, 0, load(sums, 0, width) + summed)
    activate(network, first, second)
    stage, which = sample.stage, sample.output
    error = probability(output(network, first, second, stage, which)) - sample.target

    own, shared = heads_of(network, stage, which)
    firsts, seconds = load(first, 0, width), load(second, 0, hidden)
    for head in (own, shared):
        store(gradient.skip, head, load(gradient.skip, head, width) + firsts * error)
        store(gradient.output, head, load(gradient.output, head, hidden) + seconds * error)
        gradient.output_bias[head // 2, which, 0] += error
    deep = load(network.output, own, hidden) + load(network.output, shared, hidden)
    blame = where_positive(seconds, deep * error)
    store(gradient.hidden_bias, 0, load(gradient.hidden_bias, 0, hidden) + blame)
    passed_down = scratch(width, np.float32)
    for unit in range(width):
        passed_down[unit] = total(load(network.hidden, unit, hidden) * blame)
        store(gradient.hidden, unit, load(gradient.hidden, unit, hidden) + blame * first[unit])
    skip = load(network.skip, own, width) + load(network.skip, shared, width)
    change = where_positive(firsts, load(passed_down, 0, width) + skip * error)
    for index in range(sample.count):
        row = sample.rows[index]
        store(gradient.rows, row, load(gradient.rows, row, width) + change)
    store(gradient.rows, BIAS_ROW, load(gradient.rows, BIAS_ROW, width) + change)
    return float(error)


@inlined
def _update_parts(
    networks: Array,
    optimizer: Record,
    touched: Array,
    uses: Array,
    sums: Array,
    batch_size: int,
    rate: float,
) -> None:
    """Step the parts that a batch used, while the bias row keeps each unit's mean input near 0.

    Hundreds of rows are summed, so without that centring their steps add up and switch a unit off
    for good. `uses` counts each part's samples, and `sums` is the total of the samples' inputs.
    """
    rows, changes, share = networks[0].rows, networks[1].rows, np.float32(1 / batch_size)
    parts, rate, width = optimizer.parts, rate * _PART_RATE, row_size(rows)
    mean = load(changes, BIAS_ROW, width) * share
    bias = load(rows, BIAS_ROW, width) - load(sums, 0, width) * (share * _CENTRING)
    for part in touched:
        change = load(changes, part, width) - mean * uses[part]
        square, scale = total(change * change) / np.float32(width), optimizer.scales[part]
        scale = _ROW_DECAY * scale + (1 - _ROW_DECAY) * square if scale else square
        optimizer.scales[part] = scale
        step = change * (rate / np.sqrt(np.float32(scale + _LEAST_SCALE)))
        step += load(parts, part, width) * (rate * _WEIGHT_DECAY)
        store(parts, part, load(parts, part, width) - step)
        store(changes, part, load(_ZEROS, 0, width))
        bias += step * (share * uses[part])
        uses[part] = 0
    store(rows, BIAS_ROW, bias)
    store(changes, BIAS_ROW, load(_ZEROS, 0, width))


@compiled
def _update_dense(weights: Array, gradient: Array, optimizer: Record, rate: float) -> None:
    optimizer.updates += 1
    step = np.float32(rate * np.sqrt(1 - float(_SQUARE_DECAY) ** optimizer.updates))
    means, squares, one = optimizer.means, optimizer.squares, np.float32(1)
    for index in range(len(means)):
        # _TINY keeps the averages of an idle weight from sinking to slow, denormal numbers.
        change = gradient[index] + _TINY
        means[index] = _MEAN_DECAY * means[index] + (one - _MEAN_DECAY) * change
        squares[index] = _SQUARE_DECAY * squares[index] + (one - _SQUARE_DECAY) * change * change
        weights[index] -= step * means[index] / np.sqrt(squares[index] + _TINY)
        gradient[index] = 0


@compiled
def blend(average: Array, latest: Array, share: float) -> None:
    """Move a network's numbers a share of the way to another's."""
    for index in range(len(average)):
        average[index] += np.float32(share) * (latest[index] - average[index])


@compiled
def round_rows(exact: Array, rounded: Array) -> None:
    """Both are a network's rows, as one flat array."""
    for index in range(len(rounded)):
        rounded[index] = np.int32(np.rint(exact[index] * np.float32(1 / ROW_UNIT)))
