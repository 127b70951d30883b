"""The solver: it searches until it wins, proves the game lost, or reaches a limit."""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from solitaire_gym.agents.search.shortening import shorten
from solitaire_gym.agents.search.transpositions import new_seen_set, rehash
from solitaire_gym.agents.solver.limits import Budget, Limits, OutOfBudget, Verdict
from solitaire_gym.agents.solver.maria import settling as maria
from solitaire_gym.agents.solver.spider import settling as spider
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.positions import require_all_cards
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant, find_variant
from solitaire_gym.envs.game import Game, tables_of, unpacked_moves

_SETTLE = for_each_family(spider=spider.settle, maria=maria.settle)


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
    rehash(new_seen_set(0), new_seen_set(0))


def _search(root: Array, variant: Variant, budget: Budget) -> tuple[Verdict, list[int]]:
    with suppress(OutOfBudget):
        return _SETTLE[variant.family](root, variant, budget)
    return "unknown", []
