"""All that serves what earlier releases stored."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from solitaire_gym.agents.weights import NETWORK, TRAINED, VALIDATED, Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.writing import user_path
from solitaire_gym.envs.formats.deal_identity import holds_test_deals
from solitaire_gym.envs.formats.deal_sets import read_deals
from solitaire_gym.envs.formats.deal_text import is_deal_text

LATER_KEYS = {
    "luck_samples",
    "luck_weight",
    "restarts",
    "retries",
    "sure_value",
    "move_cost",
    "kwargs",
    "network",
    "width",
    "hidden",
    "stages",
    "tables",
}
"""Keys that the saved configs of earlier releases lack."""
SHAPE_MARK = "has_own_shape"
"""A buffer of each move scorer whose `net_arch` or `activation_fn` was honoured."""
COMPOUNDS_MARK = "takes_compounds"
"""A buffer of each card scorer that scores compound moves. Those of 0.1.0 do not."""
_FIRST_PLANNERS = {
    "self-play-forty-thieves": "459f59ecfb46643d029d3c8a6cc61d0a",
    "self-play-maria": "677b34aa3b28d0f81901a28090c2765d",
    "self-play-spider1": "cc3da80c6e868bc8edcc7a913a8623a8",
    "self-play-spider2": "d3e1dca78e4a19c2da33fa47f17f97c0",
    "self-play-spider4": "b83a3097afad9494094d35d8726106e5",
    "self-play-streets": "a18e747cedee27bb6f2be9907b10f19d",
}
"""The digests of the networks that card scorers read before they named them."""
_PLANNER = {"nodes": 300, "games": 16, "memory": 60_000, "reuse": 3, "batch_size": 256}
_PLANNER_RATES = {"learning_rate": 1e-3, "td_lambda": 0.7, "win_weight": 0.3}
"""The defaults of the section that `algorithm: planner` read."""
_SELF_PLAY = {
    "nodes": 100,
    "final_nodes": 250,
    "games": 48,
    "memory": 16_000,
    "reuse": 1.5,
    "batch_size": 64,
    "learning_rate": 2e-4,
    "final_learning_rate": 1e-5,
    "averaging": 0.15,
    "final_averaging": 0.005,
    "td_lambda": 0.15,
    "win_weight": 0.7,
    "final_win_weight": 0.95,
    "sampled_deals": 0,
    "myopic_games": 0,
}
"""The section that its runs saved beside that one, and did not read."""
_MOST_NODES, _LEAST_BATCH, _LAST_RATE_SHARE = 10_000, 2, 0.05


def upgraded_config(config: dict[str, Any]) -> dict[str, Any]:
    """`algorithm: planner` becomes self-play of the `summary` network.

    Other runs saved a `planner` section too, which they did not read.
    """
    old, given = config.get("planner", {}), config.get("self_play", {})
    if "algorithm" not in config or not (isinstance(old, dict) and isinstance(given, dict)):
        return config
    config = {key: value for key, value in config.items() if key != "planner"}
    if str(config["algorithm"]).strip().lower() != "planner":
        return config
    new: dict[str, Any] = _PLANNER | _PLANNER_RATES | old
    with suppress(TypeError):  # The schema names what is no number.
        new["nodes"] = min(new["nodes"], _MOST_NODES)
        new["batch_size"] = _LEAST_BATCH if new["batch_size"] == 1 else new["batch_size"]
        if not new.get("final_learning_rate"):  # Equal ratios never reach 0.
            new["final_learning_rate"] = _LAST_RATE_SHARE * new["learning_rate"]
    new |= {"network": "summary", "averaging": 1.0, "final_averaging": 1.0}
    new |= {"final_nodes": new["nodes"], "final_win_weight": new["win_weight"]}
    if given.keys() >= _SELF_PLAY.keys():
        given = {key: value for key, value in given.items() if value != _SELF_PLAY.get(key)}
    return config | {"algorithm": "self-play", "self_play": new | given}


def upgraded(weights: Weights) -> Weights:
    """Weights of 0.1.0, or a checkpoint, as this release would have written them."""
    tensors = dict(weights.tensors)
    if weights.config.get("algorithm") == "planner" and (latest := weights.part(NETWORK)):
        tensors |= {f"latest/{name}": tensor for name, tensor in latest.items()}
        tensors["games"] = np.zeros(1, np.int64)
    return replace(weights, tensors=tensors, config=upgraded_config(weights.config))


def is_older_than_checksums(note: Mapping[str, Any]) -> bool:
    """Whether a weights file's note is of 0.1.0. One whose checksum was damaged has more keys."""
    return set(note) == {"format", "config", "figures"}


def first_digests(names: Iterable[str]) -> dict[str, str]:
    """The digests that these shipped networks had in 0.1.0."""
    return {name: _FIRST_PLANNERS[name] for name in names if name in _FIRST_PLANNERS}


def leaks_of(weights: Weights) -> set[str]:
    """`Weights.leaks`. For weights of 0.1.0, it is what the files that their configs name tell."""
    leaks, met = set[str](), set[str]()
    while weights.leaks is None and weights.digest not in met:
        met.add(weights.digest)
        config, validation = weights.config, weights.config.get("validation")
        validated = validation.get("deals") if isinstance(validation, dict) else None
        for use, deals in ((TRAINED, config.get("deals")), (VALIDATED, validated)):
            with suppress(InputError, OSError):  # The file has moved or changed since.
                is_there = isinstance(deals, str) and (
                    is_deal_text(deals) or user_path(deals).is_file()
                )
                if is_there and holds_test_deals(read_deals(weights.variant, deals)):
                    leaks.add(use)
        with suppress(InputError):
            weights = Weights.find(first) if (first := config.get("start_from")) else weights
    return leaks.union(weights.leaks or ())


def had_default_shape(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """The first move scorers stored `net_arch` and `activation_fn`, but trained without them."""
    if had := SHAPE_MARK in wanted and SHAPE_MARK not in stored:
        message = "these weights were trained without net_arch and activation_fn; both are dropped"
        warnings.warn(message, stacklevel=3)
    return had


def optimizer_state(optimizer: Any, saved: dict[str, Any]) -> dict[str, Any]:
    """They also stored Adam's state, whatever `optimizer_class` was."""
    is_adams = "betas" in saved["param_groups"][0]
    return optimizer.state_dict() if is_adams and "betas" not in optimizer.defaults else saved


def run_figures(figures: Mapping[str, Any]) -> dict[str, Any]:
    """A checkpoint's figures. One of 0.1.0 does not say which its validation deals were."""
    return {"validation_digest": None, **figures}


def numbered_run(setting: int, seed: int) -> str:
    """The folder of a run in a sweep of 0.1.0, whose plan names none."""
    return f"setting-{setting}-seed-{seed}"
