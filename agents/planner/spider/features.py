"""What the network sees of a Spider position. Released weights depend on every table here.

A *run* descends in one suit and a *sequence* in any suits. The *head* of either is its highest card
and the *tail* its lowest. No feature names a suit or a column, since those are interchangeable.
"""

import numpy as np

from solitaire_gym.agents.planner.network import Tables
from solitaire_gym.agents.planner.places import gather_places, place
from solitaire_gym.agents.search.records import (
    BLANK,
    CARDS,
    EMPTY,
    PLACE_BYTES,
    RANKS,
    RUNNERS_UP,
    knot,
)
from solitaire_gym.envs.engine.cards import EVERY_SUIT, FACE_DOWN, KING, rank_of
from solitaire_gym.envs.engine.table import HOME, Array, Record, Table, height
from solitaire_gym.envs.games.spider.rules import COLUMNS, FULL_RUN
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import ABSENT, load, row_of, store

_DEALT_HIDDEN, _ALL_LINKS = 44, 96
_DEALS, _HIDDEN, _EMPTY = 6, 6, 4
_DEPTHS = 5
"""The top run, the rest of the top sequence, and under one, two or more sequences."""
_FLOOR, _COVER = 0, KING + 1
"""In place of the rank beneath a head: nothing, or a hidden card."""

_tables = Tables()
# Each run.
RUN_RANKS = _tables.add(KING, KING)  # head, tail
RUN_SEAT = _tables.add(KING, 8, _DEPTHS)  # head, what it lies on, depth
RUN_LENGTH = _tables.add(KING, _DEPTHS, _DEALS)
# Each sequence.
SEQUENCE_HEAD = _tables.add(KING, 4, 4)  # head, runs, sequences above
SEQUENCE_LENGTH = _tables.add(KING, 6, 4)  # length, runs, sequences above
SEQUENCE_SEAT = _tables.add(KING, _COVER + 1, 2)  # head, rank beneath, whether it is covered
SEQUENCE_TAIL = _tables.add(KING, 4, 2)  # tail, sequences above, whether cards are hidden
SEQUENCE_HOPE = _tables.add(6, 3, _DEALS)  # unseen cards that it fits on, sequences above, deals
# Each column.
COLUMN_ORDER = _tables.add(_HIDDEN, 7, 5, 3)  # hidden, sequences, breaks of suit, Kings
COLUMN_STAGE = _tables.add(_HIDDEN, 7, _DEALS, 3)  # hidden, sequences, deals, Kings
COLUMN_BASE = _tables.add(KING + 1, _HIDDEN, 4)  # lowest face-up card, hidden, sequences
DIGGING = _tables.add(4, 5, 4, 3, 3, 2)  # see _digging
# Each rank: the heads of that rank, and the tails that they would fit on.
RANK_DEPTHS = _tables.add(KING + 1, 5, 5)  # rank, nearest tail, nearest head
RANK_RIVALS = _tables.add(5, 5, 5, 5)  # the two nearest heads and the two nearest tails
RANK_HOPES = _tables.add(4, 5, 6, 6)  # head, tail, unseen cards of its rank and of the next
RANK_UNSEEN = _tables.add(KING + 1, 9, _DEALS)
# Each card that heads a run, with the nearest tail of its own suit that it would join.
JOIN = _tables.add(3 * _DEPTHS, 3 * _DEPTHS + 1, _EMPTY - 1)  # depth and length of each, empty
# Each suit.
SUIT_REACH = _tables.add(KING + 1, 4, _EMPTY - 1)  # ranks in reach, ranks not in view, empty
SUIT_LINKS = _tables.add(KING, 4, _DEALS)  # ranks that are linked, ranks not in view, deals
# The whole position.
EMPTY_COLUMNS = _tables.add(_EMPTY, _DEALS, 2, 6)  # empty, deals, a blank card, suits removed
HIDDEN_CARDS = _tables.add(_DEALT_HIDDEN + 1, _DEALS)
NEXT_CARD = _tables.add(10, 8, _EMPTY - 1, 2)  # its chance to fit, to be fitted on, empty, blank
# Each suit again, for what stands in the way of completing it.
SUIT_DEPTHS = _tables.add(3, 4, 5, 7, _EMPTY - 1)  # see _describe_suits
SUIT_PIECES = _tables.add(3, 9, 5, _EMPTY - 1, 2)
SUIT_ENDS = _tables.add(3, KING, 7)
TABLES = _tables.named(globals())

# What the lanes of a pile's `places` hold.
_BY_RANK, _RUN_HEADS, _RUN_TAILS = range(RUNNERS_UP)
_HEADS, _TAILS = 0, 1
"""Blocks of _BY_RANK. Every tail is in the lane of the card that would fit on it."""
_RANK_LANES = np.array([rank if 0 < rank <= KING else ABSENT for rank in range(RANKS)], np.uint8)
_FROM_KING = np.array([12 - (~ranks & 0xFFF).bit_length() for ranks in range(4096)], np.uint8)
"""The unbroken links down from the King, by the bit set of the linked ranks from Ace to Queen."""
_ONE_SUIT = (1 << KING + 1) - 2


@inlined
def describe_stock(context: Record) -> None:
    context.stage = min(context.stock // COLUMNS, _DEALS - 1)


@compiled
def describe_pile(context: Record, pile: Record, rows: Array) -> int:
    """Fill in a pile that has its cards. Write its features' rows, and return their number."""
    if pile.is_waste:
        return 0
    cards, deals = pile.cards, context.stage
    hidden = pile.height
    while hidden and cards[hidden - 1] < FACE_DOWN:
        hidden -= 1
    found = runs = sequences = runs_in_sequence = kings = tails_above = 0
    run_end = sequence_end = pile.height
    for index in range(pile.height - 1, hidden - 1, -1):
        card, head = cards[index], rank_of(cards[index])
        pile.visible |= 1 << card
        pile.in_reach |= int(sequences == 0) << card
        pile.in_two |= int(sequences < 2) << card
        pile.in_three |= int(sequences < 3) << card
        if index > hidden and cards[index - 1] == card + 1:
            pile.linked |= 1 << card
            continue
        beneath = rank_of(cards[index - 1]) if index > hidden else _COVER if hidden else _FLOOR
        seated = index > hidden and beneath == head + 1
        depth, length = min(sequences + 1, _DEPTHS - 1) if runs else 0, run_end - index
        rows[found] = row_of(RUN_RANKS, (head - 1, head - length))
        rows[found + 1] = row_of(RUN_SEAT, (head - 1, _seat(head, beneath), depth))
        rows[found + 2] = row_of(RUN_LENGTH, (length - 1, depth, deals))
        found += 3
        _place_run(pile, card, length, depth)
        if sequences == 0:
            pile.unit_ends[runs], pile.unit_wants[runs] = pile.height - index, head + 1
            pile.units += 1
            if seated:
                pile.run_heads |= 1 << card
                pile.run_tails |= 1 << cards[index - 1]
        runs, runs_in_sequence, run_end = runs + 1, runs_in_sequence + 1, index
        if seated:
            continue
        if index:
            pile.knots += knot(card, cards[index - 1])
        length = sequence_end - index
        tail, parents = head - length + 1, context.unseen_ranks[head + 1]
        rows[found] = row_of(SEQUENCE_HEAD, (head - 1, runs_in_sequence - 1, sequences))
        rows[found + 1] = row_of(SEQUENCE_LENGTH, (length - 1, runs_in_sequence - 1, sequences))
        rows[found + 2] = row_of(SEQUENCE_SEAT, (head - 1, beneath, sequences))
        rows[found + 3] = row_of(SEQUENCE_TAIL, (tail - 1, sequences, hidden))
        rows[found + 4] = row_of(SEQUENCE_HOPE, (parents, sequences, deals))
        found += 5
        place(pile, _HEADS * RANKS + head, min(sequences, 3))
        place(pile, _TAILS * RANKS + tail - 1, min(sequences, 3))
        # A sequence can follow one that was dug out before it.
        if head == KING or pile.needs_places >> head & 1:
            pile.placeless += 1
        elif not tails_above >> head + 1 & 1:
            pile.needs_places |= 1 << head
        kings = max(kings, (2 if index else 1) * (head == KING))
        tails_above |= 1 << tail
        sequences, runs_in_sequence, sequence_end = sequences + 1, 0, index

    pile.hidden, pile.runs, pile.sequences = hidden, runs, sequences
    pile.links = pile.height - hidden - runs
    pile.top_class = rank_of(cards[pile.height - 1]) if runs else BLANK if hidden else EMPTY
    pile.accepts = EVERY_SUIT << pile.top_class - 1 if runs else 0
    rows[found] = row_of(COLUMN_ORDER, (hidden, sequences, runs - sequences, kings))
    rows[found + 1] = row_of(COLUMN_STAGE, (hidden, sequences, deals, kings))
    rows[found + 2] = row_of(COLUMN_BASE, (rank_of(cards[hidden]) * (runs > 0), hidden, sequences))
    return found + 3


@inlined
def _seat(head: int, beneath: int) -> int:
    """The floor, a hidden card, or a card that is lower, one lower, equal, or 1, 2, more higher."""
    gap = min(max(beneath - head, -2), 3) + 4
    return 0 if beneath == _FLOOR else 1 if beneath == _COVER else gap


@inlined
def _place_run(pile: Record, head: int, length: int, depth: int) -> None:
    """Of two runs equally deep, the longer counts as nearer."""
    code, below_tail = 3 * depth + (length < 2) + (length < 5), head - length
    pile.places[_RUN_HEADS, head] = min(pile.places[_RUN_HEADS, head], code)
    pile.places[_RUN_TAILS, below_tail] = min(pile.places[_RUN_TAILS, below_tail], code)


@compiled
def describe_position(context: Record, piles: Array, node: Record, slots: Array) -> None:
    """Write the rows of the features across columns, each into its own slot."""
    places = scratch(PLACE_BYTES, np.uint8)
    gather_places(context, piles, node, COLUMNS, places)
    accepted = wanted = empty = blank = hidden = 0
    for column in range(COLUMNS):
        pile = piles[node.piles[column]]
        accepted |= pile.accepts
        wanted |= int(pile.units > 0) << pile.unit_wants[max(pile.units - 1, 0)]
        empty += pile.top_class == EMPTY
        blank |= pile.top_class == BLANK
        hidden += pile.hidden
    deals = context.stage
    heads, tails = load(places, _RUN_HEADS, CARDS), load(places, _RUN_TAILS, CARDS)
    store(slots, 0, row_of(JOIN, (heads, tails, empty)))
    _describe_ranks(context, places, slots)

    slot = 2 * CARDS
    for column in range(COLUMNS):
        slots[slot + column] = _digging(piles[node.piles[column]], accepted, empty)
    slot += COLUMNS
    fitting = fitted = 0
    for rank in range(RANKS):
        fitting += context.unseen_ranks[rank] * (accepted >> rank & 1)
        fitted += context.unseen_ranks[rank] * (wanted >> rank & 1)
    tenths = np.float32(10 / max(context.unseen_total, 1))
    slots[slot] = row_of(NEXT_CARD, (int(fitting * tenths), int(fitted * tenths), empty, blank))
    slots[slot + 1] = row_of(EMPTY_COLUMNS, (empty, deals, blank, node.home // FULL_RUN))
    slots[slot + 2] = row_of(HIDDEN_CARDS, (hidden, deals))
    _describe_suits(piles, node, empty, deals, slots[slot + 3 :])


@inlined
def _describe_suits(piles: Array, node: Record, empty: int, deals: int, slots: Array) -> None:
    """Count each suit's ranks that are not in view, or not in the top 3, 2 or 1 sequences."""
    visible = in_three = in_two = in_reach = linked = 0
    for column in range(COLUMNS):
        pile = piles[node.piles[column]]
        visible, linked = visible | pile.visible, linked | pile.linked
        in_three, in_two = in_three | pile.in_three, in_two | pile.in_two
        in_reach |= pile.in_reach
    for suit in range(4):
        missing, farther = KING - _in_suit(visible, suit), KING - _in_suit(in_three, suit)
        far, reach = KING - _in_suit(in_two, suit), _in_suit(in_reach, suit)
        links, ranks = _in_suit(linked, suit), (linked >> RANKS * suit & _ONE_SUIT) >> 1
        slots[suit] = row_of(SUIT_REACH, (reach, missing, empty))
        slots[4 + suit] = row_of(SUIT_LINKS, (links, missing, deals))
        slots[8 + suit] = row_of(SUIT_DEPTHS, (missing, farther, far, KING - reach, empty))
        slots[12 + suit] = row_of(SUIT_PIECES, (missing, KING - 1 - links, far, empty, deals))
        slots[16 + suit] = row_of(SUIT_ENDS, (missing, _FROM_KING[ranks], lowest_bit(~ranks)))


@inlined
def shows_a_whole_suit(piles: Array, node: Record) -> bool:
    visible = most = 0
    for column in range(COLUMNS):
        visible |= piles[node.piles[column]].visible
    for suit in range(4):
        most = max(most, _in_suit(visible, suit))
    return most == KING


@inlined
def _describe_ranks(context: Record, depths: Array, slots: Array) -> None:
    ranks, block = load(_RANK_LANES, 0, RANKS), CARDS // RANKS
    runners_up = RUNNERS_UP * block
    head, tail = load(depths, _HEADS, RANKS), load(depths, _TAILS, RANKS)
    next_head = load(depths, runners_up + _HEADS, RANKS)
    next_tail = load(depths, runners_up + _TAILS, RANKS)
    unseen, parents = load(context.unseen_ranks, 0, RANKS), load(context.unseen_ranks[1:], 0, RANKS)
    store(slots, block, row_of(RANK_DEPTHS, (ranks, tail, head)))
    store(slots, block + 1, row_of(RANK_RIVALS, (head, next_head, tail, next_tail)))
    store(slots, block + 2, row_of(RANK_HOPES, (head, tail, unseen, parents)))
    store(slots, block + 3, row_of(RANK_UNSEEN, (ranks, unseen, context.stage)))


@inlined
def _digging(pile: Record, accepted: int, empty: int) -> int:
    """How many of a column's sequences have nowhere to go, and whether the top one has."""
    lacking = pile.placeless + count_bits(pile.needs_places & ~accepted)
    top_fits = pile.units > 0 and accepted >> pile.unit_wants[pile.units - 1] - 1 & 1
    breaks = pile.runs - pile.sequences
    return int(row_of(DIGGING, (lacking, pile.sequences, pile.hidden, breaks, empty, top_fits)))


@inlined
def _in_suit(cards: int, suit: int) -> int:
    return int(count_bits(cards >> RANKS * suit & _ONE_SUIT))


@inlined
def progress(table: Table) -> float:
    """Half for the cards that are turned, and half for those that lie on the next of their suit."""
    hidden, links = 0, height(table, HOME) // FULL_RUN * (FULL_RUN - 1)
    for column in range(COLUMNS):
        for index in range(table.start[column], table.start[column + 1]):
            card, beneath = table.cards[index], table.cards[max(index - 1, 0)]
            hidden += card >= FACE_DOWN
            links += index > table.start[column] and card < FACE_DOWN and beneath == card + 1
    return (max(1 - hidden / _DEALT_HIDDEN, 0) + links / _ALL_LINKS) / 2
