"""Games that the search plays by itself, turned into samples for its value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner.nnue import search, search_each
from solitaire_gym.agents.planner.values import (
    NetworkValue,
    Searches,
    Thought,
    Trees,
    Value,
    searches,
)
from solitaire_gym.agents.search.best_first import MOST_NODES
from solitaire_gym.agents.search.tree import NO_NODE, Tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.training.self_play.targets import (
    NotedGame,
    Settings,
    goes_on,
    new_game,
    note_glances,
    note_luck,
    note_trials,
    take_leaf,
    write_targets,
)


class Start(NamedTuple):
    """A game to be played."""

    tables: Array
    """An array of one."""
    seed: np.uint64
    is_restart: bool = False
    """Whether it begins in the middle of an earlier game."""


class Played(NamedTuple):
    samples: Array
    """Two for each search: a position on the way to the chosen leaf, and that leaf."""
    steps: int
    won: bool | None
    """None for a restart or a game that may stop early, so that the others are a fair sample."""
    is_restart: bool


class SelfPlayer:
    """Plays with at most this patience. Threads may share it if its value is a `NetworkValue`."""

    def __init__(self, value: Value, patience: int) -> None:
        self._value, self._capacity = value, MOST_NODES * patience
        self._free_trees: list[tuple[Trees, Trees]] = []

    def play(self, starts: Sequence[Start], settings: Settings) -> list[Played]:
        games = [new_game(start.tables, start.seed, settings) for start in starts]
        self._value.think(map(self._thought, games), self._capacity)
        return [_played(game, start.is_restart) for game, start in zip(games, starts, strict=True)]

    def _thought(self, game: NotedGame) -> Thought:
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


def _play_in_turns(game: NotedGame, trees: Trees, roots: Trees) -> Thought:
    while goes_on(game):
        yield (own := searches(game.tables, game.settings.patience, trees))
        note_luck(game, own.found["at_sight"][0])
        if (leaf := int(own.found["leaf"][0])) == NO_NODE:
            return
        glances, trials = take_leaf(game, trees[0], leaf)
        yield Searches(game.trials[:glances], 0, roots, game.found)
        note_glances(game, glances)
        yield own._replace(tables=game.trials[:trials], found=game.found)
        note_trials(game, trials)


@compiled
def _play_alone(game: NotedGame, tree: Tree, root: Tree, network: Record) -> None:
    """`_play_in_turns` with no return to Python, so that threads need not wait for each other."""
    while goes_on(game):
        leaf = search(tree, game.tables[0], network, game.settings.patience)
        note_luck(game, tree.nodes[0].playing_on)
        if leaf == NO_NODE:
            return
        glances, trials = take_leaf(game, tree, leaf)
        search_each(root, game.trials[:glances], network, 0, game.found)
        note_glances(game, glances)
        search_each(tree, game.trials[:trials], network, game.settings.patience, game.found)
        note_trials(game, trials)


def _played(game: NotedGame, is_restart: bool) -> Played:
    write_targets(game)
    samples, table = game.samples[: 2 * game.made[0]].copy(), game.tables[0]
    won = rules.is_won(table) if game.settings.sure_value == 1 and not is_restart else None
    return Played(samples, max(int(table["moves"]), 1), won, is_restart)
