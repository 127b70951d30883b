"""The card scorer's input. Trained weights depend on all of it, and on the shipped planner's.

A position has a *view*, which holds what the planner's network makes of it and its mobility, and a
bag of the planner's features. A move has the change in both, and its facts.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from solitaire_gym.agents.features.choices import Choices
from solitaire_gym.agents.features.facts import DEALS, FACTS, state_facts
from solitaire_gym.agents.features.offers import checked_masks, offered_moves
from solitaire_gym.agents.planner.network import MAX_ROWS
from solitaire_gym.agents.planner.nnue import sum_new_piles, values_and_units, with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.ppo.cards.mobility import MOBILITY_SIZE, write_mobility
from solitaire_gym.agents.search.compound import single
from solitaire_gym.agents.search.records import CARDS, MAX_PILE_FEATURES, SLOT_BLOCKS, SLOTS
from solitaire_gym.agents.search.tree import (
    PILES_FOR_A_MOVE,
    Tree,
    follow,
    new_tree,
    plant,
)
from solitaire_gym.agents.weights import Weights, name_for_scorers
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES, unpack
from solitaire_gym.envs.engine.rules import MAX_ACTIONS, action_of, legal_moves
from solitaire_gym.envs.engine.table import CHUNK, WASTE, Array, Record
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import lowest_bit, scratch
from solitaire_gym.envs.jit.vectors import differences, load, store
from solitaire_gym.envs.observations.reading import visible_tables

_UNITS = 32
# A view holds the network's last hidden layer, the mobility, and then these.
VALUE, _DEAL_VALUE, _LINKS, _EMPTY, _STAGE, _TURNS, _TURN_GAIN, _GOES_HOME, VIEW_SIZE = range(
    _UNITS + MOBILITY_SIZE, _UNITS + MOBILITY_SIZE + 9
)
MOVE_SIZE = VIEW_SIZE + FACTS
_SUREST = 4.0
"""Log-odds are squeezed to less than this, since beyond it their differences hardly matter."""
_CHANGE_SCALE = 4
_MOST_ROWS = 2 * (MAX_PILE_FEATURES + SLOTS)
"""In one bag."""
_MOST_LISTED = 2 * MAX_MOVES
_NO_MASK = np.ones(MAX_ACTIONS, bool)
_MOST_DROPPED = MAX_PILE_FEATURES + SLOTS
_FEWEST_FOR_A_THREAD = 128


@dataclass(frozen=True)
class CardChoices(Choices):
    """Its summaries are views."""

    rows: Array
    position_bags: Array
    move_bags: Array
    is_allowed: Array
    """Masked moves are described too, for a value that no mask changes: PPO asks without one."""
    is_valued: Array
    """False for a move that is on offer only because the mask leaves no other."""

    def part(self, games: slice) -> Self:
        rows = self.rows_of(games)
        return replace(
            super().part(games),
            position_bags=self.position_bags[games],
            move_bags=self.move_bags[rows],
            is_allowed=self.is_allowed[rows],
            is_valued=self.is_valued[rows],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The reverse of `part`, for parts that each have their own rows."""
        moved, games, rows = [], 0, 0
        for part in parts:
            bags = {"position_bags": part.position_bags + rows, "move_bags": part.move_bags + rows}
            moved.append(replace(part, positions=part.positions + games, **bags))
            games, rows = games + len(part.summaries), rows + len(part.rows)
        return cls(*(np.concatenate([vars(p)[each.name] for p in moved]) for each in fields(cls)))


class CardDescriber:
    """Raises `InputError` if no planner is shipped for the variant."""

    def __init__(self, variant: Variant) -> None:
        self._variant, self._desks = variant, list[_Desk]()
        self._network = network_from(Weights.find(f"shipped:{name_for_scorers(variant)}"))

    def __call__(self, boards: Array, masks: Array, threads: int = 1) -> CardChoices:
        """Describe the moves that are on offer. No hidden card is turned."""
        tables = visible_tables(self._variant, boards)
        masks = checked_masks(self._variant, masks, len(tables))
        count = max(min(threads, len(tables) // _FEWEST_FOR_A_THREAD), 1)
        self._desks += [_Desk(self._network) for _ in range(count - len(self._desks))]
        if count == 1:
            return self._desks[0].describe(tables, masks)
        shares = np.array_split(tables, count), np.array_split(masks, count)
        with ThreadPoolExecutor(count) as pool:
            return CardChoices.joined(list(pool.map(_Desk.describe, self._desks, *shares)))


class _Desk:
    """The memory of one thread."""

    def __init__(self, network: Array) -> None:
        tree = with_sums(new_tree(PILES_FOR_A_MOVE * MAX_ACTIONS), network)
        self._tree = tree._replace(seen=tree.seen[:0])  # Nothing is searched.
        self._network, self._rows = network, np.empty(16 * _MOST_ROWS, np.uint16)

    def describe(self, tables: Array, masks: Array) -> CardChoices:
        size, most = len(tables), _count_moves(tables)
        views, own_bags = np.zeros((size, VIEW_SIZE), np.float32), np.empty((size, 3), np.int64)
        moves, bags = np.empty((most, MOVE_SIZE), np.float32), np.empty((most, 3), np.int64)
        (positions, actions), is_valued = np.empty((2, most), np.int64), np.empty(most, bool)
        while True:
            out = views, moves, positions, actions, is_valued, self._rows, own_bags, bags
            count, used = _describe(tables, masks, self._tree, self._network[0], out)
            if count >= 0:
                break
            self._rows = np.empty(4 * len(self._rows), np.uint16)
        offered = moves[:count], positions[:count], actions[:count]
        bagged = self._rows[:used].copy(), own_bags, bags[:count]
        return CardChoices(views, *offered, *bagged, masks[offered[1:]], is_valued[:count])


@compiled
def _count_moves(tables: Array) -> int:
    moves, count = scratch(MAX_MOVES, np.int16), 0
    for position in range(len(tables)):
        count += legal_moves(tables[position], moves)
    return count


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
    tables: Array, masks: Array, tree: Tree, network: Record, out: tuple[Array, ...]
) -> tuple[int, int]:
    """Returns the number of moves, or -1 if `rows` is too small, and how much of that is used."""
    views, described, positions, actions, is_valued, rows, own_bags, bags = out
    context, root, node = tree.context[0], tree.nodes[0], tree.nodes[1]
    moves, slots = scratch(_MOST_LISTED, np.int16), scratch(SLOTS, np.uint16)
    starts, tally = scratch(CHUNK, np.int64), scratch(MAX_ROWS, np.uint8)
    dropped, count, used = scratch(_MOST_DROPPED, np.uint16), 0, 0
    for position in range(len(tables)):
        table, view = tables[position], views[position]
        valued, found = _list_moves(table, masks[position], moves)
        if used + (found + 1) * _MOST_ROWS > len(rows):
            return -1, 0
        plant(tree, table)
        context.nodes = 1
        _write_view(tree, network, root, view)
        view[_STAGE] = context.stage / 4
        store(slots, 0, load(context.last_slots, 0, SLOTS))
        used = _write_bag(tree, slots, starts, rows, used, own_bags[position])
        for place, move in enumerate(moves[:found]):
            is_valued[count] = place < valued
            row, bag = described[count], bags[count]
            positions[count], actions[count] = position, action_of(table, move)
            count += 1
            bag[0] = bag[1] = bag[2] = used
            for index in range(MOVE_SIZE):
                row[index] = 0
            if move == DEAL:
                row[VIEW_SIZE + DEALS] = 1
                row[VALUE] = _CHANGE_SCALE * (view[_DEAL_VALUE] - view[VALUE])
                continue
            source, target, cards = unpack(move)
            follow(tree, 0, single(source, target, cards), node)
            _write_change(tree, network, view, row)
            state_facts(table, move, row[VIEW_SIZE:])
            used = _write_changed_rows(tree, slots, starts, tally, dropped, rows, bag)
    return count, used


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
def _write_bag(tree: Tree, slots: Array, starts: Array, rows: Array, used: int, bag: Array) -> int:
    """Write all the root's features, and note in `starts` where those of each pile begin."""
    bag[0] = used
    for index in range(WASTE + 1):
        starts[index] = used
        used = _add_rows(tree, tree.nodes[0].piles[index], rows, used)
    starts[WASTE + 1] = used
    for row in slots:
        rows[used] = row
        used += row != 0
    bag[1] = bag[2] = used
    return used


@inlined
def _add_rows(tree: Tree, number: int, rows: Array, used: int) -> int:
    """Add a pile's features, and return where they end."""
    for row in tree.rows[tree.piles[number].first_row : tree.piles[number].end_row]:
        rows[used] = row
        used += 1
    return used


@inlined
def _write_changed_rows(
    tree: Tree, slots: Array, starts: Array, tally: Array, dropped: Array, rows: Array, bag: Array
) -> int:
    """Complete the bag of the features that a move adds and drops. Returns where it ends."""
    context, root, node = tree.context[0], tree.nodes[0], tree.nodes[1]
    end, old = bag[0], 0
    for index in range(WASTE + 1):
        if node.piles[index] != root.piles[index]:
            for row in rows[starts[index] : starts[index + 1]]:
                dropped[old] = row
                tally[row] += 1
                old += 1
            end = _add_rows(tree, node.piles[index], rows, end)
    added, lost = np.uint64(bag[0]), np.uint64(0)
    for row in rows[bag[0] : end]:  # What the piles had before and after cancels out.
        rows[added] = row
        added += np.uint64(tally[row] == 0)
        tally[row] -= tally[row] > 0
    for row in dropped[:old]:
        dropped[lost] = row
        lost += np.uint64(tally[row] > 0)
        tally[row] -= tally[row] > 0
    for block in range(SLOT_BLOCKS):
        changed = differences(load(slots, block, CARDS), load(context.last_slots, block, CARDS))
        while changed:
            slot = block * CARDS + lowest_bit(changed)
            rows[added], dropped[lost] = context.last_slots[slot], slots[slot]
            added += np.uint64(rows[added] != 0)
            lost += np.uint64(dropped[lost] != 0)
            changed &= changed - 1
    for index in range(lost):
        rows[added + np.uint64(index)] = dropped[index]
    bag[1], bag[2] = added, added + lost
    return int(bag[2])
