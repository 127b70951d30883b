"""The summary of a visible Spider position.

A *run* is of one suit and moves as a whole. A *sequence* descends in any suits, and is made of
runs. Their highest card is the *head*, and their lowest the *tail*. The head of a sequence is
*loose*: it still needs a card to lie on. Depth counts the runs above.

A *histogram* holds one count for each rank, four bits apiece, in a single integer.
"""

import numpy as np

from solitaire_gym.agents.features.layout import SUMMARY_SIZE, Layout
from solitaire_gym.envs.engine.cards import ACE, FACE_DOWN, KING, NO_CARD, rank_of
from solitaire_gym.envs.engine.hashing import pile_fingerprint
from solitaire_gym.envs.engine.table import HOME, STOCK, Array, Record, Table, height, top_card
from solitaire_gym.envs.games.spider.rules import COLUMNS, FULL_RUN, fits_on
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, scratch
from solitaire_gym.envs.jit.vectors import load, store

DEPTHS = 4
SEQUENCES_KEPT = 4

LAYOUT = Layout()
DEALS_LEFT = LAYOUT.add(size=6)
HIDDEN = LAYOUT.add(20)
NONE_HIDDEN = LAYOUT.add()
JUST_TURNED = LAYOUT.add()
RUNS_REMOVED = LAYOUT.add(2)
EMPTY_AT_LEAST = LAYOUT.add(size=3)
SUIT_LINKS = LAYOUT.add(20)
SUIT_LINKS_ON_TOP = LAYOUT.add(10)
OFF_SUIT_LINKS = LAYOUT.add(8)
OFF_SUIT_LINKS_ON_TOP = LAYOUT.add(5)
GAPS = LAYOUT.add(8)
INVERSIONS = LAYOUT.add(8)
RUN_SQUARES = LAYOUT.add(20, unit=0.1)
KING_RUN_SQUARES = LAYOUT.add(8, unit=0.1)
ACE_RUN_SQUARES = LAYOUT.add(8, unit=0.1)
RUNS_OVER_HIDDEN = LAYOUT.add(20)
SEQUENCES_OVER_HIDDEN = LAYOUT.add(15)
COLUMN_SHAPES = LAYOUT.add(2, size=16)  # Hidden cards (0 to 3+) by sequences (1 to 4+).
OPEN_COLUMN_RUNS = LAYOUT.add(size=5)  # Columns with no King and nothing hidden, by runs.
COLUMN_LIGHTNESS = LAYOUT.add(10, unit=0.01)
KINGS_AT_BASE = LAYOUT.add(2)
CARDS_ON_BASE_KINGS = LAYOUT.add(5, unit=0.25)
KING_COLUMNS = LAYOUT.add(3)
HIDDEN_UNDER_KINGS = LAYOUT.add(8)
RUNS_UNDER_KINGS = LAYOUT.add(5)
TOP_RANKS = LAYOUT.add(size=KING)
LOOSE_RANKS = LAYOUT.add(2, size=KING)
DISTINCT_TOPS = LAYOUT.add(6)
DISTINCT_REACHABLE_TOPS = LAYOUT.add(6)
CHANCE_TO_FIT = LAYOUT.add(5, unit=0.01)
CHANCE_TO_FIT_REACHABLE = LAYOUT.add(5, unit=0.01)
CHANCE_TO_TAKE = LAYOUT.add(5, unit=0.01)
MOVABLE_RUNS = LAYOUT.add(3)
SUIT_JOINS = LAYOUT.add(2, size=DEPTHS)  # Same-suit pairs, by the runs that cover them.
RANK_JOINS = LAYOUT.add(2, size=DEPTHS)  # Loose heads with a free parent, likewise.
SEQUENCE_JOINS = LAYOUT.add(2, size=3)  # The same, by the sequences that cover them.
SUIT_JOINS_IN_TOP_SEQUENCES = LAYOUT.add(2)
RANK_SHORTAGE = LAYOUT.add(10)
DIGS = LAYOUT.add(2, size=12)  # To a hidden card or the table, spending a column or not, by lack.
EASIEST_TURNS = LAYOUT.add(2, size=2, unit=0.01)
EASIEST_CLEARS = LAYOUT.add(2, size=3, unit=0.01)
SUIT_COVERAGE = LAYOUT.add(10, size=4)  # Ranks of the best suit: on top, nearly, in reach, at all.
WHOLE_SUITS = LAYOUT.add()
WHOLE_SUITS_IN_REACH = LAYOUT.add()

# Bit sets of cards or of ranks, gathered over all columns; the first ones have a set per depth.
HEADS, TAILS, CARDS, LOOSE, FREE, SEQUENCE_LOOSE, SEQUENCE_FREE = range(0, 7 * DEPTHS, DEPTHS)
TOP_HEADS, TOP_TAILS, TOP_CARDS = range(7 * DEPTHS, 7 * DEPTHS + 3)
TOP_HISTOGRAM, SEEN_HISTOGRAM, SETS = range(TOP_CARDS + 1, TOP_CARDS + 4)

_UNIONS = 32
"""A vector of so many covers the bit sets."""
_ONE_OF_EACH = 0x1111_1111_1111_1111
_COLUMN = np.dtype(
    [
        ("hidden", np.int8),
        ("sequences", np.int8),
        ("head", np.int8, SEQUENCES_KEPT),
        ("tail", np.int8, SEQUENCES_KEPT),
        ("runs", np.int8, SEQUENCES_KEPT),
        ("run_head", np.int8),  # The rank of the top run's head.
    ]
)
MEMO_SIZE = 128
MEMO = np.dtype(
    [
        ("counts", np.int16, SUMMARY_SIZE),
        ("sets", np.int64, SETS),
        ("key", np.uint64),
        ("column", _COLUMN),
    ],
    align=True,
)
"""What one column adds to a summary. Neighbouring positions share most of their columns."""


@compiled
def describe(table: Table, memos: Array, keys: Array, counts: Array) -> None:
    """Add the features to zeroed counts. A card just turned up may be unknown (NO_CARD).

    `keys` holds each column's fingerprint, or 0 for one that is yet to be worked out.
    """
    sets, columns = scratch(SETS, np.int64), scratch(COLUMNS, _COLUMN)
    total, union = load(counts, 0, SUMMARY_SIZE), load(sets, 0, _UNIONS)
    empty = tops = seen = 0
    for column in range(COLUMNS):
        if height(table, column) == 0:
            empty += 1
        else:
            keys[column] = keys[column] or pile_fingerprint(table, column, 0)
            memo = memos[keys[column] % np.uint64(MEMO_SIZE)]
            if memo.key != keys[column]:
                _memorise(table, column, keys[column], memos)
            columns[column] = memo.column
            total += load(memo.counts, 0, SUMMARY_SIZE)
            union |= load(memo.sets, 0, _UNIONS)
            tops, seen = tops + memo.sets[TOP_HISTOGRAM], seen + memo.sets[SEEN_HISTOGRAM]
    store(counts, 0, total)
    store(sets, 0, union)
    sets[TOP_HISTOGRAM], sets[SEEN_HISTOGRAM] = tops, seen
    counts[DEALS_LEFT + min(height(table, STOCK) // COLUMNS, 5)] = 1
    counts[NONE_HIDDEN] = counts[HIDDEN] == 0
    removed = height(table, HOME) // FULL_RUN
    counts[RUNS_REMOVED] = removed
    counts[SUIT_LINKS] += removed * (FULL_RUN - 1)
    for count in range(3):
        counts[EMPTY_AT_LEAST + count] = empty > count
    _describe_joins(sets, counts)
    _describe_chances(columns, sets, removed, counts)
    _describe_digs(table, columns, sets[TOP_HISTOGRAM], empty, counts)
    _describe_suits(sets, counts)


@inlined
def _count(histogram: int, rank: int) -> int:
    return histogram >> 4 * rank & 15


@inlined
def _one(rank: int) -> int:
    return 1 << 4 * rank


@compiled
def _memorise(table: Table, pile: int, key: np.uint64, memos: Array) -> None:
    memos[key % np.uint64(MEMO_SIZE)] = scratch(1, MEMO)[0]
    memo = memos[key % np.uint64(MEMO_SIZE)]
    memo.key = key
    _describe_column(table, pile, memo.column, memo.sets, memo.counts)


@inlined
def _describe_column(table: Table, pile: int, column: Record, sets: Array, counts: Array) -> None:
    """Walk down a column run by run."""
    cards, bottom, index = table.cards, table.start[pile], table.start[pile + 1] - 1
    top = cards[index]
    runs = sequences = runs_over_king = 0
    if top == NO_CARD:
        counts[JUST_TURNED] += 1
        runs, sequences, index = 1, 1, index - 1
    else:
        counts[TOP_RANKS + rank_of(top) - 1] += 1
        sets[TOP_HISTOGRAM] += _one(rank_of(top))
    sequence_end, sequence_runs, blocked = index, 0, False
    while index >= bottom and cards[index] < FACE_DOWN:
        tail = cards[index]
        while index > bottom and cards[index - 1] == cards[index] + 1:
            index -= 1
        head, beneath = cards[index], cards[index - 1] if index > bottom else NO_CARD
        _describe_run(head, tail, min(runs, DEPTHS - 1), sequences == 0, sets, counts)
        if runs == 0:
            column.run_head = rank_of(head)
        if sequence_runs == 0:
            sets[FREE + min(runs, DEPTHS - 1)] |= 1 << rank_of(tail)
        runs, sequence_runs, index = runs + 1, sequence_runs + 1, index - 1
        if fits_on(head, beneath):
            counts[OFF_SUIT_LINKS] += 1
            counts[OFF_SUIT_LINKS_ON_TOP] += sequences == 0
            continue

        rank, tail_rank = rank_of(head), rank_of(cards[sequence_end])
        counts[LOOSE_RANKS + rank - 1] += 1
        sets[LOOSE + min(runs, DEPTHS) - 1] |= 1 << rank
        if sequences < SEQUENCES_KEPT:
            column.head[sequences], column.tail[sequences] = rank, tail_rank
            column.runs[sequences] = sequence_runs
            sets[SEQUENCE_LOOSE + sequences] |= 1 << rank
            sets[SEQUENCE_FREE + sequences] |= 1 << tail_rank
        if NO_CARD < beneath < FACE_DOWN:
            counts[GAPS if rank_of(beneath) > rank else INVERSIONS] += 1
        if rank == KING:
            runs_over_king, blocked = runs_over_king or runs, True
            if beneath == NO_CARD:
                counts[KINGS_AT_BASE] += 1
                counts[CARDS_ON_BASE_KINGS] += sequence_end - index
        sequences, sequence_end, sequence_runs = sequences + 1, index, 0

    hidden = index + 1 - bottom
    column.hidden, column.sequences = hidden, 0 if top == NO_CARD else sequences
    counts[HIDDEN] += hidden
    counts[COLUMN_SHAPES + 4 * min(hidden, 3) + min(sequences, 4) - 1] += 1
    if hidden > 0:
        counts[RUNS_OVER_HIDDEN] += runs
        counts[SEQUENCES_OVER_HIDDEN] += sequences
    if blocked:
        counts[KING_COLUMNS] += 1
        counts[HIDDEN_UNDER_KINGS] += hidden
        counts[RUNS_UNDER_KINGS] += runs - runs_over_king
    else:
        counts[COLUMN_LIGHTNESS] += 800 // (runs + sequences + 2 * hidden)
        counts[OPEN_COLUMN_RUNS + min(runs, 5) - 1] += hidden == 0


@inlined
def _describe_run(
    head: int, tail: int, depth: int, in_top_sequence: bool, sets: Array, counts: Array
) -> None:
    length = head - tail + 1
    members, square = (1 << length) - 1 << tail, length * length
    counts[SUIT_LINKS] += length - 1
    counts[RUN_SQUARES] += square
    counts[KING_RUN_SQUARES] += square * (rank_of(head) == KING)
    counts[ACE_RUN_SQUARES] += square * (rank_of(tail) == ACE)
    sets[SEEN_HISTOGRAM] += (_ONE_OF_EACH & _one(length) - 1) << 4 * rank_of(tail)
    sets[HEADS + depth] |= 1 << head
    sets[TAILS + depth] |= 1 << tail
    sets[CARDS + depth] |= members
    if in_top_sequence:
        counts[SUIT_LINKS_ON_TOP] += length - 1
        sets[TOP_HEADS] |= 1 << head
        sets[TOP_TAILS] |= 1 << tail
        sets[TOP_CARDS] |= members


@inlined
def _pairs(sets: Array, children: int, parents: int, cover: int) -> int:
    """How many children have a parent, where the depths of the two add up to `cover`."""
    matched = 0
    for depth in range(cover + 1):
        matched |= sets[children + depth] << 1 & sets[parents + cover - depth]
    return int(count_bits(matched))


@inlined
def _describe_joins(sets: Array, counts: Array) -> None:
    for cover in range(DEPTHS):
        counts[SUIT_JOINS + cover] = _pairs(sets, HEADS, TAILS, cover)
        counts[RANK_JOINS + cover] = _pairs(sets, LOOSE, FREE, cover)
    for cover in range(3):
        counts[SEQUENCE_JOINS + cover] = _pairs(sets, SEQUENCE_LOOSE, SEQUENCE_FREE, cover)
    counts[SUIT_JOINS_IN_TOP_SEQUENCES] = _pairs(sets, TOP_HEADS, TOP_TAILS, 0)


@inlined
def _describe_chances(columns: Array, sets: Array, removed: int, counts: Array) -> None:
    """What the top cards offer to the next unseen card."""
    tops = reachable = sets[FREE]
    for pile in range(COLUMNS):
        column = columns[pile]
        if column.sequences > 0 and tops >> column.run_head + 1 & 1:
            counts[MOVABLE_RUNS] += 1
            # A run that lies on a parent can step aside and come back.
            reachable |= int(column.runs[0] > 1) << column.run_head + 1
    unseen = fit = fit_reachable = take = shortage = 0
    for rank in range(ACE, KING + 1):
        seen = _count(sets[SEEN_HISTOGRAM], rank)
        copies = max(8 - removed - seen, 0)
        unseen += copies
        fit += copies * (tops >> rank + 1 & 1)
        fit_reachable += copies * (reachable >> rank + 1 & 1)
        take += copies * (sets[LOOSE] >> rank - 1 & 1)
        shortage += max(seen - _count(sets[SEEN_HISTOGRAM], rank + 1), 0)
    unseen = max(unseen, 1)
    counts[DISTINCT_TOPS] = count_bits(tops)
    counts[DISTINCT_REACHABLE_TOPS] = count_bits(tops) + count_bits(reachable & ~tops)
    counts[CHANCE_TO_FIT] = 1000 * fit // unseen
    counts[CHANCE_TO_FIT_REACHABLE] = 1000 * fit_reachable // unseen
    counts[CHANCE_TO_TAKE] = 1000 * take // unseen
    counts[RANK_SHORTAGE] = shortage


@inlined
def _describe_digs(table: Table, columns: Array, tops: int, empty: int, counts: Array) -> None:
    """Estimate how many empty columns it takes to lift all face-up cards off each column."""
    for pile in range(COLUMNS):
        column = columns[pile]
        if not 0 < column.sequences <= SEQUENCES_KEPT:
            continue
        parents, spent, needed = tops - _one(rank_of(top_card(table, pile))), 0, 0
        for sequence in range(column.sequences):
            wanted, runs = column.head[sequence] + 1, column.runs[sequence]
            seated = _count(parents, wanted) > 0
            parents += _one(column.tail[sequence]) - seated * _one(wanted)
            spent += not seated
            # Each spare column doubles the runs that can travel together.
            needed = max(needed, spent + int(runs > 1) + int(runs > 2) + int(runs > 4))
        lack = max(needed - empty, 0)
        if lack < 3:
            counts[DIGS + 6 * (column.hidden > 0) + 3 * (spent > 0) + lack] += 1
        ease = 2000 // (5 * (1 + spent + lack) + column.sequences)
        if column.hidden > 0:
            _keep_largest(counts[EASIEST_TURNS : EASIEST_TURNS + 2], ease)
        else:
            _keep_largest(counts[EASIEST_CLEARS : EASIEST_CLEARS + 3], ease)


@inlined
def _keep_largest(largest: Array, value: int) -> None:
    for place in range(len(largest)):
        largest[place], value = max(largest[place], value), min(largest[place], value)


@inlined
def _describe_suits(sets: Array, counts: Array) -> None:
    nearly_on_top = sets[CARDS] | sets[CARDS + 1]
    in_reach = nearly_on_top | sets[CARDS + 2] | sets[TOP_CARDS]
    layers = (sets[CARDS], nearly_on_top, in_reach, in_reach | sets[CARDS + 3])
    for suit in range(4):
        for layer in range(4):
            ranks = count_bits(layers[layer] >> 16 * suit & 0xFFFF)
            counts[SUIT_COVERAGE + layer] = max(counts[SUIT_COVERAGE + layer], ranks)
            if layer >= 2:
                counts[WHOLE_SUITS_IN_REACH if layer == 2 else WHOLE_SUITS] += ranks == KING
