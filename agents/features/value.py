"""The learned value of a visible position, in compiled code."""

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.summary import summarise, summary_scale
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.table import Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import add_weighted_rows, scratch

WIDE, NARROW = 64, 32
PLAYING_ON, DEALING, OUTPUTS = range(3)
LAYER_SIZES = (SUMMARY_SIZE, WIDE, NARROW, OUTPUTS)

NETWORK = np.dtype(
    [
        ("first", np.float32, (SUMMARY_SIZE, WIDE)),
        ("first_bias", np.float32, WIDE),
        ("second", np.float32, (WIDE, NARROW)),
        ("second_bias", np.float32, NARROW),
        ("last", np.float32, (NARROW, OUTPUTS)),
        ("direct", np.float32, (SUMMARY_SIZE, OUTPUTS)),
        ("last_bias", np.float32, OUTPUTS),
    ],
    align=True,
)


def pack_network(weights: Weights) -> Array:
    """An array of one NETWORK, from the tensors of a torch perceptron with LAYER_SIZES."""
    # Loading a vector that straddles two cache lines takes twice as long.
    memory = np.zeros(NETWORK.itemsize + 64, np.uint8)
    network = memory[-memory.ctypes.data % 64 :][: NETWORK.itemsize].view(NETWORK)
    for layer, name in enumerate(("first", "second", "last")):
        inputs, outputs = LAYER_SIZES[layer : layer + 2]
        network[name] = weights.tensor(f"deep.{2 * layer}.weight", outputs, inputs).T
        network[f"{name}_bias"] = weights.tensor(f"deep.{2 * layer}.bias", outputs)
    network["direct"] = weights.tensor("direct.weight", OUTPUTS, SUMMARY_SIZE).T
    for name in ("first", "direct"):
        network[name] *= summary_scale(weights.variant)[:, None]
    return network


@compiled
def evaluate(table: Table, network: Record, memos: Array, summary: Array) -> tuple[float, float]:
    """The worth of playing on from here and of dealing now, both as log-odds."""
    wide, narrow = scratch(WIDE, np.float32), scratch(NARROW, np.float32)
    values = scratch(OUTPUTS, np.float32)
    summarise(table, memos, summary)
    add_weighted_rows(wide, summary, network.first)
    _activate(wide, network.first_bias)
    add_weighted_rows(narrow, wide, network.second)
    _activate(narrow, network.second_bias)
    add_weighted_rows(values, narrow, network.last)
    add_weighted_rows(values, summary, network.direct)
    return (
        values[PLAYING_ON] + network.last_bias[PLAYING_ON],
        values[DEALING] + network.last_bias[DEALING],
    )


@inlined
def _activate(units: Array, bias: Array) -> None:
    for unit in range(len(bias)):
        units[unit] = max(units[unit] + bias[unit], np.float32(0))
