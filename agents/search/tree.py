"""The tree of a search: its memory, its root, and how a node follows from its parent."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import aligned_zeros
from solitaire_gym.agents.planner.unseen import count_unseen, hide
from solitaire_gym.agents.search.carries import MAX_CHILDREN
from solitaire_gym.agents.search.compound import parts_of, steps_of
from solitaire_gym.agents.search.records import (
    BLANK,
    CARDS,
    CONTEXT,
    MAX_PILE_FEATURES,
    NODE,
    PILE,
    PILE_ROOM,
    PLACE_BYTES,
    RANKS,
    top_of,
)
from solitaire_gym.agents.search.transpositions import new_seen_set
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array, Record, Table, height
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.vectors import ABSENT, load, store

NO_NODE = -1
PILES_FOR_A_MOVE = 4
"""A move makes two piles, and two more if each then loses a complete suit."""
SITUATIONS = 1024
ROWS_FOR_A_PILE = 128
"""Several times what a pile has on average."""

_INVERSE = np.uint64(pow(int(GOLDEN), -1, 2**64))
_PILE_KEY, _WASTE_KEY = np.uint64(1), np.uint64(2)
"""A pile's key is a polynomial in GOLDEN that starts from one of these, so a card is one step."""
_NOWHERE = np.full(PLACE_BYTES, ABSENT, np.uint8)


class Tree(NamedTuple):
    context: Array
    nodes: Array
    piles: Array
    pile_numbers: Array
    """An open-addressing table of the piles, by key. Pile 0 is never used."""
    seen: Array
    frontier: Array
    crowds: Array
    """How many nodes are in each situation."""
    knots: Array
    """How many nodes have each set of knots, by its hash."""
    moves: Array
    rows: Array
    """The features of all the piles."""
    sums: Array = np.zeros(0, np.int16)
    """Room for the value's own use. `nnue.with_sums` makes it."""


def new_tree(capacity: int, move_cost: float = 0.002, piles: int | None = None) -> Tree:
    """Room for a search of `capacity` nodes. Memory that is never touched costs nothing.

    A move must gain `move_cost`, in log-odds, to be worth making. There is room for a little more
    than `piles` different piles, or else for one a node.
    """
    piles, context = (piles or capacity) + 64 * PILES_FOR_A_MOVE, aligned_zeros(1, CONTEXT)
    context["move_cost"] = move_cost
    return Tree(
        context,
        np.zeros(capacity, NODE),
        aligned_zeros(piles, PILE),
        np.zeros(2 << piles.bit_length(), np.int32),
        new_seen_set(capacity),
        np.zeros(capacity, np.int64),
        np.zeros(SITUATIONS, np.int32),
        np.zeros(1 << capacity.bit_length(), np.int16),
        np.zeros(MAX_CHILDREN, np.int64),
        np.zeros(ROWS_FOR_A_PILE * piles, np.uint16),
    )


@compiled
def plant(tree: Tree, table: Table) -> None:
    """Empty the tree, and make what a player sees of the table its root."""
    context = tree.context[0]
    for slot in range(len(tree.pile_numbers)):
        tree.pile_numbers[slot] = 0
    for slot in range(len(tree.seen)):
        tree.seen[slot] = 0
    for slot in range(len(tree.crowds)):
        tree.crowds[slot] = 0
    for slot in range(len(tree.knots)):
        tree.knots[slot] = 0
    context.table = table
    hide(context.table)
    _begin_context(context)
    make_root(tree, context.table, tree.nodes[0])


@compiled
def make_root(tree: Tree, table: Table, root: Record) -> None:
    """Make a node of a table that shows no hidden card, and has the stock of the planted one."""
    context = tree.context[0]
    for index in range(WASTE + 1):
        pile, key = tree.piles[context.piles], _WASTE_KEY if index == WASTE else _PILE_KEY
        pile.height, pile.is_waste = height(table, index), index == WASTE
        for depth in range(pile.height):
            pile.cards[depth] = table.cards[table.start[index] + depth]
            key = key * GOLDEN + np.uint64(pile.cards[depth])
        slot = _slot_of(tree, key)
        root.piles[index] = tree.pile_numbers[slot] or _add_pile(tree, key, slot)
    _copy_home(table, root)
    root.in_suit, root.home = table.in_suit, height(table, HOME)
    root.parent, root.steps, root.committed, root.turned = NO_NODE, 0, False, False


@compiled
def write_table(context: Record, piles: Array, node: Record, tables: Array) -> None:
    """Write a node's position into an array of one table. A card that it turns is still hidden."""
    tables[0] = context.table
    table, end = tables[0], 0
    for index in range(WASTE + 1):
        pile = piles[node.piles[index]]
        table.start[index] = end
        for depth in range(pile.height):
            table.cards[end + depth] = pile.cards[depth]
        end += pile.height
    table.start[STOCK], table.start[HOME] = end, end + context.stock
    for index in range(end, DECK_SIZE):
        table.cards[index] = FACE_DOWN
    _copy_home(node, table)


@inlined
def _copy_home(source: Record, target: Record) -> None:
    for suit in range(4):
        target.runs[suit] = source.runs[suit]
        for copy in range(2):
            target.foundations[suit, copy] = source.foundations[suit, copy]


@inlined
def _begin_context(context: Record) -> None:
    context.nodes = context.waiting = context.rows = context.summed = 0
    context.piles, context.family = 1, context.table.family
    context.stock = height(context.table, STOCK)
    count_unseen(context.table, context.unseen)
    context.unseen_total = 0
    for rank in range(RANKS):
        context.unseen_ranks[rank] = 0
        for card in range(rank, CARDS, RANKS):
            context.unseen_ranks[rank] += context.unseen[card]
        context.unseen_total += context.unseen_ranks[rank]
    store(context.places, 0, load(_NOWHERE, 0, PLACE_BYTES))
    family.describe_stock(context)


@inlined
def fingerprint_of(tree: Tree, node: Record) -> np.uint64:
    """Tells apart the nodes of one tree, whatever the order of their piles."""
    total = np.uint64(0)
    for index in range(WASTE + 1):
        total += tree.piles[node.piles[index]].fingerprint
    return total | np.uint64(1)


@inlined
def has_room(tree: Tree) -> bool:
    """Whether the piles that one more move could make would fit."""
    context = tree.context[0]
    rows_fit = context.rows + 2 * MAX_PILE_FEATURES <= len(tree.rows)
    return bool(rows_fit & (context.piles + PILES_FOR_A_MOVE <= len(tree.piles)))


@inlined
def follow(tree: Tree, parent: int, move: int, node: Record) -> None:
    """Make `node`, which is the next free one, the position after a move."""
    source, target, count, back = parts_of(move)
    tree.nodes[tree.context[0].nodes] = tree.nodes[parent]
    node.parent, node.move = parent, move
    node.steps += steps_of(move)
    giver = node.piles[source]
    taker = giver if target == HOME else node.piles[target]
    node.piles[source] = _settled(tree, node, giver, count, taker, back)
    if target == HOME:
        family.send_home(tree.context[0], node, top_of(tree.piles[giver]))
        target = source
    else:
        node.piles[target] = _settled(tree, node, taker, back, giver, count)
    node.committed |= source == WASTE or node.home > tree.nodes[parent].home
    tops = tree.piles[node.piles[source]].top_class, tree.piles[node.piles[target]].top_class
    node.turned = BLANK in tops


@inlined
def _settled(tree: Tree, node: Record, base: int, lost: int, other: int, gained: int) -> int:
    """Like `_restacked`, less the cards that then go home by themselves."""
    number = _restacked(tree, base, lost, other, gained)
    leaving = family.cards_that_leave(tree.context[0], tree.piles[number])
    if leaving:
        family.send_home(tree.context[0], node, top_of(tree.piles[number]))
        number = _restacked(tree, number, leaving, number, 0)
    return number


@inlined
def _restacked(tree: Tree, base: int, lost: int, other: int, gained: int) -> int:
    """The number of the pile that `base` is without `lost` cards and with the top of `other`."""
    old, giver = tree.piles[base], tree.piles[other]
    key, kept, first = old.key, old.height - lost, giver.height - gained
    for index in range(old.height - 1, kept - 1, -1):
        key = (key - np.uint64(old.cards[index])) * _INVERSE
    for index in range(first, giver.height):
        key = key * GOLDEN + np.uint64(giver.cards[index])
    slot = _slot_of(tree, key)
    if tree.pile_numbers[slot]:
        return int(tree.pile_numbers[slot])
    pile = tree.piles[tree.context[0].piles]
    store(pile.cards, 0, load(old.cards, 0, PILE_ROOM))
    for index in range(gained):
        pile.cards[kept + index] = giver.cards[first + index]
    pile.height, pile.is_waste = kept + gained, old.is_waste
    return _add_pile(tree, key, slot)


@inlined
def _slot_of(tree: Tree, key: np.uint64) -> int:
    last = len(tree.pile_numbers) - 1
    slot = int(np.int64(key * GOLDEN >> np.uint64(32))) & last
    while tree.pile_numbers[slot] and tree.piles[tree.pile_numbers[slot]].key != key:
        slot = slot + 1 & last
    return slot


@inlined
def _add_pile(tree: Tree, key: np.uint64, slot: int) -> int:
    """Finish the next free pile, which has its cards, and return its number."""
    context = tree.context[0]
    number = tree.pile_numbers[slot] = context.piles
    context.piles += 1
    pile = tree.piles[number]
    pile.key, pile.fingerprint = key, mix(key)
    store(pile.places, 0, load(_NOWHERE, 0, PLACE_BYTES))
    pile.accepts = pile.needs_places = pile.visible = pile.in_reach = pile.linked = 0
    pile.run_heads = pile.run_tails = pile.units = pile.placeless = pile.top_class = 0
    pile.in_two = pile.in_three = pile.hidden = pile.sequences = pile.runs = pile.links = 0
    pile.first_row, pile.knots, pile.made = context.rows, 0, 0
    context.rows += family.describe_pile(context, pile, tree.rows[context.rows :])
    pile.end_row = context.rows
    return int(number)
