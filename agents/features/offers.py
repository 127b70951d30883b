"""The moves that a policy chooses among."""

import numpy as np

from solitaire_gym.agents.search.pruning import worthwhile_moves
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.families import MOVES_RUNS
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.rules import action_count, action_of
from solitaire_gym.envs.engine.table import STOCK, Array, Table, card_at, height, top_card
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined


def checked_masks(variant: Variant, masks: Array, count: int) -> Array:
    """One mask or a batch of them, as rows of bools."""
    if np.size(masks) != count * action_count(variant):
        raise InputError(f"each mask must have {action_count(variant)} entries")
    return np.ascontiguousarray(masks, bool).reshape(count, action_count(variant))


@compiled
def offered_moves(table: Table, mask: Array, all_splits: bool, moves: Array) -> int:
    """Write the moves that both the rules and the mask allow, and return their number.

    Needless moves, such as a whole pile to an empty one, are left out while there is any other.
    So are the splits of a run that gain nothing, unless `all_splits`.
    """
    found = worthwhile_moves(table, False, moves)
    if MOVES_RUNS[table.family] and not all_splits:
        found = _without_idle_splits(table, moves, found)
    found = _allowed(table, mask, moves, found)
    return found or _allowed(table, mask, moves, rules.legal_moves(table, moves))


@inlined
def _allowed(table: Table, mask: Array, moves: Array, found: int) -> int:
    kept = 0
    for index in range(found):
        action = action_of(table, moves[index])
        if action != NO_ACTION and mask[action]:
            moves[kept] = moves[index]
            kept += 1
    return kept


@inlined
def _without_idle_splits(table: Table, moves: Array, found: int) -> int:
    """A split must make a longer run, or fill a gap before a deal when nothing else could."""
    only_splits_fill = height(table, STOCK) > 0
    for column in range(table.piles):
        only_splits_fill &= rules.movable_cards(table, column) == height(table, column)
    kept = 0
    for index in range(found):
        move = moves[kept] = moves[index]
        source, target, count = unpack(move)
        run = rules.movable_cards(table, source)
        if move == DEAL or count == run:
            kept += 1
        elif height(table, target) == 0:
            kept += only_splits_fill and count == 1
        elif top_card(table, target) == card_at(table, source, count - 1) + 1:
            kept += rules.movable_cards(table, target) + count > run
    return kept
