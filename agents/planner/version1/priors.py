"""How promising a move looks before the network has seen where it leads.

Valuing a position costs far more than listing a move, and most moves are pointless. All the
figures are in log-odds of the network's value, and were tuned on validation deals.
"""

from solitaire_gym.agents.heuristics.family import splits_run
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import NO_CARD
from solitaire_gym.envs.engine.moves import unpack
from solitaire_gym.envs.engine.table import HOME, Table, card_at, top_card
from solitaire_gym.envs.jit.compiled import inlined

JOINS_SUIT, FILLS_EMPTY, LEAVES_PARENT = 0.1, -0.05, -0.05
SPLITS_RUN, SPLITS_TO_EMPTY = -0.23, -0.33
PARKS = 0.15
"""Setting a run aside in an empty pile is the first step in moving the sequence under it."""
CARRIES_ON, MOVES_AGAIN = 0.1, -0.1
UNRELATED = -0.25
"""For leaving a manoeuvre that has not yet paid. It keeps idle moves from being combined."""
NO_MOVE = -1


@inlined
def piles_of(move: int) -> int:
    """The bit set of the two piles that a move touches."""
    source, target, _ = unpack(move)
    return 1 << source | 1 << target


@inlined
def prior(table: Table, move: int, last_move: int, manoeuvre: int) -> float:
    """A move's bonus. `manoeuvre` is the bit set of the piles touched since the value rose."""
    last_source, last_target, _ = unpack(last_move)
    source, target, _ = unpack(move)
    follows = int(source == last_source) + int(target in (last_source, last_target))
    unrelated = manoeuvre != 0 and manoeuvre & piles_of(move) == 0
    return (
        _by_itself(table, move)
        + CARRIES_ON * follows
        + MOVES_AGAIN * (source == last_target)
        + UNRELATED * unrelated
    )


@inlined
def _by_itself(table: Table, move: int) -> float:
    source, target, count = unpack(move)
    if target == HOME:
        return JOINS_SUIT
    head, beneath = card_at(table, source, count - 1), card_at(table, source, count)
    top = top_card(table, target)
    splits = splits_run(table, head, beneath)
    seated = rules.fits_on(table, head, beneath)
    if top == NO_CARD:
        return FILLS_EMPTY + (SPLITS_TO_EMPTY if splits else PARKS * seated)
    return JOINS_SUIT * (top == head + 1) + (SPLITS_RUN if splits else LEAVES_PARENT * seated)
