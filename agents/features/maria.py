"""The summary of a visible position in the Maria family. Sets of cards are 64-bit integers."""

import numpy as np

from solitaire_gym.agents.features.layout import Layout
from solitaire_gym.envs.engine.cards import EVERY_SUIT, KING, NO_CARD, rank_of, suit_of
from solitaire_gym.envs.engine.table import (
    HOME,
    STOCK,
    WASTE,
    Array,
    Table,
    card_at,
    height,
    top_card,
)
from solitaire_gym.envs.games.maria.rules import build_class, fits_on, wanted_at_home
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, lowest_bit, scratch

DEPTHS = 4

LAYOUT = Layout()
STOCK_SIZE = LAYOUT.add(34)
STOCK_BELOW = LAYOUT.add(size=4)  # 1, 6, 16 and 36 cards.
WASTE_SIZE = LAYOUT.add(15)
CARDS_HOME = LAYOUT.add(25)
LOWEST_FOUNDATION = LAYOUT.add(2)
LOWEST_LEADING_FOUNDATION = LAYOUT.add(3)
FOUNDATION_GAPS = LAYOUT.add(8)
FOUNDATIONS_STARTED = LAYOUT.add(4)
EMPTY_AT_LEAST = LAYOUT.add(size=4)
LINKS = LAYOUT.add(15)
BREAKS = LAYOUT.add(10)
OVER_LOWER = LAYOUT.add(12, unit=0.5)  # Pile cards above one of lower rank.
OVER_OWN_SUIT = LAYOUT.add(8)  # Pairs in a pile, the higher of a suit above the lower.
PILE_SHAPES = LAYOUT.add(2, size=9)  # Breaks (0 to 2+) by cards (1-2, 3-4, 5+).
SINGLE_CARDS = LAYOUT.add()
ORDERED_BASES = LAYOUT.add(size=4)  # Piles in order, on a base of A-6, 7-9, T-Q or a King.
ORDERED_ROOM = LAYOUT.add(5, unit=0.25)
CARDS_UNDER_KINGS = LAYOUT.add(6)
TOP_RANKS = LAYOUT.add(size=KING)
BURIED_RANKS = LAYOUT.add(2, size=KING)  # Pile cards under a higher one.
CLEARS = LAYOUT.add(2, size=4)  # Piles by the empty piles that clearing them would spend.
UNTANGLES = LAYOUT.add(2, size=3)  # Piles by the same cost of undoing their top break.
CLEARS_IN_REACH = LAYOUT.add()
WASTE_RANKS = LAYOUT.add(1.5, size=KING)
WASTE_NEED = LAYOUT.add(3, size=4)  # Waste cards by how soon a foundation wants them.
WASTE_OVER_OWN_SUIT = LAYOUT.add(10, unit=0.5)
WASTE_OVER_LOWER = LAYOUT.add(10, unit=0.125)
WASTE_CHAINS = LAYOUT.add(2)  # Neighbours that could be played one onto the other.
WASTE_PAIRS = LAYOUT.add(2)  # Cards with both copies in the waste.
WASTE_PAIR_DEPTH = LAYOUT.add(5, unit=0.02)
WASTE_ORPHANS = LAYOUT.add(3)  # Cards whose parents, all but one, lie deeper in the waste.
WASTE_UNLOADS = LAYOUT.add(2, size=3)  # Cards that can leave, spending 0, 1 or 2 empty piles.
WASTE_NEXT_PLAYS = LAYOUT.add(size=3)
WASTE_TOP_RANK = LAYOUT.add(2, unit=0.25)
WANTED_IN_PILES = LAYOUT.add(2, size=DEPTHS)
WANTED_IN_WASTE = LAYOUT.add(size=DEPTHS)
WANTED_UNSEEN = LAYOUT.add(3)
NEXT_WANTED_IN_PILES = LAYOUT.add(2, size=2)
REACH_FROM_PILES = LAYOUT.add(8)  # How far the foundations could go on the piles' cards alone.
REACH_WITHOUT_WASTE = LAYOUT.add(15, unit=0.25)
CHANCE_HOME = LAYOUT.add(2, unit=0.01)
CHANCE_TO_FIT = LAYOUT.add(3, unit=0.01)
CHANCE_TO_TAKE = LAYOUT.add(3, unit=0.01)
DISTINCT_TOPS = LAYOUT.add(6)
JOINS = LAYOUT.add(2, size=3)  # Loose cards with a free parent, by the cards that cover the two.

# Sets of cards, or of build classes for LOOSE and FREE; the first ones have a set per depth.
IN_PILES, IN_WASTE, LOOSE, FREE = range(0, 4 * DEPTHS, DEPTHS)
SEEN_ONCE, SEEN_TWICE, WASTE_ONCE, WASTE_TWICE, SETS = range(4 * DEPTHS, 4 * DEPTHS + 5)


@compiled
def describe(table: Table, memos: Array, keys: Array, counts: Array) -> None:
    """Add the features to zeroed counts."""
    sets, empty = scratch(SETS, np.int64), 0
    for pile in range(table.piles):
        if height(table, pile) == 0:
            empty += 1
        else:
            _describe_pile(table, pile, sets, counts)
    stock = height(table, STOCK)
    counts[STOCK_SIZE] = stock
    for place, bound in enumerate((1, 6, 16, 36)):
        counts[STOCK_BELOW + place] = stock < bound
        counts[EMPTY_AT_LEAST + place] = empty > place
    _describe_waste(table, sets, counts)
    _describe_foundations(table, sets, counts)
    _describe_chances(table, sets, counts)
    _describe_digs(table, sets[FREE], empty, counts)


@inlined
def _lower_of_suit(card: int) -> int:
    return (1 << rank_of(card)) - 1 << 16 * suit_of(card)


@inlined
def _lower_ranks(card: int) -> int:
    return ((1 << rank_of(card)) - 1) * EVERY_SUIT


@inlined
def _see(sets: Array, once: int, cards: int) -> None:
    """Count cards into a pair of sets: those met at least once, and those met twice."""
    sets[once + 1] |= sets[once] & cards
    sets[once] |= cards


@inlined
def _describe_pile(table: Table, pile: int, sets: Array, counts: Array) -> None:
    size, above = height(table, pile), NO_CARD
    highest = breaks = under_king = over_own_suit = over_lower = cover = 0
    for depth in range(size):
        card, beneath = card_at(table, pile, depth), card_at(table, pile, depth + 1)
        level, kind = min(depth, DEPTHS - 1), 1 << build_class(table, card)
        sets[IN_PILES + level] |= 1 << card
        _see(sets, SEEN_ONCE, 1 << card)
        seated = fits_on(table, card, beneath)
        breaks += beneath != NO_CARD and not seated
        sets[LOOSE + level] |= kind * (not seated)
        sets[FREE + level] |= kind * (above == NO_CARD or not fits_on(table, above, card))
        counts[BURIED_RANKS + rank_of(card) - 1] += highest > rank_of(card)
        higher = cover & ~_lower_ranks(card + 1)
        over_lower += count_bits(higher)
        over_own_suit += count_bits(higher >> 16 * suit_of(card) & 0xFFFF)
        under_king += highest == KING
        highest, above, cover = max(highest, rank_of(card)), card, cover | 1 << card
    top, base = rank_of(top_card(table, pile)), rank_of(above)
    counts[TOP_RANKS + top - 1] += 1
    counts[LINKS] += size - 1 - breaks
    counts[BREAKS] += breaks
    counts[OVER_LOWER] += over_lower
    counts[OVER_OWN_SUIT] += over_own_suit
    counts[CARDS_UNDER_KINGS] += under_king
    counts[PILE_SHAPES + 3 * min(breaks, 2) + min((size - 1) // 2, 2)] += 1
    counts[SINGLE_CARDS] += size == 1
    if breaks == 0:
        counts[ORDERED_BASES + int(base > 6) + int(base > 9) + int(base == KING)] += 1
        counts[ORDERED_ROOM] += top - 1


@inlined
def _describe_waste(table: Table, sets: Array, counts: Array) -> None:
    size, beneath = height(table, WASTE), NO_CARD
    over_own_suit = over_lower = chains = pair_depth = 0
    for depth in range(size - 1, -1, -1):
        card = card_at(table, WASTE, depth)
        rank, suit, deeper = rank_of(card), suit_of(card), sets[WASTE_ONCE]
        counts[WASTE_RANKS + rank - 1] += 1
        leading = table.foundations[suit, 0]
        wait = rank - (leading if rank > leading else table.foundations[suit, 1])
        counts[WASTE_NEED + int(wait > 1) + int(wait > 3) + int(wait > 6)] += 1
        over_own_suit += count_bits(deeper & _lower_of_suit(card))
        over_lower += count_bits(deeper & _lower_ranks(card))
        chains += beneath != NO_CARD and fits_on(table, beneath, card)
        pair_depth += (deeper >> card & 1) * (KING - rank) * (depth + 2)
        parents = _neighbours(table, card, 1)
        counts[WASTE_ORPHANS] += parents != 0 and _all_gone(parents, sets)
        sets[IN_WASTE + int(depth > 0) + int(depth > 3) + int(depth > 9)] |= 1 << card
        _see(sets, WASTE_ONCE, 1 << card)
        _see(sets, SEEN_ONCE, 1 << card)
        beneath = card
    counts[WASTE_SIZE] = size
    counts[WASTE_OVER_OWN_SUIT] = over_own_suit
    counts[WASTE_OVER_LOWER] = over_lower
    counts[WASTE_CHAINS] = chains
    counts[WASTE_PAIRS] = count_bits(sets[WASTE_TWICE])
    counts[WASTE_PAIR_DEPTH] = pair_depth
    counts[WASTE_TOP_RANK] = rank_of(beneath)


@inlined
def _neighbours(table: Table, card: int, step: int) -> int:
    """The cards that this one fits on (`step` 1), or that fit on it (`step` -1)."""
    found, rank = 0, rank_of(card) + step
    for suit in range(4):
        other = 16 * suit + rank
        found |= int(build_class(table, other) == build_class(table, card) + step) << other
    return found if 1 <= rank <= KING else 0


@inlined
def _all_gone(cards: int, sets: Array) -> bool:
    """Whether at most one copy of these cards is outside the waste walked so far."""
    gone = count_bits(cards & sets[WASTE_ONCE]) + count_bits(cards & sets[WASTE_TWICE])
    return bool(2 * count_bits(cards) - gone <= 1)


@inlined
def _describe_foundations(table: Table, sets: Array, counts: Array) -> None:
    wanted, in_piles = wanted_at_home(table), 0
    remaining = wanted
    for depth in range(DEPTHS):
        in_piles |= sets[IN_PILES + depth]
        counts[WANTED_IN_PILES + depth] = count_bits(remaining & in_piles)
        remaining &= ~in_piles
    for depth in range(DEPTHS):
        counts[WANTED_IN_WASTE + depth] = count_bits(remaining & sets[IN_WASTE + depth])
        remaining &= ~sets[IN_WASTE + depth]
    counts[WANTED_UNSEEN] = count_bits(remaining)
    counts[NEXT_WANTED_IN_PILES] = count_bits(wanted << 1 & sets[IN_PILES])
    counts[NEXT_WANTED_IN_PILES + 1] = count_bits(wanted << 1 & sets[IN_PILES + 1])

    lowest = lowest_leading = KING
    for suit in range(4):
        leading, trailing = table.foundations[suit, 0], table.foundations[suit, 1]
        lowest, lowest_leading = min(lowest, trailing), min(lowest_leading, leading)
        counts[FOUNDATION_GAPS] += leading - trailing
        for built, blocking in ((leading, WASTE_TWICE), (trailing, WASTE_ONCE)):
            following = 16 * suit + built + 1
            counts[FOUNDATIONS_STARTED] += built > 0
            counts[REACH_FROM_PILES] += lowest_bit(~(in_piles >> following))
            unblocked = min(lowest_bit(sets[blocking] >> following), KING - built)
            counts[REACH_WITHOUT_WASTE] += built + unblocked
            _see(sets, SEEN_ONCE, _lower_of_suit(following))
    counts[CARDS_HOME] = height(table, HOME)
    counts[LOWEST_FOUNDATION] = lowest
    counts[LOWEST_LEADING_FOUNDATION] = lowest_leading


@inlined
def _describe_chances(table: Table, sets: Array, counts: Array) -> None:
    """What the piles offer to the next card of the stock, and to each other."""
    wanted, fitting, taking = wanted_at_home(table), 0, 0
    for pile in range(table.piles):
        top = top_card(table, pile)
        if top != NO_CARD:
            fitting |= _neighbours(table, top, -1)
            if not fits_on(table, top, card_at(table, pile, 1)):
                taking |= _neighbours(table, top, 1)
    stock = max(height(table, STOCK), 1)
    for feature, cards in (
        (CHANCE_HOME, wanted),
        (CHANCE_TO_FIT, fitting),
        (CHANCE_TO_TAKE, taking),
    ):
        unseen = count_bits(cards & ~sets[SEEN_ONCE]) + count_bits(cards & ~sets[SEEN_TWICE])
        counts[feature] = 1000 * unseen // stock
    counts[DISTINCT_TOPS] = count_bits(sets[FREE])
    for depth in range(3):
        card = card_at(table, WASTE, depth)
        counts[WASTE_NEXT_PLAYS + depth] = (wanted | fitting) >> card & 1
        matched = 0
        for cover in range(depth + 1):
            matched |= sets[LOOSE + cover] << 1 & sets[FREE + depth - cover]
        counts[JOINS + depth] = count_bits(matched)


@inlined
def _place(table: Table, card: int, wanted: int, tops: int) -> tuple[int, int, bool]:
    """Find a card a place in thought. Returns the new offers, and whether it took an empty pile."""
    kind = 1 << build_class(table, card)
    if wanted >> card & 1:
        return wanted ^ 1 << card | 2 << card, tops, False
    return wanted, tops & ~(kind << 1) | kind, tops & kind << 1 == 0


@inlined
def _describe_digs(table: Table, all_tops: int, empty: int, counts: Array) -> None:
    """Estimate the empty piles that it takes to dig through each pile and into the waste."""
    all_wanted = wanted_at_home(table)
    for pile in range(table.piles):
        wanted, tops, spent, untangled = all_wanted, all_tops, 0, False
        for depth in range(height(table, pile)):
            card, beneath = card_at(table, pile, depth), card_at(table, pile, depth + 1)
            wanted, tops, took_empty = _place(table, card, wanted, tops)
            spent += took_empty
            if spent > 3:
                break
            if beneath == NO_CARD:
                counts[CLEARS + spent] += 1
                counts[CLEARS_IN_REACH] += spent <= empty
            elif not untangled and spent < 3 and not fits_on(table, card, beneath):
                counts[UNTANGLES + spent] += 1
                untangled = True
    wanted, tops, spent = all_wanted, all_tops, 0
    for depth in range(height(table, WASTE)):
        wanted, tops, took_empty = _place(table, card_at(table, WASTE, depth), wanted, tops)
        spent += took_empty
        if spent > 2:
            break
        counts[WASTE_UNLOADS + spent] += 1
