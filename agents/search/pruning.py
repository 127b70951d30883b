"""The moves that are worth trying in a search."""

from solitaire_gym.agents.planner.maria import safety
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.families import by_family
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import (
    HOME,
    WASTE,
    Array,
    Table,
    first_empty_pile,
    height,
)
from solitaire_gym.envs.jit.compiled import compiled, inlined


@inlined
def _never(table: Table, move: int) -> bool:
    return False


_is_forced = by_family(spider=_never, maria=safety.is_forced)
"""Whether a legal move can never spoil a win, so that no other need be tried."""


@compiled
def worthwhile_moves(table: Table, piles_differ: bool, moves: Array) -> int:
    """Write the legal moves that a win might need, a deal last, and return their number.

    Every move kept is one action of the env. Unless `piles_differ`, empty piles are all alike.
    """
    found, kept, first_empty = rules.legal_moves(table, moves), 0, first_empty_pile(table)
    for index in range(found):
        move = moves[index]
        source, target, count = unpack(move)
        if _is_forced(table, move):
            moves[0] = move
            return 1
        if move != DEAL and target != HOME and height(table, target) == 0:
            if piles_differ:
                # A split reaches a later empty column by way of the first.
                needless = action_of(table, move) == NO_ACTION
            else:
                whole_pile = source != WASTE and count == height(table, source)
                needless = whole_pile or target != first_empty
            if needless:
                continue
        moves[kept] = move
        kept += 1
    return kept
