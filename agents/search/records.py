"""The records that a search works on.

A search meets the same piles again and again. Each is described once, and a position is just the
numbers of its piles.
"""

from typing import Any

import numpy as np

from solitaire_gym.agents.planner.network import CACHE_LINE
from solitaire_gym.agents.search.guidance import Guidance
from solitaire_gym.envs.engine.hashing import mix
from solitaire_gym.envs.engine.table import TABLE, WASTE, Record
from solitaire_gym.envs.jit.compiled import inlined

CARDS, RANKS = 64, 16
"""The lanes of a vector that has one for each card, or for each rank."""
RUNNERS_UP = 3
"""A pile has three vectors of places, which each family uses in its own way, and then this one."""
PLACE_BYTES = (RUNNERS_UP + 1) * CARDS
SLOT_BLOCKS = 5
SLOTS = SLOT_BLOCKS * CARDS
"""The features across piles each have a slot, so that two positions are quickly compared."""
MAX_PILE_FEATURES = 896
"""Above the features of one pile, or of all piles together: at most eight for each card."""
PILE_ROOM = 128


def _whole_cache_lines(fields: list[tuple[Any, ...]]) -> np.dtype[np.void]:
    size = np.dtype(fields, align=True).itemsize
    return np.dtype([*fields, ("padding", np.uint8, CACHE_LINE - size % CACHE_LINE)], align=True)


PILE = _whole_cache_lines(
    [
        ("places", np.uint8, (RUNNERS_UP + 1, CARDS)),
        ("cards", np.int8, PILE_ROOM),
        ("key", np.uint64),
        ("fingerprint", np.uint64),
        ("knots", np.uint64),  # The sum of a `knot` for each card on one that it does not fit.
        ("made", np.int32),  # By how many moves of the search.
        ("first_row", np.int32),  # Where the features that need no other pile lie in `rows`.
        ("end_row", np.int32),
        # Bit sets of cards.
        ("accepts", np.int64),  # They fit on the top card.
        ("needs_places", np.int64),  # They need another pile, if this one is to be dug out.
        ("visible", np.int64),
        ("in_reach", np.int64),  # They are in the top sequence.
        ("in_two", np.int64),  # They are in the top two sequences.
        ("in_three", np.int64),
        ("linked", np.int64),  # They lie on the next card of their suit.
        ("run_heads", np.int64),  # In the top sequence, they lie on another suit.
        ("run_tails", np.int64),  # In the top sequence, another suit lies on them.
        # The units of the top sequence, from the top.
        ("unit_ends", np.int8, 13),  # How many cards go with it.
        ("unit_wants", np.int8, 13),  # The class of the cards that it fits on.
        ("units", np.int8),
        ("top_class", np.int8),  # EMPTY, BLANK or what `unit_wants` is matched with.
        ("height", np.int8),
        ("is_waste", np.bool_),
        ("hidden", np.int8),
        ("sequences", np.int8),
        ("runs", np.int8),
        ("placeless", np.int8),  # Cards that only an empty pile would take.
        ("links", np.int8),  # Its share of how orderly a position is.
    ]
)
EMPTY, BLANK = 0, 63

NODE = np.dtype(
    [
        ("piles", np.int32, WASTE + 1),
        ("parent", np.int32),
        ("move", np.int64),
        ("foundations", np.int8, (4, 2)),  # This and in_suit let the rules read it as a table.
        ("in_suit", np.bool_),
        ("runs", np.int8, 4),
        ("playing_on", np.float32),  # The two values, in log-odds, which the search is given.
        ("dealing", np.float32),
        ("value", np.float32),  # Of the node as a leaf.
        ("score", np.float32),  # That value less the line's cost, or NO_SCORE if it is no leaf.
        ("steps", np.int16),
        ("links", np.int16),
        ("situation", np.int32),  # Equal for positions that differ only in idle moves.
        ("home", np.int8),
        ("committed", np.bool_),  # Whether a move on the way here cannot be taken back.
        ("turned", np.bool_),  # Whether the last move turned up a hidden card.
        ("deals", np.bool_),  # Whether the leaf ends in a deal.
    ],
    align=True,
)

CONTEXT = _whole_cache_lines(
    [
        ("last_slots", np.uint16, SLOTS),  # Those of the node that was valued last.
        ("places", np.uint8, (RUNNERS_UP + 1, CARDS)),  # Those of the cards outside the piles.
        ("unseen", np.uint8, CARDS),  # The copies of each card in the stock or face down.
        ("more_unseen", np.uint8, CARDS),  # One less than that, or ABSENT.
        ("unseen_ranks", np.uint8, 2 * RANKS),
        ("table", TABLE),
        ("unseen_once", np.int64),  # Bit sets of cards.
        ("unseen_twice", np.int64),
        ("unseen_total", np.int64),
        ("family", np.int64),
        ("stock", np.int64),
        ("stage", np.int64),
        ("nodes", np.int64),
        ("piles", np.int64),
        ("rows", np.int64),
        ("waiting", np.int64),
        ("summed", np.int64),  # The piles that have their sums.
        ("judged", np.int64),  # The nodes that have their scores.
        ("opened", np.int64),  # The nodes that have been expanded, or have had a turn to wait.
        ("best", np.int64),
        ("most_links", np.int64),
        ("patience", np.int64),
        ("wait", np.int64),  # The patience, or less if the search is content.
        ("deadline", np.int64),  # The node at which the patience runs out.
        ("limit", np.int64),
        ("batch", np.int64),
        ("move_cost", np.float64),
        ("unfinished_cost", np.float64),
        *((name, np.float64) for name in Guidance._fields),
        ("is_overdue", np.bool_),
        ("is_closed", np.bool_),  # No more nodes are made: it has won, or has no room.
        ("has_many_roots", np.bool_),
        ("tries_all", np.bool_),  # Whether the engine's single moves are tried too.
    ]
)
"""What holds all through one search, and how far it has come."""


@inlined
def knot(card: int, beneath: int) -> np.uint64:
    """No move ties a knot, so positions with the same ones have made the same real progress."""
    return mix(np.uint64(card << 8 | beneath))


@inlined
def top_of(pile: Record) -> int:
    """The top card of a pile that is not empty."""
    return int(pile.cards[pile.height - 1])
