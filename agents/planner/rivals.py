"""The leaves of a search that come close to its best."""

import numpy as np

from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.jit.compiled import compiled, inlined

# All are in log-odds.
_MARGIN = 0.4
"""A leaf this far below the best is no rival."""
_LIKENESS_COST = 0.06
"""Times the log of the rivals in the same situation, which tend to share the network's error."""
_LOST, _WON = -3.2, 4.6
"""Beyond these, the choice hardly matters."""


def is_in_doubt(log_odds: float) -> bool:
    return bool(_LOST < log_odds < _WON)


def find_rivals(tree: Tree, best: int, leaves: Array) -> int:
    """Write `best`, and others that turn a card or deal as it does. Returns their number."""
    nodes, model = tree.nodes[: tree.context["nodes"][0]], tree.nodes[best]
    if not (model["deals"] or model["turned"]) or not is_in_doubt(model["score"]):
        return 0
    lowest, kind = float(model["score"]) - _MARGIN, "deals" if model["deals"] else "turned"
    near = np.flatnonzero(nodes["score"] >= lowest)
    return _choose(nodes, near[nodes[kind][near] != 0], lowest, leaves)


@compiled
def _choose(nodes: Array, candidates: Array, lowest: float, leaves: Array) -> int:
    for found in range(len(leaves)):
        leaves[found], highest = NO_NODE, lowest
        for number in candidates:
            if nodes[number].score > highest:
                standing = nodes[number].score - _likeness(nodes, number, leaves[:found])
                if standing > highest:
                    leaves[found], highest = number, standing
        if leaves[found] == NO_NODE:
            return found
    return len(leaves)


@inlined
def _likeness(nodes: Array, number: int, chosen: Array) -> float:
    alike = 0
    for leaf in chosen:
        if leaf == number:
            return np.inf
        alike += nodes[leaf].situation == nodes[number].situation
    return float(_LIKENESS_COST * np.log1p(alike))
