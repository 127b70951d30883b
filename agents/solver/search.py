"""The solver: it searches until it wins, proves the game lost, or reaches a limit."""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from solitaire_gym.agents.heuristics.family import heuristics_of, scorers
from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.solver.beam import Beam, OutOfMemory
from solitaire_gym.agents.solver.limits import Budget, Limits, OutOfBudget, Verdict, proof_nodes
from solitaire_gym.agents.solver.maria.settling import settle
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import require_all_cards
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import SPIDER, Variant, find_variant
from solitaire_gym.envs.game import Game, tables_of, unpacked_moves
from solitaire_gym.envs.runtime.options import STEP_LIMIT

GROWTH = 3
"""Each pass is this many times as wide as the one before."""


@dataclass(frozen=True)
class Solution:
    """What the solver found.

    Attributes:
        verdict: "winnable", "unwinnable", or "unknown" if the limits ended the search.
        moves: The winning line, or nothing.
        nodes: The positions generated.
        seconds: The time taken.
    """

    verdict: Verdict
    moves: tuple[Move, ...]
    nodes: int
    seconds: float


def solve(
    game: Game, *, seconds: float | None = None, max_nodes: int | None = None, megabytes: int = 512
) -> Solution:
    """Search for a win from any position, seeing every card.

    Args:
        game: The position to start from. It is left unchanged.
        seconds: The time limit. With neither this nor `max_nodes`, it is ten seconds.
        max_nodes: The most positions to generate. With this limit alone the result is reproducible.
        megabytes: The most memory that the search may use.

    Returns:
        The verdict, the winning line if there is one, and what the search spent.

    Raises:
        InputError: If `game` is not a `Game`, or a limit is out of range.
    """
    if not isinstance(game, Game):
        raise InputError(f"solve needs a Game, not {quote(game)}")
    require_all_cards(tables_of(game), "the solver")
    limits, variant = Limits(seconds, max_nodes, megabytes), find_variant(game.variant)
    warm_up(variant.name)
    budget = Budget(limits)
    verdict, line = ("winnable", []) if game.won else _search(tables_of(game), variant, budget)
    moves = unpacked_moves(game, line)
    return Solution(verdict, moves, budget.nodes, time.perf_counter() - budget.started)


@cache
def warm_up(name: str) -> None:
    """Load or compile the search, so that no deal's time limit pays for it."""
    root, variant = tables_of(Game.deal(name, 0)), find_variant(name)
    _search(root, variant, Budget(Limits(max_nodes=1000)))
    shorten(root, [])
    if variant.family != SPIDER:
        with suppress(OutOfBudget):
            settle(root, variant, Budget(Limits(max_nodes=60_000)))


def _search(root: Array, variant: Variant, budget: Budget) -> tuple[Verdict, list[int]]:
    with suppress(OutOfBudget):
        if variant.family == SPIDER:
            return _widen(root, variant, budget)
        # The plain beam goes first, since it is what proves the deals of the `winnable` lists.
        with budget.part(proof_nodes(variant)):
            if (found := _widen(root, variant, budget))[0] != "unknown":
                return found
        return settle(root, variant, budget)
    return "unknown", []


def _widen(root: Array, variant: Variant, budget: Budget) -> tuple[Verdict, list[int]]:
    """Run ever wider plain beams. Raises `OutOfBudget`."""
    shape, score = heuristics_of(variant).BEAM, scorers(variant)
    width, too_wide, salt, exhausted = shape.first_width, 2**40, 0, False
    while width > 0:
        beam, before, salt = Beam(score, shape, width, salt, budget), budget.nodes, salt + 1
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
        wider = min(GROWTH * width, max(affordable, width + 1))
        # At the memory limit, a somewhat narrower pass still takes another path.
        width = wider if wider < too_wide else width * 9 // 10
    return "unknown", []
