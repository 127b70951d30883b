"""A game that the search plays by itself, turned into samples for its network."""

from typing import NamedTuple

import numpy as np

from solitaire_gym.agents.planner import family
from solitaire_gym.agents.planner.network import DEALING, PLAYING_ON, probability
from solitaire_gym.agents.planner.search import MAX_LINE, play_to, search
from solitaire_gym.agents.planner.tree import NO_NODE, Tree
from solitaire_gym.agents.planner.unseen import hide, imagine
from solitaire_gym.agents.planner.valuing import write_features
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import DECK_SIZE
from solitaire_gym.envs.engine.hashing import GOLDEN, mix
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled, inlined
from solitaire_gym.envs.jit.intrinsics import scratch

MAX_SEARCHES = 3 * DECK_SIZE
"""Each leaf turns or deals a card, takes one from the waste, or sends one home."""
MAX_SAMPLES = 2 * MAX_SEARCHES

_DECISION = np.dtype(
    [
        ("value", np.float32),  # Of the chosen leaf.
        ("so_far", np.float32),  # The result, had the game ended there.
        ("imagined", np.float32),  # The total of the values after imagined deals.
        ("deals", np.int32),  # How many were imagined.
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
    myopia: float
    """The share of each target that is the progress so far. It gets an untrained network going."""


@compiled
def play_and_sample(
    tree: Tree, table: Table, network: Record, settings: Settings, seed: np.uint64, samples: Array
) -> int:
    """Play the table out. Write two samples for each search, and return their number.

    The first is a position on the way to the chosen leaf, and the second is that leaf.
    """
    line, decisions, count = scratch(MAX_LINE, np.int16), scratch(MAX_SEARCHES, _DECISION), 0
    while not rules.is_won(table):
        leaf = search(tree, table, network, settings.patience)
        if leaf == NO_NODE:
            break
        decision, deals = decisions[count], tree.nodes[leaf].deals
        seed += GOLDEN
        _sample(tree, _on_the_way(tree, leaf, mix(seed)), PLAYING_ON, samples[2 * count])
        _sample(tree, leaf, DEALING if deals else PLAYING_ON, samples[2 * count + 1])
        play_to(tree.nodes, leaf, table, line)
        decision.value = probability(tree.nodes[leaf].value)
        decision.so_far = _result(table, settings.win_weight)
        if deals:
            _imagine_deals(tree, table, network, settings, mix(mix(seed)), decision)
            rules.play(table, DEAL)
        count += 1

    target = _result(table, settings.win_weight)
    for index in range(count - 1, -1, -1):
        decision = decisions[index]
        target = (target + decision.imagined) / (1 + decision.deals)
        target += settings.myopia * (decision.so_far - target)
        samples[2 * index + 1].target = target
        target = settings.td_lambda * target + (1 - settings.td_lambda) * decision.value
        samples[2 * index].target = target
    return 2 * count


@inlined
def _imagine_deals(
    tree: Tree, table: Table, network: Record, settings: Settings, seed: np.uint64, decision: Record
) -> None:
    trial = scratch(1, TABLE)
    for number in range(settings.sampled_deals):
        trial[0] = table
        hide(trial[0])
        imagine(trial[0], True, seed, number)
        leaf = search(tree, trial[0], network, settings.patience)
        ended = _result(trial[0], settings.win_weight)
        decision.imagined += ended if leaf == NO_NODE else probability(tree.nodes[leaf].value)
        decision.deals += 1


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
    sample.count = write_features(tree, tree.nodes[node], sample.rows)
    sample.stage, sample.output = tree.context[0].stage, output


@inlined
def _result(table: Table, win_weight: float) -> float:
    return 1.0 if rules.is_won(table) else (1 - win_weight) * family.progress(table)
