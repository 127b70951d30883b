"""Settling a deal: ever wider beams look for a win, until one has been through every position."""

from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.solver.limits import Budget, Verdict
from solitaire_gym.agents.solver.spider.beam import Beam, OutOfMemory
from solitaire_gym.agents.solver.spider.costs import Costs
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.runtime.options import STEP_LIMIT

_FIRST_WIDTH, _GROWTH = 40, 3


def settle(root: Array, variant: Variant, budget: Budget) -> tuple[Verdict, list[int]]:
    """Raises `OutOfBudget` if the time or the nodes run out."""
    width, too_wide, salt, exhausted = _FIRST_WIDTH, 2**40, 0, False
    while width > 0:
        beam, before, salt = Beam(Costs(), width, salt, budget), budget.nodes, salt + 1
        try:
            line = beam.run(root)
        except OutOfMemory:
            width, too_wide = width // 2, width
            continue
        if line is not None and len(line := shorten(root, line)) <= STEP_LIMIT:
            return "winnable", line
        if line is None and beam.exhaustive:
            # A clash of fingerprints could hide a position, so a second pass with other
            # fingerprints must agree.
            if exhausted:
                return "unwinnable", []
            exhausted = True
            continue
        affordable = int(0.9 * width * budget.nodes_left / max(budget.nodes - before, 1))
        wider = min(_GROWTH * width, max(affordable, width + 1))
        # At the memory limit, a somewhat narrower pass still takes another path.
        width = wider if wider < too_wide else width * 9 // 10
    return "unknown", []
