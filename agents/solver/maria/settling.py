"""Settling a deal: ever wider guided beams look for a win, in turn with a proof of loss."""

from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.solver.limits import Budget, Verdict
from solitaire_gym.agents.solver.maria.guided import BYTES_FOR_A_ROOT, guided_pass, network_for
from solitaire_gym.agents.solver.maria.proof import Proof
from solitaire_gym.agents.solver.maria.ranking import Taste
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.runtime.options import STEP_LIMIT

_FIRST_WIDTH, _GROWTH = 8, 4
_WIDEST = 1_000_000
"""The frontier has 24 bits for the number of a node."""
_PROOF_SHARE = 0.3
"""Of the nodes of each pass, and of the memory."""
_FIRST_PROOF_NODES = 50_000
_SAFETY = 0.75
"""A wider pass costs more for each root, and the proof takes its share."""
_SCOUTS = (Taste(waste=-0.5), Taste(0.1, 0.2, -0.2), Taste(home=0.2))
"""With the shipped networks these win all the `winnable` deals. Check that if either changes."""
_SCOUT_WIDTHS = {32: 32, 128: 128, 2048: 1024}
"""By the width of the pass that they follow."""


def settle(root: Array, variant: Variant, budget: Budget) -> tuple[Verdict, list[int]]:
    """Raises `OutOfBudget` if the time or the nodes run out."""
    proof_bytes = int(_PROOF_SHARE * budget.bytes)
    widest = min((budget.bytes - proof_bytes) // BYTES_FOR_A_ROOT, _WIDEST)
    proof, width, nodes = Proof(root, 1, proof_bytes), _FIRST_WIDTH, 0
    while width > 0:
        proof.go_on(
            int(_PROOF_SHARE * (nodes or min(_FIRST_PROOF_NODES, budget.nodes_left))), budget
        )
        if proof.is_complete:
            # A clash of fingerprints could hide a position, so a second search with other
            # fingerprints must agree.
            proof = Proof(root, 2, proof_bytes)
            proof.go_on(budget.nodes_left, budget)
            if proof.is_complete:
                return "unwinnable", []
        nodes_before, seconds_before = budget.nodes, budget.seconds_left
        if line := _win(root, variant, width, budget):
            return "winnable", line
        nodes, times = max(budget.nodes - nodes_before, 1), budget.times_left(seconds_before)
        for taste in _SCOUTS if width in _SCOUT_WIDTHS else ():
            if line := _win(root, variant, _SCOUT_WIDTHS[width], budget, taste):
                return "winnable", line
        growth = min(budget.nodes_left / nodes, times) * _SAFETY
        # The last pass takes all that is left.
        wider = int(width * (_GROWTH if growth > 2.5 * _GROWTH else growth))
        if width >= widest:  # A somewhat narrower pass still takes another path.
            widest = width * 9 // 10
        width = min(wider, widest)
    return "unknown", []


def _win(
    root: Array, variant: Variant, width: int, budget: Budget, taste: Taste | None = None
) -> list[int]:
    """The line of one pass, or nothing if it finds none that fits the step limit."""
    line = guided_pass(root, network_for(variant), width, budget, taste)
    return line if line and len(line := shorten(root, line)) <= STEP_LIMIT else []
