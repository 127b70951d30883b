"""What self-play notes during a game, and the targets that it makes of that."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import DEALING, PLAYING_ON, probability
from solitaire_gym.agents.planner.nnue import FOUND
from solitaire_gym.agents.planner.unseen import imagine_each
from solitaire_gym.agents.planner.values import write_node_board
from solitaire_gym.agents.search.best_first import MAX_LINE, play_to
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
_ONE_PLAYED_OUT_IN = 8
"""Such games teach the endings, and show whether the sure values are right."""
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
    sure_value: float = 1.0
    """The game stops at a leaf whose value is above this, since the rest would teach little."""
    myopia: float = 0.0
    """The share of each target that is the progress so far. It gets an untrained network going."""


class NotedGame(NamedTuple):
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


def new_game(tables: Array, seed: np.uint64, settings: Settings) -> NotedGame:
    tables, most = tables.copy(), max(settings.sampled_deals, settings.luck_samples)
    tables["moves"] = 0
    if seed % _ONE_PLAYED_OUT_IN == 0:
        settings = settings._replace(sure_value=1.0)
    notes = (
        np.zeros(1, int),
        np.zeros(_MAX_SEARCHES, _DECISION),
        np.empty(2 * _MAX_SEARCHES, SAMPLE),
    )
    return NotedGame(tables, seed, settings, *notes, np.empty(most, TABLE), np.empty(most, FOUND))


@compiled
def goes_on(game: NotedGame) -> bool:
    return not (rules.is_won(game.tables[0]) or _seems_won(game))


@compiled
def take_leaf(game: NotedGame, tree: Tree, leaf: int) -> tuple[int, int]:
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
def note_glances(game: NotedGame, glances: int) -> None:
    decision = game.decisions[game.made[0] - 1]
    for index in range(glances):
        decision.expected += probability(game.found[index].at_sight) / glances


@compiled
def note_luck(game: NotedGame, at_sight: float) -> None:
    """After the latest decision, cards have come up that give the position this value."""
    decision = game.decisions[max(game.made[0] - 1, 0)]
    if decision.expected:
        decision.luck += probability(at_sight) - decision.expected


@compiled
def note_trials(game: NotedGame, trials: int) -> None:
    decision = game.decisions[game.made[0] - 1]
    for index in range(trials):
        found, ended = game.found[index], _result(game.trials[index], game.settings.win_weight)
        decision.imagined += ended if found.leaf == NO_NODE else probability(found.value)
        note_luck(game, found.at_sight)
    decision.trials = trials


@compiled
def write_targets(game: NotedGame) -> None:
    """By TD(lambda), from the end of the game back."""
    settings, samples = game.settings, game.samples
    target = _result(game.tables[0], settings.win_weight)
    if _seems_won(game):
        target = game.decisions[game.made[0] - 1].value
    for index in range(game.made[0] - 1, -1, -1):
        decision = game.decisions[index]
        target = (target + decision.imagined - decision.luck) / (1 + decision.trials)
        target += settings.myopia * (decision.so_far - target)
        samples[2 * index + 1].target = target
        target = settings.td_lambda * target + (1 - settings.td_lambda) * decision.value
        samples[2 * index].target = target


@inlined
def _seems_won(game: NotedGame) -> bool:
    return bool(game.decisions[max(game.made[0] - 1, 0)].value > game.settings.sure_value)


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
