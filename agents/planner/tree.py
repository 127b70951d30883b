"""The tree of a search: its memory, its root, and how a node follows from its parent."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.carries import MAX_CHILDREN
from solitaire_gym.agents.planner.network import BIAS_ROW, WIDTH, aligned_zeros
from solitaire_gym.agents.planner.records import (
    BLANK,
    CARDS,
    CONTEXT,
    MAX_PILE_FEATURES,
    NODE,
    PILE,
    PILE_ROOM,
    PLACE_BYTES,
    RANKS,
    SLOTS,
)
from solitaire_gym.agents.planner.unseen import count_unseen, hide
from solitaire_gym.agents.search.compound import parts_of, steps_of
from solitaire_gym.agents.search.transpositions import new_seen_set
from solitaire_gym.envs.engine.cards import rank_of, suit_of
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.table import HOME, STOCK, WASTE, Array, Record, Table, height
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.vectors import ABSENT, load, store

NO_NODE = -1
PILES_FOR_A_MOVE = 4
"""A move makes two piles, and two more if each then loses a complete suit."""
SITUATIONS = 1024

_INVERSE = np.uint64(pow(int(GOLDEN), -1, 2**64))
_PILE_KEY, _WASTE_KEY = np.uint64(1), np.uint64(2)
"""A pile's key is a polynomial in GOLDEN that starts from one of these, so a card is one step."""
_NOWHERE = np.full(PLACE_BYTES, ABSENT, np.uint8)
_ZEROS = np.zeros(WIDTH, np.int16)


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
    moves: Array
    rows: Array


def new_tree(capacity: int, move_cost: float = 0.002) -> Tree:
    """Room for a search of `capacity` nodes. Memory that is never touched costs nothing.

    A move must gain `move_cost`, in log-odds, to be worth making.
    """
    piles, context = capacity + 64 * PILES_FOR_A_MOVE, aligned_zeros(1, CONTEXT)
    context["move_cost"] = move_cost
    return Tree(
        context,
        np.zeros(capacity, NODE),
        aligned_zeros(piles, PILE),
        np.zeros(2 << piles.bit_length(), np.int32),
        new_seen_set(capacity),
        np.zeros(capacity, np.int64),
        np.zeros(SITUATIONS, np.int32),
        np.zeros(MAX_CHILDREN, np.int64),
        np.zeros(MAX_PILE_FEATURES, np.uint16),
    )


@compiled
def plant(tree: Tree, table: Table, network: Record) -> None:
    """Empty the tree, and make what a player sees of the table its root."""
    context = tree.context[0]
    for slot in range(len(tree.pile_numbers)):
        tree.pile_numbers[slot] = 0
    for slot in range(len(tree.seen)):
        tree.seen[slot] = 0
    for slot in range(len(tree.crowds)):
        tree.crowds[slot] = 0
    context.table = table
    hide(context.table)
    _begin_context(context, network)
    make_root(tree, context.table, network, tree.nodes[0])


@compiled
def make_root(tree: Tree, table: Table, network: Record, root: Record) -> None:
    """Make a node of a table that shows no hidden card, and has the stock of the planted one."""
    context = tree.context[0]
    for index in range(WASTE + 1):
        pile, key = tree.piles[context.piles], _WASTE_KEY if index == WASTE else _PILE_KEY
        pile.height, pile.is_waste = height(table, index), index == WASTE
        for depth in range(pile.height):
            pile.cards[depth] = table.cards[table.start[index] + depth]
            key = key * GOLDEN + np.uint64(pile.cards[depth])
        slot = _slot_of(tree, key)
        root.piles[index] = tree.pile_numbers[slot] or _add_pile(tree, network, key, slot)
    for suit in range(4):
        for copy in range(2):
            root.foundations[suit, copy] = table.foundations[suit, copy]
    root.in_suit, root.home = table.in_suit, height(table, HOME)
    root.parent, root.steps, root.committed, root.turned = NO_NODE, 0, False, False


@inlined
def _begin_context(context: Record, network: Record) -> None:
    context.nodes, context.waiting, context.piles = 0, 0, 1
    context.stock = height(context.table, STOCK)
    count_unseen(context.table, context.unseen)
    context.unseen_total = 0
    for rank in range(RANKS):
        context.unseen_ranks[rank] = 0
        for card in range(rank, CARDS, RANKS):
            context.unseen_ranks[rank] += context.unseen[card]
        context.unseen_total += context.unseen_ranks[rank]
    store(context.places, 0, load(_NOWHERE, 0, PLACE_BYTES))
    store(context.last_sum, 0, load(network.rows, BIAS_ROW, WIDTH))
    for slot in range(SLOTS):
        context.last_slots[slot] = 0
    family.describe_stock(context)


@inlined
def fingerprint_of(tree: Tree, node: Record) -> np.uint64:
    """Tells apart the nodes of one tree, whatever the order of their piles."""
    total = np.uint64(0)
    for index in range(WASTE + 1):
        total += tree.piles[node.piles[index]].fingerprint
    return total | np.uint64(1)


@inlined
def follow(tree: Tree, network: Record, parent: int, move: int, node: Record) -> None:
    """Make `node`, which is the next free one, the position after a move."""
    source, target, count, back = parts_of(move)
    tree.nodes[tree.context[0].nodes] = tree.nodes[parent]
    node.parent, node.move = parent, move
    node.steps += steps_of(move)
    giver = node.piles[source]
    taker = giver if target == HOME else node.piles[target]
    node.piles[source] = _settled(tree, network, node, giver, count, taker, back)
    if target == HOME:
        card = tree.piles[giver].cards[tree.piles[giver].height - 1]
        heights = node.foundations[suit_of(card)]
        heights[0 if heights[0] == rank_of(card) - 1 else 1] += 1
        node.home += 1
        target = source
    else:
        node.piles[target] = _settled(tree, network, node, taker, back, giver, count)
    node.committed |= source == WASTE or node.home > tree.nodes[parent].home
    tops = tree.piles[node.piles[source]].top_class, tree.piles[node.piles[target]].top_class
    node.turned = BLANK in tops


@inlined
def _settled(
    tree: Tree, network: Record, node: Record, base: int, lost: int, other: int, gained: int
) -> int:
    """Like `_restacked`, less the cards that then go home by themselves."""
    number = _restacked(tree, network, base, lost, other, gained)
    leaving = family.cards_that_leave(tree.context[0], tree.piles[number])
    if leaving:
        node.home += leaving
        number = _restacked(tree, network, number, leaving, number, 0)
    return number


@inlined
def _restacked(tree: Tree, network: Record, base: int, lost: int, other: int, gained: int) -> int:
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
    return _add_pile(tree, network, key, slot)


@inlined
def _slot_of(tree: Tree, key: np.uint64) -> int:
    last = len(tree.pile_numbers) - 1
    slot = int(np.int64(key * GOLDEN >> np.uint64(32))) & last
    while tree.pile_numbers[slot] and tree.piles[tree.pile_numbers[slot]].key != key:
        slot = slot + 1 & last
    return slot


@inlined
def _add_pile(tree: Tree, network: Record, key: np.uint64, slot: int) -> int:
    """Finish the next free pile, which has its cards, and return its number."""
    context = tree.context[0]
    number = tree.pile_numbers[slot] = context.piles
    context.piles += 1
    pile = tree.piles[number]
    pile.key, pile.fingerprint = key, mix(key)
    _sum_rows(context, network, pile, tree.rows)
    return int(number)


@compiled
def _sum_rows(context: Record, network: Record, pile: Record, rows: Array) -> None:
    count, total = describe_afresh(context, pile, rows), load(_ZEROS, 0, WIDTH)
    for index in range(count):
        total += load(network.rows, rows[index], WIDTH)
    store(pile.sum, 0, total)


@inlined
def describe_afresh(context: Record, pile: Record, rows: Array) -> int:
    """Describe a pile from its cards alone. Write its features' rows, and return their number."""
    store(pile.places, 0, load(_NOWHERE, 0, PLACE_BYTES))
    pile.accepts = pile.needs_places = pile.visible = pile.in_reach = pile.linked = 0
    pile.run_heads = pile.run_tails = pile.units = pile.placeless = pile.top_class = 0
    pile.in_two = pile.in_three = pile.hidden = pile.sequences = pile.runs = pile.links = 0
    return family.describe_pile(context, pile, rows)
