"""Observations as cards, and actions as the cards that they move, for networks that read sets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_gym.common.errors import InputError, whole_number
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.families import DEAL_SIZES, HAS_WASTE
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.rules import action_count, action_of
from solitaire_gym.envs.engine.table import STOCK, WASTE, Array
from solitaire_gym.envs.engine.variants import find_variants
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.observations.board import HEIGHTS
from solitaire_gym.envs.observations.reading import boards_of, visible_tables


class MovedCards(NamedTuple):
    """Three `int8` arrays, each shaped like the mask. All are 0 where the rules bar the action.

    Attributes:
        sources: The pile whose top cards move: 0 to 9, 10 for the waste, or 11 for the stock.
        targets: Where they land: 0 to 9, 10 for the waste, 11 for every column at once, as in
            Spider's deal, or 12 for a foundation.
        counts: How many cards move.
    """

    sources: Array
    targets: Array
    counts: Array


def cards_by_pile(observations: Any, depth: int = 32) -> Array:
    """Lay out the visible cards by pile and depth.

    Args:
        observations: One `"board"` or `"flat"` observation, or a batch of them.
        depth: The places for each pile. A taller pile loses its deepest cards; 104 loses none.

    Returns:
        `int8` codes of shape `(11, depth)`, or `(games, 11, depth)` for a batch. Row 10 is the
        waste, and place 0 the top card. A card is `16 * suit + rank`, a hidden card is 64, and 0
        pads the rest.

    Raises:
        InputError: The array is not such an observation, or `depth` is not from 1 to 104.
    """
    boards, depth = boards_of(observations), whole_number("depth", depth, 1, DECK_SIZE)
    heights = boards[:, HEIGHTS : HEIGHTS + WASTE + 1]
    if (heights < 0).any() or (heights.sum(axis=1) > DECK_SIZE).any():
        raise InputError("this array is not an observation: the heights of its piles are wrong")
    cards = np.zeros((len(boards), WASTE + 1, depth), np.int8)
    _write_cards(boards, cards)
    return cards[0] if np.ndim(observations) == 1 else cards


def moved_cards(variant: str | Sequence[str], observations: Any) -> MovedCards:
    """Tell which cards each action moves: `cards_by_pile(...)[source, :count]`.

    Args:
        variant: A variant's name or env id, or for a mixed batch one for each observation.
        observations: One `"board"` or `"flat"` observation, or a batch of them.

    Returns:
        The source, the target and the number of cards for each action.

    Raises:
        InputError: The array is not an observation of that variant.
    """
    # Variants that can share a batch have the same moves.
    first, *_ = find_variants(variant)
    tables = visible_tables(first, observations)
    moved = np.zeros((3, len(tables), action_count(first)), np.int8)
    _write_moves(tables, *moved)
    return MovedCards(*(moved[:, 0] if np.ndim(observations) == 1 else moved))


@compiled
def _write_cards(boards: Array, cards: Array) -> None:
    for game in range(len(boards)):
        end = 0
        for pile in range(WASTE + 1):
            end += boards[game, HEIGHTS + pile]
            for depth in range(min(boards[game, HEIGHTS + pile], cards.shape[2])):
                cards[game, pile, depth] = boards[game, end - 1 - depth]


@compiled
def _write_moves(tables: Array, sources: Array, targets: Array, counts: Array) -> None:
    moves = scratch(MAX_MOVES, np.int16)
    for game in range(len(tables)):
        table = tables[game]
        for move in moves[: rules.legal_moves(table, moves)]:
            source, target, count = unpack(move)
            if move == DEAL:
                target, count = (
                    WASTE if HAS_WASTE[table.family] else STOCK,
                    DEAL_SIZES[table.family],
                )
            action = action_of(table, move)
            if action != NO_ACTION:
                sources[game, action], targets[game, action] = source, target
                counts[game, action] = count
