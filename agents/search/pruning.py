"""The moves that are worth trying in a search."""

from solitaire_gym.agents.heuristics.maria import is_safe_home
from solitaire_gym.envs.actions import NO_ACTION, action_of
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.jit.compiled import compiled
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    WASTE,
    Array,
    Table,
    first_empty_pile,
    height,
    top_card,
)


@compiled
def worthwhile_moves(table: Table, piles_differ: bool, moves: Array) -> int:
    """The legal moves less those that can never be needed for a win; a deal comes last.

    Every move kept is one action of the env. Unless `piles_differ`, empty piles are all alike.
    """
    found, kept, first_empty = rules.legal_moves(table, moves), 0, first_empty_pile(table)
    for index in range(found):
        move = moves[index]
        source, target, count = unpack(move)
        if target == HOME and is_safe_home(table, top_card(table, source)):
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
