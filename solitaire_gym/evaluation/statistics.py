"""Intervals for win rates. All are at 95%."""

import math
from typing import TypedDict

import numpy as np
from scipy import optimize, special, stats

from solitaire_gym.envs.engine.table import Array

_TAIL = 0.025
_Z = float(stats.norm.ppf(1 - _TAIL))
_NODES, _NODE_WEIGHTS = special.roots_sh_legendre(48)
"""For averaging over a distribution, by its quantiles."""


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

    The interval leaves out zero exactly when the p-value is below 0.05.
    """
    only_first, only_second = int(np.sum(first & ~second)), int(np.sum(second & ~first))
    deals, split = len(first), only_first + only_second
    return Difference(
        difference=(only_first - only_second) / deals,
        low=_least_lead(only_first, only_second, deals),
        high=-_least_lead(only_second, only_first, deals),
        only_first=only_first,
        only_second=only_second,
        p_value=float(stats.binomtest(only_first, split).pvalue) if split else 1.0,
    )


def _least_lead(ahead: float, behind: float, deals: int) -> float:
    """The lower end of the interval for the lead of one who alone won `ahead` of the deals.

    The lead is the share of deals that are split, times the balance among those. Each has an exact
    bound that is the quantile of a beta distribution, and this is that quantile of their product.
    """
    split = ahead + behind
    leads = ahead > 0 and special.betainc(ahead, behind + 1, 0.5) < _TAIL
    # A sure lead is least when few deals are split, and a possible deficit when many are.
    more, rest = split + (not leads), max(deals - split, 0) + leads

    def share(quantile: float | Array) -> Array:
        return np.asarray(special.betaincinv(more, rest, quantile) if rest else 1.0)

    if not ahead:
        return -float(share(1 - _TAIL))
    shares = share(_NODES)

    def excess(lead: float) -> float:
        below = special.betainc(ahead, behind + 1, np.clip((lead / shares + 1) / 2, 0, 1))
        return float(np.sum(below * _NODE_WEIGHTS) - _TAIL)

    return float(optimize.brentq(excess, *((0, 1) if leads else (-1, 0))))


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
    leads = first.mean(axis=0) - second.mean(axis=0)
    # The deals alone allow no more than the exact interval, for split deals that vary as much.
    unit = float(np.square(leads).sum() / np.abs(leads).sum()) if leads.any() else 1.0
    ahead, behind = (float(np.maximum(side, 0).sum()) / unit for side in (leads, -leads))
    low = unit * _least_lead(ahead, behind, len(leads))
    high = -unit * _least_lead(behind, ahead, len(leads))
    lead = float(first.mean() - second.mean())
    if len(first) > 1 or len(second) > 1:
        variance = _of_runs(first) + _of_runs(second) + _of_deals(leads, first, second)
        margin = _Z * math.sqrt(variance)
        low, high = min(low, lead - margin), max(high, lead + margin)
    return {"difference": lead, "low": max(low, -1.0), "high": min(high, 1.0)}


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
