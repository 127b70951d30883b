"""The planner's time for a node, its games a second in self-play, and its vector instructions."""

import pickle
import re
import time
from collections import Counter

import numba
import numpy as np
import typer

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.nnue import search, values_and_units, with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.planner.values import NetworkValue
from solitaire_gym.agents.search.best_first import MAX_LINE, MOST_NODES, play_to
from solitaire_gym.agents.search.tree import NO_NODE, new_tree
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.deals import dealt_table
from solitaire_gym.envs.engine.moves import DEAL
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.games import SelfPlayer, Start
from solitaire_gym.training.self_play.learner import SelfPlayLearner
from solitaire_gym.training.self_play.nnue_trainer import NnueTrainer
from solitaire_gym.training.self_play.targets import Settings

PATIENCE, GAMES = 1000, 100


def main(variant: str = "spider4", seconds: float = 5) -> None:
    weights = shipped_weights("planner", find_variant(variant))
    networks = network_from(weights)
    network, tree = networks[0], with_sums(new_tree(MOST_NODES * PATIENCE), networks)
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

    _print_scaling(weights)

    # Code from the cache cannot be inspected, so compile it again.
    fresh = numba.njit(values_and_units.py_func, _nrt=False)
    units = np.zeros_like(network["hidden_bias"])
    fresh(tree.context[0], tree.piles, tree.sums, network, tree.nodes[0], units)
    [code] = fresh.inspect_asm().values()
    wide = Counter(re.findall(r"^\t(\w+)\t.*(?:%[yz]mm|\bv\d+\.)", code, re.MULTILINE))
    print(f"{wide.total()} vector instructions in the valuing of a node: {wide.most_common(5)}")


def _print_scaling(weights: Weights, rounds: int = 10) -> None:
    """What a round costs the actors and the learner, once the memory is full."""
    config = load_config(f"self-play-{weights.variant.name}")
    section, spent = config.self_play, np.zeros(2)
    (trainer := NnueTrainer(config, 0)).load_network(weights.tensors)
    player = SelfPlayer(NetworkValue(network_from(weights)), section.most_nodes)
    settings = Settings(section.most_nodes, section.td_lambda, 0.9, section.sampled_deals)
    for number in range(rounds + 3):
        deals = range(number * section.games, (number + 1) * section.games)
        starts = [Start(dealt_table(weights.variant, deal), np.uint64(deal)) for deal in deals]
        times = [time.perf_counter()]
        games = player.play(starts, settings)
        times.append(time.perf_counter())
        trainer.learn(pickle.loads(sent := pickle.dumps(games)), section.final_learning_rate)
        trainer.blend(section.final_averaging)
        network = pickle.dumps(trainer.network())
        spent += np.diff([*times, time.perf_counter()]) * (number >= 3) / rounds
    print(
        f"a round of {section.games} games: {spent[0]:.2f} s to play and {spent[1]:.2f} s to learn,"
        f" so one learner feeds {spent[0] / spent[1]:.1f} cores; {len(sent) / 1e6:.2f} MB come in,"
        f" and {len(network) / 1e6:.1f} MB go to each node"
    )


if __name__ == "__main__":
    typer.run(main)
