"""How Spider is searched: the compound moves that are worth trying, and what follows from them."""

import numpy as np

from solitaire_gym.agents.planner.spider.features import shows_a_whole_suit
from solitaire_gym.agents.search.carries import add_carries, steps_to_carry
from solitaire_gym.agents.search.compound import compound, single
from solitaire_gym.agents.search.guidance import Guidance
from solitaire_gym.agents.search.records import CARDS, EMPTY, top_of
from solitaire_gym.envs.engine.cards import ACE, DECK_SIZE, KING, rank_of, suit_of
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.games.spider.rules import COLUMNS, FULL_RUN
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, lowest_bit, scratch

_GUIDANCE = Guidance(
    link_bonus=0.17,
    home_bonus=0.0,
    empty_cost=0.06,
    waste_cost=0.0,
    step_cost=0.003,
    crowd_cost=0.05,
    knot_cost=0.22,
    habit_cost=0.05,
    deal_cost=0.5,
)
EFFORT_FOR_A_SUIT = 4
"""Completing a suit is worth much, and can take a hundred moves."""


@inlined
def guidance(context: Record) -> Guidance:
    """The network sees few deals from positions that could still turn a card, and overrates them.

    Without a cost for a deal, self-play can sink into dealing at once.
    """
    return _GUIDANCE


@inlined
def effort(context: Record, piles: Array, root: Record) -> int:
    return EFFORT_FOR_A_SUIT if shows_a_whole_suit(piles, root) else 1


@inlined
def cards_that_leave(context: Record, pile: Record) -> int:
    return FULL_RUN if pile.units > 0 and pile.unit_ends[0] == FULL_RUN else 0


@inlined
def send_home(context: Record, node: Record, card: int) -> None:
    node.runs[suit_of(card)] += 1
    node.home += FULL_RUN


@inlined
def gaps_before_dealing(context: Record, node: Record, empty: int) -> int:
    return empty if DECK_SIZE - node.home - context.stock >= COLUMNS else 0


@compiled
def list_moves(context: Record, piles: Array, node: Record, moves: Array) -> int:
    """Write the carries, the splits and swaps that join a suit, and return their number."""
    topped_by = scratch(CARDS, np.int16)
    tops = tails = kings = 0
    for column in range(COLUMNS):
        pile = piles[node.piles[column]]
        topped_by[pile.top_class] |= 1 << column
        if pile.units:
            tops |= 1 << top_of(pile)
            tails |= pile.run_tails
            kings |= int(pile.unit_wants[0] > KING) << column
    found = 0
    for source in range(COLUMNS):
        pile = piles[node.piles[source]]
        # A parked run that ends in an Ace could complete a suit, and leave in mid-move.
        unfit = kings if pile.top_class == ACE else 0
        found = add_carries(pile, source, topped_by, unfit, moves, found)
        if (pile.linked & pile.in_reach) << 1 & tops:
            found = _add_splits(piles, node, source, topped_by, unfit, moves, found)
        if pile.run_heads << 1 & tails:
            found = _add_swaps(piles, node, source, topped_by, kings, moves, found)
    if topped_by[EMPTY] and context.stock:
        found = _add_gap_fillers(piles, node, lowest_bit(topped_by[EMPTY]), moves, found)
    return found


@inlined
def _add_splits(
    piles: Array, node: Record, source: int, topped_by: Array, unfit: int, moves: Array, found: int
) -> int:
    """Break a run, if its lower part then joins a run that reaches higher."""
    pile, empty, unit = piles[node.piles[source]], count_bits(topped_by[EMPTY]), 0
    for count in range(1, pile.unit_ends[pile.units - 1]):
        if count == pile.unit_ends[unit]:
            unit += 1
            continue
        card = pile.cards[pile.height - count]
        targets = np.int64(topped_by[rank_of(card) + 1])
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            other, barred = piles[node.piles[target]], unfit | 1 << source | 1 << target
            if top_of(other) == card + 1 and other.unit_wants[0] > pile.unit_wants[unit]:
                steps = steps_to_carry(pile, count, topped_by, barred, empty)
                moves[found] = compound(source, target, count, 0, barred, steps)
                found += steps > 0
    return found


@inlined
def _add_swaps(
    piles: Array, node: Record, source: int, topped_by: Array, kings: int, moves: Array, found: int
) -> int:
    """Exchange the ends of two sequences, if the source's end then lies on its own suit."""
    pile = piles[node.piles[source]]
    for target in range(COLUMNS):
        other = piles[node.piles[target]]
        joins = pile.run_heads & other.run_tails >> 1
        while joins:
            rank = rank_of(lowest_bit(joins))
            joins &= joins - 1
            count, back = rank - pile.top_class + 1, rank - other.top_class + 1
            barred = 1 << source | 1 << target
            barred |= kings if min(pile.top_class, other.top_class) == ACE else 0
            # The source's end waits on a card that it fits, or else takes up an empty column.
            empty = count_bits(topped_by[EMPTY]) - int(topped_by[rank + 1] & ~barred == 0)
            if empty >= 0:
                there = steps_to_carry(pile, count, topped_by, barred, empty)
                here = steps_to_carry(other, back, topped_by, barred, empty)
                moves[found] = compound(source, target, count, back, barred, 2 * there + here)
                found += there * here > 0
    return found


@inlined
def _add_gap_fillers(piles: Array, node: Record, gap: int, moves: Array, found: int) -> int:
    """A deal needs every column filled. If each is one run, only a split can do that."""
    for column in range(COLUMNS):
        pile = piles[node.piles[column]]
        if pile.units and pile.unit_ends[0] < pile.height:
            return found
    for column in range(COLUMNS):
        moves[found] = single(column, gap, 1)
        found += piles[node.piles[column]].height > 1
    return found
