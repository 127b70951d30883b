"""The numbers by which a family steers the search."""

from typing import NamedTuple

from solitaire_gym.envs.engine.table import Record
from solitaire_gym.envs.jit.compiled import inlined

_UNFINISHED_COST = 0.2
"""For a leaf that neither turns nor deals a card, since another search must follow it."""


class Guidance(NamedTuple):
    """All are in log-odds. The first eight order the frontier, where values alone are too level."""

    link_bonus: float
    """For each of a node's `links`."""
    home_bonus: float
    """For each card that is home."""
    empty_cost: float
    """For each empty pile, since it multiplies the moves to try."""
    waste_cost: float
    """For each card in the waste."""
    step_cost: float
    """For each move on the way."""
    crowd_cost: float
    """Times the log of the nodes that are in the same situation."""
    knot_cost: float
    """Times the log of the nodes that have the same knots."""
    habit_cost: float
    """Times the log of how often moves have made the rarer of the last move's two piles."""
    deal_cost: float
    """How much better than any other leaf a deal must look."""
    content: float = 1.5
    """With a leaf above this, the patience shrinks as the chance of a loss does."""


@inlined
def steer(context: Record, guidance: Guidance) -> None:
    context.link_bonus, context.home_bonus = guidance.link_bonus, guidance.home_bonus
    context.empty_cost, context.crowd_cost = guidance.empty_cost, guidance.crowd_cost
    context.waste_cost, context.step_cost = guidance.waste_cost, guidance.step_cost
    context.knot_cost, context.habit_cost = guidance.knot_cost, guidance.habit_cost
    context.content = guidance.content
    context.deal_cost, context.unfinished_cost = guidance.deal_cost, _UNFINISHED_COST
