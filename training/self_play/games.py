"""Games that the search plays by itself, turned into samples for its value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import DEALING, PLAYING_ON, probability
from solitaire_gym.agents.planner.nnue import FOUND, search, search_each
from solitaire_gym.agents.planner.unseen import imagine_each
from solitaire_gym.agents.planner.values import (
    NetworkValue,
    Searches,
    Thought,
    Trees,
    Value,
    searches,
    write_node_board,
)
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.envs.observations.board import BOARD_SIZE

SAMPLE = np.dtype([("board", np.int8, BOARD_SIZE), ("output", np.int32), ("target", np.float32)])
"""What one of a position's two values should be, as a probability."""

_MAX_SEARCHES = 3 * DECK_SIZE
"""Each leaf turns or deals a card, takes one from the waste, or sends one home."""
_DECISION = np.dtype(
    [
        ("value", np.float32),  # Of the chosen leaf.
        ("so_far", np.float32),  # The result, had the game ended there.
        ("imagined", np.float32),  # The total of the values after imagined deals.
        ("trials", np.int32),  # How many were imagined.
        ("expected", np.float32),  # The mean value at sight of what might come up, or 0.
        ("luck", np.float32),  # How much better than that the real and imagined cards looked.
    ]
)


class Settings(NamedTuple):
    """How a game is played and what its samples teach."""

    patience: int
    td_lambda: float
    win_weight: float
    """A win counts 1, and a loss its progress times 1 less this."""
    sampled_deals: int
    """The target for a deal is averaged over the real one and this many imagined ones."""
    luck_samples: int = 0
    """The luck of the cards that come up is judged against this many others, and left out."""
    myopia: float = 0.0
    """The share of each target that is the progress so far. It gets an untrained network going."""


class Start(NamedTuple):
    """A game to be played."""

    tables: Array
    """An array of one."""
    seed: np.uint64


class Played(NamedTuple):
    samples: Array
    """Two for each search: a position on the way to the chosen leaf, and that leaf."""
    steps: int
    won: bool


class SelfPlayer:
    """Plays with at most this patience. Threads may share it if its value is a `NetworkValue`."""

    def __init__(self, value: Value, patience: int) -> None:
        self._value, self._capacity = value, MOST_NODES * patience
        self._free_trees: list[tuple[Trees, Trees]] = []

    def play(self, starts: Sequence[Start], settings: Settings) -> list[Played]:
        games = [_new_game(start, settings) for start in starts]
        self._value.think(map(self._thought, games), self._capacity)
        return [_played(game) for game in games]

    def _thought(self, game: "_Game") -> Thought:
        try:
            trees, roots = self._free_trees.pop()
        except IndexError:
            trees, roots = Trees(self._capacity), Trees(1)
        if isinstance(self._value, NetworkValue):
            network = self._value.network
            _play_alone(game, trees.first_for(network), roots.first_for(network), network[0])
        else:
            yield from _play_in_turns(game, trees, roots)
        self._free_trees.append((trees, roots))


class _Game(NamedTuple):
    tables: Array
    seed: np.uint64
    settings: Settings
    made: Array
    """Holds the number of decisions so far."""
    decisions: Array
    samples: Array
    trials: Array
    """Room for the imagined tables of one decision."""
    found: Array


def _new_game(start: Start, settings: Settings) -> _Game:
    tables, most = start.tables.copy(), max(settings.sampled_deals, settings.luck_samples)
    tables["moves"] = 0
    notes = (
        np.zeros(1, int),
        np.zeros(_MAX_SEARCHES, _DECISION),
        np.empty(2 * _MAX_SEARCHES, SAMPLE),
    )
    return _Game(tables, start.seed, settings, *notes, np.empty(most, TABLE), np.empty(most, FOUND))


def _play_in_turns(game: _Game, trees: Trees, roots: Trees) -> Thought:
    while not rules.is_won(game.tables[0]):
        yield (own := searches(game.tables, game.settings.patience, trees))
        _note_luck(game, own.found["at_sight"][0])
        if (leaf := int(own.found["leaf"][0])) == NO_NODE:
            return
        glances, trials = _take_leaf(game, trees[0], leaf)
        yield Searches(game.trials[:glances], 0, roots, game.found)
        _note_glances(game, glances)
        yield own._replace(tables=game.trials[:trials], found=game.found)
        _note_trials(game, trials)


@compiled
def _play_alone(game: _Game, tree: Tree, root: Tree, network: Record) -> None:
    """`_play_in_turns` with no return to Python, so that threads need not wait for each other."""
    while not rules.is_won(game.tables[0]):
        leaf = search(tree, game.tables[0], network, game.settings.patience)
        _note_luck(game, tree.nodes[0].playing_on)
        if leaf == NO_NODE:
            return
        glances, trials = _take_leaf(game, tree, leaf)
        search_each(root, game.trials[:glances], network, 0, game.found)
        _note_glances(game, glances)
        search_each(tree, game.trials[:trials], network, game.settings.patience, game.found)
        _note_trials(game, trials)


@compiled
def _take_leaf(game: _Game, tree: Tree, leaf: int) -> tuple[int, int]:
    """Note a decision and play it. Returns how many imagined tables to value, and to search."""
    count, table, deals = game.made[0], game.tables[0], tree.nodes[leaf].deals
    decision, draw = game.decisions[count], mix(game.seed + np.uint64(count + 1) * GOLDEN)
    game.made[0] += 1
    _sample(tree, _on_the_way(tree, leaf, draw), PLAYING_ON, game.samples[2 * count])
    _sample(tree, leaf, DEALING if deals else PLAYING_ON, game.samples[2 * count + 1])
    glances = game.settings.luck_samples * (deals or tree.nodes[leaf].turned)
    trials, line = game.settings.sampled_deals * deals, scratch(MAX_LINE, np.int16)
    if glances or trials:
        seen = scratch(1, TABLE)
        seen[0] = tree.context[0].table
        play_to(tree.nodes, leaf, seen[0], line)
        imagine_each(seen[0], deals, mix(draw), 0, game.trials[: max(glances, trials)])
    play_to(tree.nodes, leaf, table, line)
    decision.value = probability(tree.nodes[leaf].value)
    decision.so_far = _result(table, game.settings.win_weight)
    if deals:
        rules.play(table, DEAL)
    return glances, trials


@compiled
def _note_glances(game: _Game, glances: int) -> None:
    decision = game.decisions[game.made[0] - 1]
    for index in range(glances):
        decision.expected += probability(game.found[index].at_sight) / glances


@compiled
def _note_luck(game: _Game, at_sight: float) -> None:
    """After the latest decision, cards have come up that give the position this value."""
    decision = game.decisions[max(game.made[0] - 1, 0)]
    if decision.expected:
        decision.luck += probability(at_sight) - decision.expected


@compiled
def _note_trials(game: _Game, trials: int) -> None:
    decision = game.decisions[game.made[0] - 1]
    for index in range(trials):
        found, ended = game.found[index], _result(game.trials[index], game.settings.win_weight)
        decision.imagined += ended if found.leaf == NO_NODE else probability(found.value)
        _note_luck(game, found.at_sight)
    decision.trials = trials


def _played(game: _Game) -> Played:
    _write_targets(game)
    samples, table = game.samples[: 2 * game.made[0]].copy(), game.tables[0]
    return Played(samples, max(int(table["moves"]), 1), rules.is_won(table))


@compiled
def _write_targets(game: _Game) -> None:
    """By TD(lambda), from the end of the game back."""
    settings, samples = game.settings, game.samples
    target = _result(game.tables[0], settings.win_weight)
    for index in range(game.made[0] - 1, -1, -1):
        decision = game.decisions[index]
        target = (target + decision.imagined - decision.luck) / (1 + decision.trials)
        target += settings.myopia * (decision.so_far - target)
        samples[2 * index + 1].target = target
        target = settings.td_lambda * target + (1 - settings.td_lambda) * decision.value
        samples[2 * index].target = target


@inlined
def _on_the_way(tree: Tree, leaf: int, draw: np.uint64) -> int:
    """One of the nodes from the root to a leaf, each as likely."""
    depth, node = 0, leaf
    while node:
        depth, node = depth + 1, tree.nodes[node].parent
    first = 0 if tree.nodes[leaf].deals else 1
    for _ in range(first + np.int64(draw % np.uint64(depth + 1 - first))):
        leaf = tree.nodes[leaf].parent
    return leaf


@inlined
def _sample(tree: Tree, node: int, output: int, sample: Record) -> None:
    write_node_board(tree, node, sample.board)
    sample.output = output


@inlined
def _result(table: Table, win_weight: float) -> float:
    return 1.0 if rules.is_won(table) else (1 - win_weight) * family.progress(table)
