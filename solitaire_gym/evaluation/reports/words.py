"""Figures and findings in words."""

from collections.abc import Mapping
from typing import Any

from solitaire_gym.common.text import printable


def percent(share: Mapping[str, Any]) -> str:
    """A share with its interval."""
    rate, low, high = (percentage(share[key]) for key in ("rate", "low", "high"))
    return f"{rate} ({low} to {high})"


def percentage(share: float) -> str:
    """With enough decimals that nearly all or none never reads as all or none."""
    margin = min(share, 1 - share)
    decimals = 1 + sum(1e-9 < margin < limit for limit in (6e-4, 6e-5, 6e-6))
    return f"{share:.{decimals}%}"


def points(pair: Mapping[str, Any]) -> str:
    """A difference of two shares with its interval, in percentage points."""
    difference, low, high = (100 * pair[key] for key in ("difference", "low", "high"))
    return f"{difference:+.1f} ({low:+.1f} to {high:+.1f})"


def endings(losses: Mapping[str, Any]) -> str:
    """How an agent's lost games ended."""
    return ", ".join(f"{count:,} {end}" for end, count in losses["end"].items()) or "-"


def labels_of(agents: Mapping[str, Any]) -> dict[str, str]:
    """What to show for each agent's name, with a mark on those that are not fair."""
    return {
        name: printable(name) + (" (sees all cards)" if agent["sees_all"] else "")
        for name, agent in agents.items()
    }


def has_groups(summary: Mapping[str, Any]) -> bool:
    """Whether some method of an evaluation is more than one agent under its own name."""
    return any(method["runs"] != [name] for name, method in summary["methods"].items())


def conclusion(summary: Mapping[str, Any]) -> str:
    """Which fair agent or method of an evaluation is best, by how much, and how sure that is."""
    methods, deals = summary["methods"], f"{summary['deals']:,} deal{'s' * (summary['deals'] > 1)}"
    fair = [name for name, method in methods.items() if not method["sees_all"]]
    ranked, label = sorted(fair or methods, key=lambda n: -methods[n]["rate"]), labels_of(methods)
    best = ranked[0]
    words = f"{label[best]} wins {percent(methods[best])} of {deals} of {summary['variant']}."
    if len(ranked) > 1:
        leads = {name: _lead(summary["method_pairs"], best, name) for name in ranked[1:]}
        lead, low, high = leads[ranked[1]]
        size = f"{lead:.1f} points (95% interval: {low:+.1f} to {high:+.1f})"
        if low > 0:
            words += f" It is better than {label[ranked[1]]}, by {size}."
        else:
            words += f" Its lead over {label[ranked[1]]} is {size}."
        if level := [label[name] for name, (_, low, _) in leads.items() if low <= 0]:
            evidence = "runs and deals" if has_groups(summary) else "deals"
            words += f" These {evidence} cannot tell it from {' or '.join(level)}."
        elif len(leads) > 1:
            words += " It is better than each of the other fair ones too."
    for name in [name for name in methods if name not in ranked]:
        words += f" {label[name]} wins {percent(methods[name])}, which is no fair comparison."
    return words


def _lead(pairs: list[dict[str, Any]], name: str, other: str) -> tuple[float, float, float]:
    """The lead and the ends of its interval, in points."""
    [pair] = (pair for pair in pairs if {pair["first"], pair["second"]} == {name, other})
    sign = 100 if pair["first"] == name else -100
    low, high = sorted(sign * pair[end] for end in ("low", "high"))
    return abs(100 * pair["difference"]), low, high


def protocol_words(protocol: Mapping[str, Any]) -> str:
    """Whether a run kept to the protocol, and what that is."""
    name = f"the {protocol['name']} protocol, version {protocol['version']}"
    departures = "; ".join(map(printable, protocol["departures"]))
    verdict = f"Follows {name}." if protocol["followed"] else f"DEPARTS from {name}: {departures}."
    return (
        f"{verdict} Its terms: {protocol['deals']}; {protocol['step_limit']:,} steps; repeats "
        f"masked; the agent sees {protocol['agent_sees']}. "
        f"Run with solitaire-gym {protocol['package_version']}."
    )
