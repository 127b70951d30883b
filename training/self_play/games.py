"""Games that the search plays by itself, turned into samples for its value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner.network import probability
from solitaire_gym.agents.planner.nnue import FOUND, search, search_each
from solitaire_gym.agents.planner.unseen import hide, imagine_each
from solitaire_gym.agents.planner.values import (
    NetworkValue,
    Searches,
    Thought,
    Trees,
    Value,
    searches,
)
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import TABLE, Array, Record
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch
from solitaire_gym.training.self_play.comparisons import (
    Comparisons,
    imagine_rivals,
    new_comparisons,
    note_rivals,
)
from solitaire_gym.training.self_play.targets import SAMPLE, result_of, worth_of, write_sample

_MAX_SEARCHES = 3 * DECK_SIZE
"""Each leaf turns or deals a card, takes one from the waste, or sends one home."""
_DECISION = np.dtype(
    [
        ("value", np.float32),  # Of the chosen leaf.
        ("so_far", np.float32),  # The result, had the game ended there.
        ("imagined", np.float32),  # The total of the values after imagined deals.
        ("trials", np.int32),  # How many were imagined.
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
    myopia: float = 0.0
    """The share of each target that is the progress so far. It gets an untrained network going."""
    rivals: int = 0
    """The most leaves that are compared at a decision."""
    rival_patience: int = 1
    rival_weight: float = 1.0


class Start(NamedTuple):
    """A game to be played."""

    tables: Array
    """An array of one."""
    seed: np.uint64


class Played(NamedTuple):
    samples: Array
    """Two for each search: a position on the way to its leaf, and that leaf. Then the rivals."""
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
            trees = self._free_trees.pop()
        except IndexError:
            trees = Trees(self._capacity), Trees(MOST_NODES * game.settings.rival_patience)
        if isinstance(self._value, NetworkValue):
            own, small = (each.first_for(self._value.network) for each in trees)
            _play_alone(game, own, small, self._value.network[0])
        else:
            yield from _play_in_turns(game, *trees)
        self._free_trees.append(trees)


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
    comparisons: Comparisons


def _new_game(start: Start, settings: Settings) -> _Game:
    tables, most = start.tables.copy(), settings.sampled_deals
    tables["moves"] = 0
    notes = (
        np.zeros(1, int),
        np.zeros(_MAX_SEARCHES, _DECISION),
        np.empty(2 * _MAX_SEARCHES, SAMPLE),
    )
    trials = np.empty(most, TABLE), np.empty(most, FOUND)
    comparisons = new_comparisons(_MAX_SEARCHES, settings.rivals)
    return _Game(tables, start.seed, settings, *notes, *trials, comparisons)


def _play_in_turns(game: _Game, trees: Trees, small_trees: Trees) -> Thought:
    settings, rivals = game.settings, game.comparisons
    while not rules.is_won(game.tables[0]):
        yield (own := searches(game.tables, settings.patience, trees))
        if (leaf := int(own.found["leaf"][0])) == NO_NODE:
            return
        trials, compared = _take_leaf(game, trees[0], leaf)
        if trials:
            yield own._replace(tables=game.trials[:trials], found=game.found)
        if compared:
            tables = rivals.tables[:compared]
            yield Searches(tables, settings.rival_patience, small_trees, rivals.found)
        _note_searches(game, trials, compared)


@compiled
def _play_alone(game: _Game, tree: Tree, small: Tree, network: Record) -> None:
    """`_play_in_turns` with no return to Python, so that threads need not wait for each other."""
    settings, rivals = game.settings, game.comparisons
    while not rules.is_won(game.tables[0]):
        leaf = search(tree, game.tables[0], network, settings.patience)
        if leaf == NO_NODE:
            return
        trials, compared = _take_leaf(game, tree, leaf)
        search_each(tree, game.trials[:trials], network, settings.patience, game.found)
        search_each(small, rivals.tables[:compared], network, settings.rival_patience, rivals.found)
        _note_searches(game, trials, compared)


@compiled
def _take_leaf(game: _Game, tree: Tree, leaf: int) -> tuple[int, int]:
    """Note a decision and play it. Returns how many trials, and rivals, are to be searched."""
    count, table, deals = game.made[0], game.tables[0], tree.nodes[leaf].deals
    decision, draw = game.decisions[count], mix(game.seed + np.uint64(count + 1) * GOLDEN)
    game.made[0] += 1
    write_sample(tree, _on_the_way(tree, leaf, draw), False, game.samples[2 * count])
    write_sample(tree, leaf, deals, game.samples[2 * count + 1])
    compared = imagine_rivals(game.comparisons, tree, leaf, mix(~draw), game.settings.rival_weight)
    play_to(tree.nodes, leaf, table, scratch(MAX_LINE, np.int16))
    decision.value = probability(tree.nodes[leaf].value)
    decision.so_far = result_of(table, game.settings.win_weight)
    if not deals:
        return 0, compared
    seen = scratch(1, TABLE)
    seen[0] = table
    hide(seen[0])
    imagine_each(seen[0], True, mix(draw), 0, game.trials)
    rules.play(table, DEAL)
    return len(game.trials), compared


@compiled
def _note_searches(game: _Game, trials: int, compared: int) -> None:
    decision, win_weight = game.decisions[game.made[0] - 1], game.settings.win_weight
    for index in range(trials):
        decision.imagined += worth_of(game.found[index], game.trials[index], win_weight)
    decision.trials = trials
    note_rivals(game.comparisons, compared, win_weight)


def _played(game: _Game) -> Played:
    _write_targets(game)
    rivals, table = game.comparisons, game.tables[0]
    parts = game.samples[: 2 * game.made[0]], rivals.samples[: rivals.made[0]]
    samples = np.concatenate(parts, dtype=SAMPLE)
    return Played(samples, max(int(table["moves"]), 1), rules.is_won(table))


@compiled
def _write_targets(game: _Game) -> None:
    """By TD(lambda), from the end of the game back."""
    settings, samples = game.settings, game.samples
    target = result_of(game.tables[0], settings.win_weight)
    for index in range(game.made[0] - 1, -1, -1):
        decision = game.decisions[index]
        target = (target + decision.imagined) / (1 + decision.trials)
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
