"""Every node of a search is a position that the engine's own moves reach, and is valued as one."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from solitaire_gym import Game
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.network import BIAS_ROW, ROW_UNIT
from solitaire_gym.agents.planner.nnue import (
    MAX_FEATURES,
    search,
    values_of,
    with_sums,
    write_features,
)
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.planner.unseen import hide
from solitaire_gym.agents.planner.values import write_node_board
from solitaire_gym.agents.search.best_first import MAX_LINE, play_to
from solitaire_gym.agents.search.judging import CERTAIN
from solitaire_gym.agents.search.tree import NO_NODE, new_tree
from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.cards import FACE_DOWN
from solitaire_gym.envs.engine.masks import NO_ACTION
from solitaire_gym.envs.engine.moves import DEAL, MAX_MOVES
from solitaire_gym.envs.engine.rules import action_of
from solitaire_gym.envs.engine.table import WASTE
from solitaire_gym.envs.engine.variants import SPIDER, find_variant
from solitaire_gym.envs.game import tables_of
from solitaire_gym.envs.observations.board import BOARD_SIZE, write_board
from tests.helpers import NAMES, almost_won, endgame, run_of, spider

pytestmark = pytest.mark.slow


@cache
def network(variant):
    family = "spider4" if find_variant(variant).family == SPIDER else "maria"
    return network_from(shipped_weights("planner", find_variant(family)))


def searched(variant, tables, nodes=150):
    tree = with_sums(new_tree(nodes), network(variant))
    return tree, search(tree, tables[0], network(variant)[0], nodes)


def line_to(tree, node, tables):
    line = np.zeros(MAX_LINE, np.int16)
    return line[: play_to(tree.nodes, node, tables.copy()[0], line)].tolist()


def positions(variant):
    """Random endgames, and those from which the searches of one game start."""
    for seed in range(20):
        yield tables_of(Game.from_dict(endgame(variant, seed, mixed=seed / 40)))
    tables = tables_of(Game.deal(variant, 3))
    while not rules.is_won(tables[0]):
        yield tables.copy()
        tree, leaf = searched(variant, tables)
        if leaf == NO_NODE:
            return
        for move in line_to(tree, leaf, tables) + [DEAL] * int(tree.nodes["deals"][leaf]):
            rules.play(tables[0], move)


def replayed(tables, line):
    """The table after a line, each of whose moves must be legal and have an action."""
    tables, legal = tables.copy(), np.zeros(MAX_MOVES, np.int16)
    for move in line:
        assert move in legal[: rules.legal_moves(tables[0], legal)]
        assert action_of(tables[0], move) != NO_ACTION
        rules.play(tables[0], move)
    return tables


def check_every_node(variant, tables):
    """Returns the most moves in one compound move."""
    tree, _ = searched(variant, tables)
    root, lengths, longest = tree.context["table"], [], 0
    boards = np.zeros((2, BOARD_SIZE), np.int8)
    for number, node in enumerate(tree.nodes[: tree.context["nodes"][0]]):
        line = line_to(tree, number, root)
        [table] = replayed(root, line)
        for index, pile in enumerate(tree.piles[node["piles"]]):
            believed = pile["cards"][: pile["height"]].tolist()
            if believed[-1:] == [FACE_DOWN]:  # The engine turns it up, and here it has no face.
                believed[-1] = 0
                assert node["turned"]
            assert table["cards"][slice(*table["start"][index : index + 2])].tolist() == believed
        assert index == WASTE and (table["foundations"] == node["foundations"]).all()
        hide(table)
        write_board(table, False, boards[0])
        write_node_board(tree, number, boards[1])
        assert boards[0].tolist() == boards[1].tolist()
        assert not node["deals"] or replayed(root, [*line, DEAL]) is not None
        lengths.append(len(line))
        longest = max(longest, len(line) - lengths[max(node["parent"], 0)])
    return longest


@pytest.mark.parametrize("variant", NAMES)
def test_every_expansion_is_legal_and_ends_where_the_search_believed(variant):
    longest = max(check_every_node(variant, tables) for tables in positions(variant))
    assert longest == 1 if variant == "spider1" else longest >= 7  # In one suit all move as one.


def test_a_parked_run_never_completes_a_suit_in_mid_move():
    """The only place for the Ace is on a run that lacks nothing else."""
    piles = [["3S", "4S", "AS", "3H", "2H", "AS"], run_of("KQJT98765432"), ["4H"]]
    left = Counter(run_of("KQJT98765432A") * 2 + run_of("KQJT98765432A", "H"))
    left -= Counter(card for pile in piles for card in pile)
    tops = ["KS", "KH", "9S", "9H", "7S", "7H", "JS"]
    buried = list((left - Counter(tops)).elements())
    piles += [[*buried, tops[0]], *([top] for top in tops[1:])]
    position = spider(piles, [0, 0, 0, len(buried)], variant="spider2")
    assert check_every_node("spider2", tables_of(Game.from_dict(position))) == 1


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_updated_values_equal_those_of_the_features_that_learning_sees(variant):
    net, rows = network(variant)[0], np.zeros(MAX_FEATURES, np.uint16)
    for tables in list(positions(variant))[::3]:
        tree, _ = searched(variant, tables, 40)
        stage = tree.context["stage"][0]
        for node in tree.nodes[: tree.context["nodes"][0]]:
            updated = values_of(tree, net, node)
            count = write_features(tree, node, rows)
            first = np.maximum(net["rows"][[BIAS_ROW, *rows[:count]]].sum(0) * ROW_UNIT, 0)
            second = np.maximum(first @ net["hidden"] + net["hidden_bias"], 0)
            heads = net["skip"] @ first + net["output"] @ second + net["output_bias"][..., 0]
            assert count < MAX_FEATURES
            assert updated == pytest.approx(heads[stage] + heads[-1], abs=1e-3)


@pytest.mark.parametrize("variant", NAMES)
def test_a_win_in_reach_is_found(variant):
    tables = tables_of(Game.from_dict(almost_won(variant)))
    tree, leaf = searched(variant, tables)
    assert tree.nodes["value"][leaf] == CERTAIN
    assert rules.is_won(replayed(tables, line_to(tree, leaf, tables))[0])


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_search_keeps_within_its_tree(variant):
    tables = tables_of(Game.from_dict(endgame(variant, 1)))
    for capacity in (1, 2, 9):
        tree = with_sums(new_tree(capacity), network(variant))
        assert search(tree, tables[0], network(variant)[0], 1000) < capacity
        assert tree.context["nodes"][0] <= capacity


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_move_changes_the_knots_only_by_untying_one(variant):
    def knots(tree, node):
        piles = tree.piles[node["piles"]]
        return int(piles["knots"].sum()), int(
            piles["sequences"].sum() - (piles["height"] > 0)[:WASTE].sum() + piles["height"][WASTE]
        )

    seen = Counter()
    for tables in list(positions(variant))[20:]:
        tree, _ = searched(variant, tables)
        for node in tree.nodes[1 : tree.context["nodes"][0]]:
            if not node["turned"]:
                (now, loose), (then, were) = (
                    knots(tree, node),
                    knots(tree, tree.nodes[node["parent"]]),
                )
                assert loose <= were and (now == then) == (loose == were)
                seen[now == then] += 1
    assert min(seen[True], seen[False]) > 50


def test_a_search_is_less_patient_once_it_has_all_but_won():
    waits = {}
    for tables in positions("spider4"):
        tree, leaf = searched("spider4", tables, 3000)
        if leaf != NO_NODE:
            context = tree.context[0]
            waits[float(tree.nodes["score"][leaf])] = context["wait"] / context["patience"]
    assert {share for score, share in waits.items() if score < 1} == {1}
    assert max(share for score, share in waits.items() if score > 4) < 0.2
