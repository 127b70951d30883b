"""Figures and findings in words."""

import math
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
    difference, low, high = (_in_points(pair[key]) for key in ("difference", "low", "high"))
    return f"{difference} ({low} to {high})"


def _in_points(share: float) -> str:
    """With its sign, and with enough decimals that only zero reads as zero."""
    if abs(share) < 1e-12:
        return "0.0"
    return f"{100 * share:+.{max(1, math.ceil(-math.log10(200 * abs(share)) + 1e-9))}f}"


def endings(losses: Mapping[str, Any]) -> str:
    """How an agent's lost games ended."""
    ends = losses["end"].items()
    return ", ".join(f"{count:,} {end.replace('_', ' ')}" for end, count in ends) or "-"


def labels_of(agents: Mapping[str, Any]) -> dict[str, str]:
    """What to show for each agent's name, with a mark on those that are not fair."""
    return {
        name: printable(name) + (" (sees all cards)" if agent["sees_all"] else "")
        for name, agent in agents.items()
    }


def setting_name(setting: Mapping[str, Any]) -> str:
    """What to show for one setting of a sweep."""
    return printable(", ".join(f"{key}={value}" for key, value in setting.items()) or "as given")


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
        interval, second = f"(95% interval: {_in_points(low)} to {_in_points(high)})", ranked[1]
        size = f"{_in_points(lead).lstrip('+')} points {interval}"
        if low > 0:
            words += f" It is better than {label[second]}, by {size}."
        elif math.isclose(methods[best]["rate"], methods[second]["rate"]):
            words += f" It ties with {label[second]}."
        else:
            words += f" Its lead over {label[second]} is {size}."
        if level := [label[name] for name, (_, low, _) in leads.items() if low <= 0]:
            evidence = "runs and deals" if has_groups(summary) else "deals"
            words += f" These {evidence} cannot tell it from {' or '.join(level)}."
        elif len(leads) > 1:
            words += f" It is better than each of the other {'fair ' * bool(fair)}ones too."
    for name in [name for name in methods if name not in ranked]:
        words += f" {label[name]} wins {percent(methods[name])}, which is no fair comparison."
    return words


def _lead(pairs: list[dict[str, Any]], name: str, other: str) -> tuple[float, float, float]:
    """The lead and the ends of its interval."""
    [pair] = (pair for pair in pairs if {pair["first"], pair["second"]} == {name, other})
    sign = 1 if pair["first"] == name else -1
    low, high = sorted(sign * pair[end] for end in ("low", "high"))
    return abs(pair["difference"]), low, high


def protocol_words(protocol: Mapping[str, Any]) -> str:
    """Whether a run kept to the protocol, and what that is."""
    return (
        f"{protocol_verdict(protocol)} Its terms: {protocol['deals']}; "
        f"{protocol['step_limit']:,} steps; repeats masked; the agent sees "
        f"{protocol['agent_sees']}. Run with solitaire-gym {protocol['package_version']}."
    )


def protocol_verdict(protocol: Mapping[str, Any]) -> str:
    """Whether a run kept to the protocol."""
    name = f"the {protocol['name']} protocol, version {protocol['version']}"
    if protocol["followed"]:
        return f"Follows {name}."
    return f"Departs from {name}: {'; '.join(map(printable, protocol['departures']))}."
