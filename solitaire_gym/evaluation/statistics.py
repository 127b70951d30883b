"""Intervals for win rates. All are at 95%."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy import stats

from solitaire_gym.envs.engine.table import Array


class Rate(TypedDict):
    count: int
    of: int
    rate: float
    low: float
    high: float


class Difference(TypedDict):
    difference: float
    low: float
    high: float
    only_first: int
    only_second: int
    p_value: float


def rate(count: int, of: int) -> Rate:
    """A share with its Wilson interval."""
    low, high = stats.binomtest(count, of).proportion_ci(method="wilson")
    return Rate(count=count, of=of, rate=count / of, low=float(low), high=float(high))


def paired_difference(first: Array, second: Array) -> Difference:
    """The difference of two win rates on the same deals, and McNemar's exact test.

    The interval is Agresti and Min's: Wald's, with half a deal added to each of the four cases.
    """
    only_first, only_second = int(np.sum(first & ~second)), int(np.sum(second & ~first))
    deals, lead, split = len(first) + 2, only_first - only_second, only_first + only_second
    margin = stats.norm.ppf(0.975) * math.sqrt(split + 1 - lead**2 / deals) / deals
    return Difference(
        difference=lead / len(first),
        low=max(float(lead / deals - margin), -1.0),
        high=min(float(lead / deals + margin), 1.0),
        only_first=only_first,
        only_second=only_second,
        p_value=float(stats.binomtest(only_first, split).pvalue) if split else 1.0,
    )


def mean_interval(rates: Sequence[float]) -> dict[str, float | None]:
    """The mean of several runs' win rates, with Student's t interval if there are two or more."""
    mean = float(np.mean(rates))
    if len(rates) < 2:
        return {"rate": mean, "low": None, "high": None}
    margin = float(stats.t.ppf(0.975, len(rates) - 1) * np.std(rates, ddof=1) / len(rates) ** 0.5)
    return {"rate": mean, "low": max(mean - margin, 0.0), "high": min(mean + margin, 1.0)}
