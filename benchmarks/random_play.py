"""A random player that is fast enough to drive large batches."""

import numba
import numpy as np


@numba.njit
def _pick(masks: np.ndarray, draws: np.ndarray) -> np.ndarray:
    actions = np.zeros(len(masks), np.int64)
    for game, mask in enumerate(masks):
        passed_over = int(draws[game] * mask.sum())
        for action in range(len(mask)):
            passed_over -= mask[action]
            if passed_over < 0:
                actions[game] = action
                break
    return actions


def random_actions(masks: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One allowed action for each mask, all equally likely; 0 for an empty mask."""
    return _pick(masks, random.random(len(masks)))
