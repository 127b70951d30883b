"""What the planner's network makes of the cards that come up, beside those that might have."""

import numpy as np

from solitaire_gym.agents.planner.network import probability
from solitaire_gym.agents.planner.nnue import sum_new_piles, values_of, with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.planner.unseen import imagine_after
from solitaire_gym.agents.search.tree import Tree, new_tree, plant
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.masks import allows
from solitaire_gym.envs.engine.table import TABLE, Array, Record, Table
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.jit.intrinsics import scratch

_SAMPLES = 10


class Onlooker:
    """Values positions at sight, with no search."""

    def __init__(self, weights: Weights, seed: int) -> None:
        self._network, self._random = network_from(weights), np.random.default_rng(seed)
        self._tree = with_sums(new_tree(1), self._network)

    def judge(self, episodes: Array, actions: Array) -> tuple[Array, Array]:
        """For actions that are yet to be taken: the value after each, and its luck.

        The luck is how far that value lies above the mean for imagined cards, so on average it is
        0. Both are 0 for an action that shows no card.
        """
        seeds = self._random.integers(2**64, size=len(actions), dtype=np.uint64)
        values, luck = np.zeros((2, len(actions)), np.float32)
        _judge(episodes, actions, seeds, self._tree, self._network[0], values, luck)
        return values, luck


@compiled
def _judge(
    episodes: Array,
    actions: Array,
    seeds: Array,
    tree: Tree,
    network: Record,
    values: Array,
    luck: Array,
) -> None:
    tables, samples = scratch(1, TABLE), scratch(_SAMPLES, TABLE)
    for game in range(len(actions)):
        if not allows(episodes[game].allowed, actions[game]):
            continue
        tables[0] = episodes[game].table
        real = tables[0]
        move = rules.move_of(real, episodes[game].survey, actions[game])
        if imagine_after(real, move, seeds[game], samples):
            rules.play(real, move)
            luck[game] = values[game] = _at_sight(tree, network, real)
            for index in range(_SAMPLES):
                luck[game] -= _at_sight(tree, network, samples[index]) / _SAMPLES


@compiled
def _at_sight(tree: Tree, network: Record, table: Table) -> float:
    plant(tree, table)
    sum_new_piles(tree, network)
    return probability(values_of(tree, network, tree.nodes[0])[0])
