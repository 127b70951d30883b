"""Moves to a foundation that can never spoil a win."""

from solitaire_gym.envs.engine.cards import rank_of, suit_of
from solitaire_gym.envs.engine.moves import unpack
from solitaire_gym.envs.engine.table import HOME, Table, top_card
from solitaire_gym.envs.games.maria.rules import fits_on
from solitaire_gym.envs.jit.compiled import inlined


@inlined
def is_forced(table: Table, move: int) -> bool:
    source, target, _ = unpack(move)
    return target == HOME and is_safe_home(table, top_card(table, source))


@inlined
def is_safe_home(table: Table, card: int) -> bool:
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
