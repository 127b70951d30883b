"""The standard protocol, under which results from different papers can be compared.

Nothing here may change. Other terms are a new version, beside this one. A test set of
endgames has a protocol of its own name, which differs only in its deals.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from solitaire_gym.common import versions
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.formats.deal_identity import endgame_test_of
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.envs.formats.named_sets import endgames, named_deals
from solitaire_gym.envs.runtime.options import STEP_LIMIT

NAME, VERSION = "standard", 1
FEWEST_DEALS = 1000


def protocol_of(
    variant: Variant,
    deals: Sequence[Deal],
    all_seeing: Sequence[str],
    leaks: Mapping[str, Iterable[str]],
) -> dict[str, Any]:
    """The `protocol` of a summary.

    `all_seeing` names the agents that were shown every card, and `leaks` has each trained agent's
    `Weights.leaks`.
    """
    test, departures = named_deals(variant, "test"), []
    numbers = [deal if isinstance(deal, int) else -1 for deal in deals[: len(test) + 1]]
    fewest, wanted = FEWEST_DEALS, f"the first {FEWEST_DEALS:,} or more of the test set"
    if endgame := endgame_test_of(variant, deals):
        fewest = len(endgames(variant, endgame))
        wanted = f"all {fewest} of {endgame}"
    if not endgame and sorted(numbers) != sorted(test[: len(numbers)]):
        departures.append("the deals are not the first of the test set, each once")
    elif len(deals) < fewest:
        departures.append(f"there are fewer than {fewest:,} deals")
    departures += [f"{name} sees the hidden cards" for name in all_seeing]
    departures += [f"{name} was {use} on test deals" for name in leaks for use in leaks[name]]
    return {
        "name": endgame or NAME,
        "version": VERSION,
        "package_version": versions.VERSION,
        "deals": wanted,
        "step_limit": STEP_LIMIT,
        "mask_repeats": True,
        "agent_sees": "observations and masks, with no hidden card",
        "followed": not departures,
        "departures": departures,
    }
