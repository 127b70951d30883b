"""What both searches need: a set of seen positions, and the moves that are worth trying."""

import numpy as np

from solitaire_gym.envs.actions import NO_ACTION, action_of
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import rank_of, suit_of
from solitaire_gym.envs.engine.jit.compiled import compiled, inlined
from solitaire_gym.envs.engine.maria import fits_on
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


def new_seen_set(capacity: int) -> Array:
    """An open-addressing table of fingerprints, at most half full with `capacity` of them."""
    return np.zeros(2 << capacity.bit_length(), np.uint64)


@inlined
def add_if_new(seen: Array, key: np.uint64) -> bool:
    last = len(seen) - 1
    slot = int(np.int64(key >> np.uint64(1))) & last
    while seen[slot] != 0:
        if seen[slot] == key:
            return False
        slot = slot + 1 & last
    seen[slot] = key
    return True


@compiled
def worthwhile_moves(table: Table, piles_differ: bool, moves: Array) -> int:
    """The legal moves less those that can never be needed for a win; a deal comes last.

    Every move kept is one action of the env. Unless `piles_differ`, empty piles are all alike.
    """
    found, kept, first_empty = rules.legal_moves(table, moves), 0, first_empty_pile(table)
    for index in range(found):
        move = moves[index]
        source, target, count = unpack(move)
        if target == HOME and _is_safe_home(table, top_card(table, source)):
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


@inlined
def _is_safe_home(table: Table, card: int) -> bool:
    """Whether sending this card home at once can never spoil a win.

    Its twin must find a foundation too, and no card that could lie on it may still need a place:
    each is home, or is an Ace and can always go.
    """
    below = rank_of(card) - 1
    for suit in range(4):
        could_lie_on_it = below > 1 and fits_on(table, 16 * suit + below, card)
        if (could_lie_on_it or suit == suit_of(card)) and table.foundations[suit, 1] < below:
            return False
    return True
