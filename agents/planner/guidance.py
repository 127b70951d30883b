"""The numbers by which a family steers the search."""

from typing import NamedTuple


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
