"""Intervals for win rates. All are at 95%."""

import math
from typing import TypedDict

import numpy as np
from scipy import stats

from solitaire_gym.envs.engine.table import Array

_Z = float(stats.norm.ppf(0.975))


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
    margin = _Z * math.sqrt(split + 1 - lead**2 / deals) / deals
    return Difference(
        difference=lead / len(first),
        low=max(float(lead / deals - margin), -1.0),
        high=min(float(lead / deals + margin), 1.0),
        only_first=only_first,
        only_second=only_second,
        p_value=float(stats.binomtest(only_first, split).pvalue) if split else 1.0,
    )


def method_rate(won: Array) -> dict[str, float]:
    """The mean win rate of runs (rows) on the same deals (columns).

    Its interval covers new runs and new deals. It is Wilson's, for the number of independent games
    that would vary as much. One run tells nothing of other runs, so there it covers deals alone.
    """
    runs, deals = won.shape
    mean, games = float(won.mean()), float(deals)
    if runs > 1 and 0 < mean < 1:
        variance = _of_runs(won) + _of_deals(won.mean(axis=0), won)
        games = min(mean * (1 - mean) / max(variance, 1e-300), won.size)
    shrink = _Z**2 / games
    centre = (mean + shrink / 2) / (1 + shrink)
    margin = math.sqrt(shrink * mean * (1 - mean) + shrink**2 / 4) / (1 + shrink)
    low, high = max(min(centre - margin, mean), 0.0), min(max(centre + margin, mean), 1.0)
    return {"rate": mean, "low": low, "high": high}


def method_difference(first: Array, second: Array) -> dict[str, float]:
    """The difference of two such means on the same deals, with an interval that covers the same."""
    if len(first) == len(second) == 1:
        pair = paired_difference(first[0], second[0])
        return {"difference": pair["difference"], "low": pair["low"], "high": pair["high"]}
    leads = first.mean(axis=0) - second.mean(axis=0)
    # As in `paired_difference`, the last term keeps games that all agree from giving certainty.
    variance = _of_runs(first) + _of_runs(second) + _of_deals(leads, first, second)
    lead, margin = float(leads.mean()), _Z * math.sqrt(variance + 1 / (len(leads) + 2) ** 2)
    return {"difference": lead, "low": max(lead - margin, -1.0), "high": min(lead + margin, 1.0)}


def _of_runs(won: Array) -> float:
    """The variance that the choice of runs gives a mean, widened by Student's t for so few."""
    if (runs := len(won)) == 1:
        return 0.0
    return float((stats.t.ppf(0.975, runs - 1) / _Z) ** 2 * won.mean(axis=1).var(ddof=1) / runs)


def _of_deals(by_deal: Array, *methods: Array) -> float:
    """The variance that the choice of deals adds. `_of_runs` holds each run's own luck already."""
    if (deals := len(by_deal)) == 1:
        return 1.0
    luck = 0.0
    for won in (each for each in methods if len(each) > 1):
        rest = won - won.mean(axis=0) - won.mean(axis=1, keepdims=True) + won.mean()
        luck += np.square(rest).sum() / ((len(won) - 1) * (deals - 1) * len(won))
    return float(max(by_deal.var(ddof=1) - luck, 0) / deals)
