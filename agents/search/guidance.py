"""The numbers by which a family steers the search."""

from typing import NamedTuple

from solitaire_gym.envs.engine.table import Record
from solitaire_gym.envs.jit.compiled import inlined

_UNFINISHED_COST = 0.2
"""For a leaf that neither turns nor deals a card, since another search must follow it."""


class Guidance(NamedTuple):
    """All are in log-odds. The first four order the frontier, where values alone are too level."""

    link_bonus: float
    """For each of a node's `links`."""
    home_bonus: float
    """For each card that is home."""
    empty_cost: float
    """For each empty pile, since it multiplies the moves to try."""
    crowd_cost: float
    """Times the log of the nodes that are in the same situation."""
    deal_cost: float
    """How much better than any other leaf a deal must look."""


@inlined
def steer(context: Record, guidance: Guidance) -> None:
    context.link_bonus, context.home_bonus = guidance.link_bonus, guidance.home_bonus
    context.empty_cost, context.crowd_cost = guidance.empty_cost, guidance.crowd_cost
    context.deal_cost, context.unfinished_cost = guidance.deal_cost, _UNFINISHED_COST
