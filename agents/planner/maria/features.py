"""What the network sees in the Maria family. Released weights depend on every table here.

A card is *seated* on a card that it fits, and otherwise *loose*. A *sequence* is a loose card and
those seated on it. No feature names a suit or a pile, since those are interchangeable.
"""

import numpy as np

from solitaire_gym.agents.planner.network import STAGES, Tables
from solitaire_gym.agents.planner.places import gather_places, place
from solitaire_gym.agents.search.records import CARDS, EMPTY, PLACE_BYTES, RANKS, RUNNERS_UP, knot
from solitaire_gym.envs.engine.cards import DECK_SIZE, KING, rank_of, suit_of
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array, Record, Table, height
from solitaire_gym.envs.games.maria.rules import build_class, fits_on, wanted_at_home
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import count_bits, lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import ABSENT, load, row_of, store

# The places of a card, from the easiest to get at. A card that is home is ABSENT.
(
    _TOP,
    _WASTE_TOP,
    _UNDER_FEW_SEATED,
    _UNDER_ONE_LOOSE,
    _WASTE_NEAR,
    _UNDER_MANY_SEATED,
    _UNDER_TWO_LOOSE,
    _UNDER_MANY_LOOSE,
    _WASTE_MIDDLE,
    _WASTE_DEEP,
    _WASTE_BURIED,
    _IN_STOCK,
) = range(12)
_PLACES, _EMPTY = _IN_STOCK + 1, 4
_LARGEST_STOCK = 68

_tables = Tables()
# Each card of a pile.
CARD_SEAT = _tables.add(KING, 6, 6, 2)  # rank, what it lies on, depth, whether it blocks its suit
CARD_COVERS = _tables.add(KING, KING + 1, 2)  # rank, lowest rank beneath, seated
# Each pile.
PILE_SHAPE = _tables.add(10, 5, KING + 1)  # height, sequences, bottom rank
PILE_TOP = _tables.add(KING + 1, 5, STAGES)  # top rank, cards on lower ones, stage
DIGGING = _tables.add(4, 5, 7, _EMPTY)  # loose cards with nowhere to go, sequences, height, empty
# Each card of the waste.
WASTE_DEPTH = _tables.add(KING, 7, 6)  # rank, log of its depth, log of the lower cards beneath
WASTE_SEAT = _tables.add(KING, 5, 3, 3)  # rank, the card beneath, lower cards of its suit, stage
WASTE_SIZE = _tables.add(24, 18)  # half its height, a quarter of the stock
WASTE_TOPS = _tables.add(3, 3, 3, 3, _EMPTY)  # where each of the top four could go, empty
# Each of the 52 cards.
COPIES = _tables.add(_PLACES, _PLACES + 1, KING)  # the places of its two copies, rank
WANTED = _tables.add(_PLACES, _PLACES + 1, 12)  # the same places, how soon it is wanted at home
LANDING = _tables.add(_PLACES - 1, 5, KING)  # nearest loose copy, nearest free parent, rank
TO_COME = _tables.add(2, 3, 6, KING)  # unseen copies, nearest free parent, wanted, rank
# The whole position.
FOUNDATIONS = _tables.add(KING + 1, KING + 1)  # a suit's two heights
EMPTY_PILES = _tables.add(5, 35)  # empty, half the stock
CARDS_HOME = _tables.add(26, STAGES)  # a quarter of them, stage
NEXT_CARD = _tables.add(10, _EMPTY, STAGES)  # its chance to fit, empty, stage
TABLES = _tables.named(globals())

# What the lanes of a pile's `places` hold. A parent is in the lanes of the cards that fit on it.
_ANY_COPY, _LOOSE_COPY, _FREE_PARENT = range(RUNNERS_UP)
_RANK_LANES = np.array([max(card % RANKS - 1, 0) for card in range(CARDS)], np.uint8)
_WAITS = (1, 2, 3, 4, 6)
_WANTED_LANES = np.array(
    [
        2 * sum(rank - (high if rank > high else low) > wait for wait in _WAITS) + (high > low + 1)
        for high in range(KING + 1)
        for low in range(KING + 1)
        for rank in range(RANKS)
    ],
    np.uint8,
)
"""For a suit's two heights: how many cards before each rank, and whether the second lags."""
_HALVES = _WANTED_LANES // 2
_WASTE_PLACES = np.repeat(
    np.array([_WASTE_TOP, _WASTE_NEAR, _WASTE_MIDDLE, _WASTE_DEEP, _WASTE_BURIED], np.uint8),
    [1, 2, 4, 7, 1],
)


@inlined
def describe_stock(context: Record) -> None:
    """Find the stage, and put the stock among the places of the context."""
    context.stage = min((context.stock + 9) // 10, STAGES - 1)
    context.unseen_once = context.unseen_twice = 0
    for card in range(CARDS):
        copies = context.unseen[card]
        for _ in range(copies):
            place(context, card, _IN_STOCK)
        context.more_unseen[card] = copies - 1 if copies else ABSENT
        context.unseen_once |= int(copies > 0) << card
        context.unseen_twice |= int(copies > 1) << card


@compiled
def describe_pile(context: Record, pile: Record, rows: Array) -> int:
    """Fill in a pile that has its cards. Write its features' rows, and return their number."""
    if pile.is_waste:
        return _describe_waste(context, pile, rows)
    table, cards, found = context.table, pile.cards, 0
    beneath, lowest, blockers = 0, KING + 1, 0
    for index in range(pile.height):
        card, rank = cards[index], rank_of(cards[index])
        seat = _seat(context, cards, index)
        blocks = _lower_of_suit(beneath, card) > 0
        rows[found] = row_of(CARD_SEAT, (rank - 1, seat, pile.height - 1 - index, blocks))
        rows[found + 1] = row_of(CARD_COVERS, (rank - 1, lowest - 1, seat == 1))
        found += 2
        blockers += lowest < rank
        if seat > 1:
            pile.knots += knot(card, cards[index - 1])
        beneath, lowest = beneath | 1 << card, min(lowest, rank)

    sequences, covered, follows = 0, True, 0
    for index in range(pile.height - 1, -1, -1):
        card, depth = cards[index], pile.height - 1 - index
        where = _TOP if depth == 0 else _UNDER_FEW_SEATED if depth < 3 else _UNDER_MANY_SEATED
        if sequences:
            near = _UNDER_ONE_LOOSE if depth == 1 else _UNDER_TWO_LOOSE
            where = near if depth < 3 else _UNDER_MANY_LOOSE
        place(pile, card, where)
        if sequences == 0:
            pile.unit_ends[depth], pile.unit_wants[depth] = depth + 1, build_class(table, card) + 1
            pile.units += 1
        children = _children(context, card) if covered else 0
        pile.accepts |= children if depth == 0 else 0
        _place_parent(pile, children, min(sequences, 3))
        covered = _seat(context, cards, index) != 1
        if covered:
            pile.places[_LOOSE_COPY, card] = min(pile.places[_LOOSE_COPY, card], where)
            pile.needs_places |= 1 << card & ~follows
            sequences += 1
        follows |= children

    top = cards[max(pile.height - 1, 0)] * (pile.height > 0)
    pile.sequences, pile.links = sequences, -sequences
    pile.top_class = build_class(table, top) if top else EMPTY
    rows[found] = row_of(PILE_SHAPE, (pile.height, sequences, rank_of(cards[0]) * (top > 0)))
    rows[found + 1] = row_of(PILE_TOP, (rank_of(top), blockers, context.stage))
    return found + 2


@inlined
def _describe_waste(context: Record, pile: Record, rows: Array) -> int:
    cards, beneath, found, stage = pile.cards, 0, 0, context.stage // 2
    lower_than = scratch(RANKS, np.int8)
    for index in range(pile.height):
        card, rank, depth = cards[index], rank_of(cards[index]), pile.height - 1 - index
        under = cards[max(index - 1, 0)]
        # It helps if the card that comes free next can follow this one, to a pile or home.
        seat = 3 + (rank_of(under) < rank)
        seat = 2 if under == card + 1 else 1 if fits_on(context.table, under, card) else seat
        blocked = _lower_of_suit(beneath, card)
        rows[found] = row_of(WASTE_DEPTH, (rank - 1, _log(depth), _log(lower_than[rank])))
        rows[found + 1] = row_of(WASTE_SEAT, (rank - 1, seat * (index > 0), blocked, stage))
        found += 2
        beneath |= 1 << card
        for higher in range(RANKS):
            lower_than[higher] += higher > rank
        where = _WASTE_PLACES[min(depth, len(_WASTE_PLACES) - 1)]
        place(pile, card, where)
        pile.places[_LOOSE_COPY, card] = where
    if pile.height:
        pile.units = pile.unit_ends[0] = 1
        pile.unit_wants[0] = build_class(context.table, cards[pile.height - 1]) + 1
    pile.links, pile.knots = -pile.height, pile.fingerprint
    rows[found] = row_of(WASTE_SIZE, ((pile.height + 1) // 2, (context.stock + 3) // 4))
    return found + 1


@inlined
def _log(count: int) -> int:
    """0, 1, 2-3, 4-7, 8-15, 16-31 and more, as 0 to 6."""
    return (count > 0) + (count > 1) + (count > 3) + (count > 7) + (count > 15) + (count > 31)


@inlined
def _seat(context: Record, cards: Array, index: int) -> int:
    """The floor, a card that it fits, the next of its suit, or one higher, equal or lower."""
    card, under = cards[index], cards[max(index - 1, 0)]
    by_rank = 3 + (rank_of(under) <= rank_of(card)) + (rank_of(under) < rank_of(card))
    fits = fits_on(context.table, card, under)
    return 0 if index == 0 else 1 if fits else 2 if under == card + 1 else by_rank


@inlined
def _lower_of_suit(cards: int, card: int) -> int:
    return int(count_bits(cards & (1 << card) - (1 << RANKS * suit_of(card))))


@inlined
def _children(context: Record, parent: int) -> int:
    """The bit set of the cards that fit on a card."""
    children = 0
    for suit in range(4):
        child = RANKS * suit + rank_of(parent) - 1
        children |= int(rank_of(child) > 0 and fits_on(context.table, child, parent)) << child
    return children


@inlined
def _place_parent(pile: Record, children: int, depth: int) -> None:
    while children:
        child = lowest_bit(children)
        pile.places[_FREE_PARENT, child] = min(pile.places[_FREE_PARENT, child], depth)
        children &= children - 1


@compiled
def describe_position(context: Record, piles: Array, node: Record, slots: Array) -> None:
    """Write the rows of the features across piles, each into its own slot."""
    places = scratch(PLACE_BYTES, np.uint8)
    gather_places(context, piles, node, WASTE + 1, places)
    soon, halves = scratch(CARDS, np.uint8), scratch(CARDS, np.uint8)
    slot = 4 * CARDS
    for suit in range(4):
        high, low = node.foundations[suit, 0], node.foundations[suit, 1]
        store(soon, suit, load(_WANTED_LANES, high * (KING + 1) + low, RANKS))
        store(halves, suit, load(_HALVES, high * (KING + 1) + low, RANKS))
        slots[slot + suit] = row_of(FOUNDATIONS, (high, low))
    first, second = load(places, _ANY_COPY, CARDS), load(places, RUNNERS_UP, CARDS)
    ranks, parent = load(_RANK_LANES, 0, CARDS), load(places, _FREE_PARENT, CARDS)
    to_come = load(context.more_unseen, 0, CARDS)
    store(slots, 0, row_of(COPIES, (first, second, ranks)))
    store(slots, 1, row_of(WANTED, (first, second, load(soon, 0, CARDS))))
    store(slots, 2, row_of(LANDING, (load(places, _LOOSE_COPY, CARDS), parent, ranks)))
    store(slots, 3, row_of(TO_COME, (to_come, parent, load(halves, 0, CARDS), ranks)))

    wanted, accepted, empty = wanted_at_home(node), 0, 0
    for index in range(context.table.piles):
        accepted |= piles[node.piles[index]].accepts
        empty += piles[node.piles[index]].height == 0
    slot += 4
    for index in range(context.table.piles):
        pile = piles[node.piles[index]]
        lacking = count_bits(pile.needs_places & ~(accepted | wanted))
        slots[slot + index] = row_of(DIGGING, (lacking, pile.sequences, pile.height, empty))
    slot += WASTE
    waste, ways = piles[node.piles[WASTE]], scratch(4, np.int8)
    for depth in range(min(waste.height, 4)):
        card = waste.cards[waste.height - 1 - depth]
        ways[depth] = 2 if wanted >> card & 1 else accepted >> card & 1
    fits = accepted | wanted
    fitting = count_bits(fits & context.unseen_once) + count_bits(fits & context.unseen_twice)
    tenths = int(fitting * np.float32(10 / max(context.unseen_total, 1)))
    slots[slot] = row_of(WASTE_TOPS, (ways[0], ways[1], ways[2], ways[3], empty))
    slots[slot + 1] = row_of(NEXT_CARD, (tenths, empty, context.stage))
    slots[slot + 2] = row_of(EMPTY_PILES, (empty, (context.stock + 1) // 2))
    slots[slot + 3] = row_of(CARDS_HOME, (node.home // 4, context.stage))


@inlined
def progress(table: Table) -> float:
    """The cards that are home, and those that have left the stock and the waste."""
    placed = max(_LARGEST_STOCK - height(table, WASTE) - height(table, STOCK), 0)
    return (height(table, HOME) + placed) / (DECK_SIZE + _LARGEST_STOCK)
