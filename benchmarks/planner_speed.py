"""The planner's time for a node, its games a second in self-play, and its vector instructions."""

import re
import time
from collections import Counter

import numba
import numpy as np
import typer

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.network import network_from
from solitaire_gym.agents.planner.nnue import search, values_of
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.tree import NO_NODE, new_tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.deals import dealt_table
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.learner import SelfPlayLearner

PATIENCE, GAMES = 1000, 100


def main(variant: str = "spider4", seconds: float = 5) -> None:
    weights = shipped_weights("planner", find_variant(variant))
    network, tree = network_from(weights)[0], new_tree(MOST_NODES * PATIENCE)
    search(tree, dealt_table(weights.variant, 0)[0], network, 1)
    line, nodes, spent = np.zeros(MAX_LINE, np.int16), 0, 0.0
    for deal in range(GAMES):
        table = dealt_table(weights.variant, deal)[0]
        while not rules.is_won(table):
            started = time.perf_counter()
            leaf = search(tree, table, network, PATIENCE)
            spent, nodes = spent + time.perf_counter() - started, nodes + tree.context["nodes"][0]
            if leaf == NO_NODE:
                break
            play_to(tree.nodes, leaf, table, line)
            if tree.nodes["deals"][leaf]:
                rules.play(table, DEAL)
    print(f"{1e6 * spent / nodes:.2f} microseconds a node, search included")

    for threads in (1, 2):
        config = load_config(f"self-play-{variant}").model_copy(update={"threads": threads})
        learner = SelfPlayLearner(config, 0)
        learner.load_network(weights.tensors)
        learner.warm_up()
        started, games = time.perf_counter(), 0
        while (spent := time.perf_counter() - started) < seconds:
            games += len(learner.learn(0.5).wins)
        print(f"{games / spent:.0f} games a second on {threads} thread(s), learning included")

    # Code from the cache cannot be inspected, so compile it again.
    fresh = numba.njit(values_of.py_func, _nrt=False)
    fresh(tree.context[0], tree.piles, network, tree.nodes[0])
    [code] = fresh.inspect_asm().values()
    wide = Counter(re.findall(r"^\t(\w+)\t.*(?:%[yz]mm|\bv\d+\.)", code, re.MULTILINE))
    print(f"{wide.total()} vector instructions in the valuing of a node: {wide.most_common(5)}")


if __name__ == "__main__":
    typer.run(main)
