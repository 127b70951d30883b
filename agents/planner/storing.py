"""The network in a weights file: a tensor for each table of features, and the dense layers.

The tensors' names and sizes are all of its shape. A table that a file lacks counts for nothing.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from solitaire_gym.agents.planner.family import FEATURE_TABLES
from solitaire_gym.agents.planner.network import (
    BIAS_ROW,
    HIDDEN_WIDTHS,
    MAX_ROWS,
    STAGES,
    WIDTHS,
    Shape,
    aligned_zeros,
    rows_of,
)
from solitaire_gym.agents.weights import Tensors, Weights
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Family

_TABLE = "table/"


def tensors_of(network: Array, family: Family, tables: Iterable[str]) -> Tensors:
    """From an array of one network, with the tables of these names."""
    dense = {name: network[name][0].copy() for name in Shape.of(network).dense}
    return _apart(network["rows"][0], family, tables) | dense


def network_from(weights: Weights) -> Array:
    """An array of one network. Raises `InputError` if a tensor is missing or misshapen."""
    shape, family = _shape_of(weights), weights.variant.family
    network, known = aligned_zeros(1, shape.record()), FEATURE_TABLES[family]
    if "rows" in weights.tensors:  # As 0.1.0 wrote them. Card scorers name such files by digest.
        rows = weights.tensor("rows", MAX_ROWS, shape.width)
        weights = replace(weights, tensors=weights.tensors | _apart(rows, family, known))
    if not (stored := weights.part(_TABLE)):
        raise InputError(f"{weights.source} is damaged: it has no table of features")
    for name in stored:
        if name not in known:
            raise InputError(
                f"{weights.source} has the table of features {quote(name)}, which this release "
                f"does not know for {weights.variant.name}; upgrade solitaire-gym"
            )
        rows = weights.tensor(_TABLE + name, *known[name][1:], shape.width)
        network["rows"][0, rows_of(known[name])] = rows.reshape(-1, shape.width)
    network["rows"][0, BIAS_ROW] = weights.tensor("bias", shape.width)
    for name, sizes in shape.dense.items():
        network[name] = weights.tensor(name, *sizes)
    return network


def _apart(rows: Array, family: Family, tables: Iterable[str]) -> Tensors:
    tensors = {"bias": rows[BIAS_ROW].copy()}
    for name in tables:
        table = FEATURE_TABLES[family][name]
        tensors[_TABLE + name] = np.array(rows[rows_of(table)]).reshape(*table[1:], -1)
    return tensors


def _shape_of(weights: Weights) -> Shape:
    width, hidden = weights.tensor("hidden", None, None).shape
    stages = len(weights.tensor("skip", None, 2, width)) - 1
    if width not in WIDTHS or hidden not in HIDDEN_WIDTHS or not 1 <= stages <= STAGES:
        raise InputError(f"{weights.source} is damaged: no network has the sizes of its layers")
    return Shape(width, hidden, stages)
