"""The `info` of one game and of a batch."""

from typing import Any

import numpy as np

from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.runtime.episodes import ENDS, WON


class EndNames(np.ndarray[Any, Any]):
    """Why each game ended, as strings. A tensor holds no strings, so it gets their indexes in ENDS.

    Gymnasium's NumpyToTorch converts every array of `info`, by way of `__dlpack__`.
    """

    def __dlpack__(self, /, **options: Any) -> Any:
        array = np.asarray(self)
        if array.dtype == object:
            array = np.equal.outer(array, np.array(ENDS, object)).argmax(axis=-1)
        return array.__dlpack__(**options)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the names, such as `end == "won"`, is a plain array."""
        return np.asarray(array)[()] if return_scalar else np.asarray(array)


_END_NAMES = np.array(ENDS, object).view(EndNames)


def game_info(mask: Array, illegal: bool, end: int, score: int, deal: int) -> dict[str, Any]:
    return {
        "action_mask": mask,
        "illegal_action": illegal,
        "end": ENDS[end],
        "is_success": end == WON,
        "score": score,
        "deal": deal,
    }


def batch_info(
    masks: Array, outcomes: Array, end: Array, suits: Array | None, having: Array | None = None
) -> dict[str, Any]:
    """`end` is that field of the outcomes, which the caller has at hand.

    Gymnasium pairs each key with one that says which games have it: those in `having`, or all.
    """
    info = {
        "action_mask": masks,
        "illegal_action": outcomes["illegal"],
        "end": _END_NAMES.take(end),
        "is_success": end == WON,
        "score": outcomes["score"],
        "deal": outcomes["deal"],
    }
    if suits is not None:
        info["suits"] = suits
    having = np.ones(len(end), bool) if having is None else having
    return info | {f"_{key}": having for key in info}
