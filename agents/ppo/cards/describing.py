"""The card scorer's input. Trained weights depend on all of it, and on the shipped planner's.

A position has a *view*, which holds what the planner's network makes of it and its mobility, and a
bag of the planner's features. A move has the change in both, and its facts. A compound move is
described like a single one, and counts for the action that begins it.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from solitaire_gym.agents.features.facts import DEALS, FACTS, state_facts
from solitaire_gym.agents.features.offers import checked_masks, offered_moves
from solitaire_gym.agents.planner.network import MAX_ROWS
from solitaire_gym.agents.planner.nnue import sum_new_piles, values_and_units, with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.ppo.cards.bagging import (
    MOST_DROPPED,
    MOST_ROWS,
    write_bag,
    write_changed_rows,
)
from solitaire_gym.agents.ppo.cards.choices import CardChoices
from solitaire_gym.agents.ppo.cards.compounds import MOST_COMPOUNDS, list_compounds
from solitaire_gym.agents.ppo.cards.mobility import MOBILITY_SIZE, write_mobility
from solitaire_gym.agents.ppo.cards.reach import REACH_SIZE, write_reach
from solitaire_gym.agents.search.compound import parts_of, single, steps_of
from solitaire_gym.agents.search.records import SLOTS
from solitaire_gym.agents.search.tree import (
    PILES_FOR_A_MOVE,
    Tree,
    follow,
    new_tree,
    plant,
)
from solitaire_gym.agents.weights import Weights, name_for_scorers
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, pack, unpack
from solitaire_gym.envs.engine.rules import MAX_ACTIONS, action_of
from solitaire_gym.envs.engine.table import CHUNK, WASTE, Array, Record
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.jit.vectors import load, store
from solitaire_gym.envs.observations.reading import visible_tables

_UNITS = 32
# A view holds the network's last hidden layer, the mobility, and then these.
VALUE, _DEAL_VALUE, _LINKS, _EMPTY, _STAGE, _TURNS, _TURN_GAIN, _GOES_HOME, VIEW_SIZE = range(
    _UNITS + MOBILITY_SIZE, _UNITS + MOBILITY_SIZE + 9
)
MOVE_SIZE = VIEW_SIZE + FACTS
MOVE_SIZE_WITH_REACH = MOVE_SIZE + 2 * REACH_SIZE
"""A refined scorer in Spider also gets the reach after the move, and the change in it."""
_LENGTH = _STAGE
"""No move changes the stage, so in its row that place says how long a compound move is."""
_SUREST = 4.0
"""Log-odds are squeezed to less than this, since beyond it their differences hardly matter."""
_CHANGE_SCALE = 4
_MOST_LISTED = 2 * MAX_MOVES
_MOST_WAYS = 1 + MOST_COMPOUNDS
_NO_MASK = np.ones(MAX_ACTIONS, bool)
_ROWS_FOR_A_MOVE = 128
"""More than it takes on average."""
_NO_ROOM = -1, 0, 0
_FEWEST_FOR_A_THREAD = 128


class CardDescriber:
    """Raises `InputError` if no such network is shipped for the variant."""

    def __init__(
        self, variant: Variant, refined: bool = False, takes_compounds: bool = True
    ) -> None:
        self._variant, self.takes_compounds, self._desks = variant, takes_compounds, list[_Desk]()
        self._network = network_from(Weights.find(f"shipped:{name_for_scorers(variant, refined)}"))
        with_reach = refined and variant.family.moves_runs
        self.move_size = MOVE_SIZE_WITH_REACH if with_reach else MOVE_SIZE

    def __call__(self, boards: Array, masks: Array, threads: int = 1) -> CardChoices:
        """Describe the moves that are on offer. No hidden card is turned."""
        tables = visible_tables(self._variant, boards)
        masks = checked_masks(self._variant, masks, len(tables))
        count = max(min(threads, len(tables) // _FEWEST_FOR_A_THREAD), 1)
        while len(self._desks) < count:
            self._desks.append(_Desk(self._network, self.move_size))
        describe = partial(_Desk.describe, with_compounds=self.takes_compounds)
        if count == 1:
            return describe(self._desks[0], tables, masks)
        shares = np.array_split(tables, count), np.array_split(masks, count)
        with ThreadPoolExecutor(count) as pool:
            return CardChoices.joined(list(pool.map(describe, self._desks, *shares)))


class _Room(NamedTuple):
    """What `_describe` writes for the actions and the moves. It is used again and again."""

    positions: Array
    actions: Array
    is_valued: Array
    moves: Array
    owners: Array
    bags: Array
    rows: Array

    @classmethod
    def of(cls, moves: int, move_size: int) -> Self:
        positions, actions, owners = np.empty((3, moves), np.int64)
        described, bags = np.empty((moves, move_size), np.float32), np.empty((moves, 3), np.int64)
        rows = np.empty(moves * _ROWS_FOR_A_MOVE, np.uint16)
        return cls(positions, actions, np.empty(moves, bool), described, owners, bags, rows)


class _Desk:
    """The memory of one thread."""

    def __init__(self, network: Array, move_size: int) -> None:
        tree = with_sums(new_tree(PILES_FOR_A_MOVE * (MAX_ACTIONS + MOST_COMPOUNDS)), network)
        self._tree = tree._replace(seen=tree.seen[:0])  # Nothing is searched.
        self._network, self._room = network, _Room.of(MAX_MOVES, move_size)

    def describe(self, tables: Array, masks: Array, with_compounds: bool) -> CardChoices:
        views = np.zeros((len(tables), VIEW_SIZE), np.float32)
        bags = np.empty((len(tables), 3), np.int64)
        given = tables, masks, with_compounds, self._tree, self._network[0], views, bags
        while (ends := _describe(*given, self._room)) == _NO_ROOM:
            self._room = _Room.of(4 * len(self._room.moves), self._room.moves.shape[1])
        (offered, count, used), room = ends, self._room
        positions, actions = room.positions[:offered].copy(), room.actions[:offered].copy()
        return CardChoices(
            views,
            room.moves[:count].copy(),
            positions,
            actions,
            owners=room.owners[:count].copy(),
            rows=room.rows[:used].copy(),
            position_bags=bags,
            move_bags=room.bags[:count].copy(),
            is_allowed=masks[positions, actions],
            is_valued=room.is_valued[:offered].copy(),
        )


@inlined
def _list_moves(table: Record, mask: Array, moves: Array) -> tuple[int, int]:
    """Write those on offer with no mask, then any others. Returns where each lot ends."""
    valued, is_any_allowed = offered_moves(table, _NO_MASK, False, moves), False
    for move in moves[:valued]:
        is_any_allowed |= mask[action_of(table, move)]
    others = 0 if is_any_allowed else offered_moves(table, mask, False, moves[valued:])
    return valued, valued + others


@compiled
def _describe(
    tables: Array,
    masks: Array,
    with_compounds: bool,
    tree: Tree,
    network: Record,
    views: Array,
    bags: Array,
    room: _Room,
) -> tuple[int, int, int]:
    """Returns how many actions, moves and rows it wrote, or _NO_ROOM."""
    context, root, node = tree.context[0], tree.nodes[0], tree.nodes[1]
    singles, slots = scratch(_MOST_LISTED, np.int16), scratch(SLOTS, np.uint16)
    compounds, firsts = scratch(_MOST_WAYS, np.int64), scratch(_MOST_WAYS, np.int16)
    starts, tally = scratch(CHUNK, np.int64), scratch(MAX_ROWS, np.uint8)
    dropped, offered, count, used = scratch(MOST_DROPPED, np.uint16), 0, 0, 0
    reach, with_reach = scratch(REACH_SIZE, np.float32), room.moves.shape[1] > MOVE_SIZE
    for position in range(len(tables)):
        table, view = tables[position], views[position]
        valued, found = _list_moves(table, masks[position], singles)
        plant(tree, table)
        context.nodes = 1
        longer = list_compounds(tree, compounds[1:], firsts[1:]) if with_compounds else 0
        most = found + 2 * longer + 1  # A single move may be listed twice.
        if count + most > len(room.moves) or used + most * MOST_ROWS > len(room.rows):
            return _NO_ROOM
        _write_view(tree, network, root, view)
        view[_STAGE] = context.stage / 4
        if with_reach:
            write_reach(tree.piles, root, reach)
        store(slots, 0, load(context.last_slots, 0, SLOTS))
        used = write_bag(tree, slots, starts, room.rows, used, bags[position])
        for place, first in enumerate(singles[:found]):
            room.positions[offered], room.actions[offered] = position, action_of(table, first)
            room.is_valued[offered] = place < valued
            source, target, cards = unpack(first)
            compounds[0], firsts[0] = single(source, target, cards), first
            for index in range(longer + 1):
                if firsts[index] != first:
                    continue
                row, bag, room.owners[count] = room.moves[count], room.bags[count], offered
                count += 1
                bag[0] = bag[1] = bag[2] = used
                for column in range(len(row)):
                    row[column] = 0
                if first == DEAL:
                    row[VIEW_SIZE + DEALS] = 1
                    row[VALUE] = _CHANGE_SCALE * (view[_DEAL_VALUE] - view[VALUE])
                    continue
                follow(tree, 0, compounds[index], node)
                _write_change(tree, network, view, row)
                source, target, cards, _ = parts_of(compounds[index])
                state_facts(table, pack(source, target, cards), row[VIEW_SIZE:])
                if with_reach:
                    _write_reach_change(tree, reach, row[MOVE_SIZE:])
                row[_LENGTH] = np.log2(steps_of(compounds[index]))
                used = write_changed_rows(tree, slots, starts, tally, dropped, room.rows, bag)
            offered += 1
    return offered, count, used


@compiled
def _write_view(tree: Tree, network: Record, node: Record, view: Array) -> None:
    context = tree.context[0]
    sum_new_piles(tree, network)
    playing_on, dealing = values_and_units(context, tree.piles, tree.sums, network, node, view)
    write_mobility(context, tree.piles, node, tree.moves, view[_UNITS:])
    links, empty = node.home, 0
    for index in range(WASTE + 1):
        links += tree.piles[node.piles[index]].links
        empty += index < context.table.piles and tree.piles[node.piles[index]].height == 0
    view[VALUE] = _SUREST if node.home == DECK_SIZE else _squeezed(playing_on)
    view[_DEAL_VALUE] = _squeezed(dealing) if context.stock else 0.0
    view[_LINKS], view[_EMPTY] = links / 8, empty / 4


@inlined
def _squeezed(log_odds: float) -> float:
    return float(_SUREST * log_odds / np.sqrt(_SUREST**2 + log_odds**2))


@inlined
def _write_change(tree: Tree, network: Record, before: Array, change: Array) -> None:
    root, node = tree.nodes[0], tree.nodes[1]
    _write_view(tree, network, node, change)
    for index in range(_STAGE):
        change[index] -= before[index]
    for index in range(VALUE, _STAGE):
        change[index] *= _CHANGE_SCALE
    change[_TURNS], change[_TURN_GAIN] = node.turned, node.turned * change[VALUE]
    change[_GOES_HOME] = node.home > root.home


@inlined
def _write_reach_change(tree: Tree, before: Array, out: Array) -> None:
    write_reach(tree.piles, tree.nodes[1], out)
    for index in range(REACH_SIZE):
        out[REACH_SIZE + index] = 2 * (out[index] - before[index])
