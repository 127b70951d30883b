"""The planner's search with a function of boards in place of the shipped network."""

import pickle

import numpy as np
import pytest
import torch

from solitaire_gym import Game, InputError, cards_by_pile, evaluate, load_agent, self_play_samples
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner import values
from solitaire_gym.agents.planner.nnue import sum_new_piles, values_of, with_sums
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.search.tree import new_tree, plant
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.cards import DECK_SIZE, FACE_DOWN
from solitaire_gym.envs.engine.table import blank_tables
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.jit.compiled import compiled
from solitaire_gym.envs.observations.board import read_board
from tests.agents.helpers import records_of
from tests.agents.planner.test_agent import play
from tests.helpers import reshuffled

pytestmark = pytest.mark.slow


@compiled
def value_each(boards, table, tree, network, out):
    for row in range(len(boards)):
        read_board(boards[row], table)
        plant(tree, table)
        sum_new_piles(tree, network)
        out[row, 0], out[row, 1] = values_of(tree, network, tree.nodes[0])


def shipped_as_a_function(variant):
    network = network_from(shipped_weights("planner", find_variant(variant)))
    tables, tree = blank_tables(find_variant(variant)), with_sums(new_tree(1), network)

    def value(boards):
        out = np.empty((len(boards), 2), np.float32)
        value_each(boards, tables[0], tree, network[0], out)
        return out

    return value


def few_hidden(boards):
    return np.repeat(-0.1 * (boards[:, :DECK_SIZE, None] == FACE_DOWN).sum(1), 2, axis=1)


class Watched:
    def __init__(self):
        self.calls = []

    def __call__(self, boards):
        self.calls.append(boards)
        return few_hidden(boards)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_node_at_a_time_it_is_the_shipped_search(variant, monkeypatch):
    monkeypatch.setattr(values, "_FEWEST_IN_A_TURN", 1)
    monkeypatch.setattr(values, "_advance", compiled_advance)
    function = shipped_as_a_function(variant)
    own, shipped = (
        load_agent("planner", variant, planner_nodes=15, value=value) for value in (function, None)
    )
    assert play(own, variant, 3) == play(shipped, variant, 3)
    own, shipped = (
        self_play_samples(variant, "0-2", nodes=15, sampled_deals=2, value=value)
        for value in (function, None)
    )
    assert all(map(np.array_equal, own, shipped))


@compiled
def compiled_advance(tree, found, index):
    goes_on = values.advance(tree)
    values.report(tree, found[index])
    return goes_on


@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_games_side_by_side_are_those_played_alone(variant, tmp_path):
    agent = load_agent("planner", variant, planner_nodes=20, value=shipped_as_a_function(variant))
    *_, together = records_of(tmp_path, variant, agent, "0-3")
    assert together["moves"] == records_of(tmp_path, variant, agent, [3])[0]["moves"]


def test_games_that_look_ahead_side_by_side_do_not_meet():
    value, games = shipped_as_a_function("spider4"), [Game.deal("spider4", n) for n in range(8)]
    agent = load_agent("planner", "spider4", planner_nodes=6000, value=value)
    views = [(game.observe("board"), game.action_mask()) for game in games]
    together = agent.act_batch(*map(np.array, zip(*views, strict=True)))
    assert together.tolist() == [agent.act(*view) for view in views]


def test_the_value_decides_the_play_and_no_shipped_network_is_read(monkeypatch):
    good = shipped_as_a_function("spider2")
    monkeypatch.setattr(Weights, "load", None)
    agents = {
        name: load_agent("planner", "spider2", planner_nodes=20, value=value)
        for name, value in (("good", good), ("bad", lambda boards: -good(boards)))
    }
    good, bad = evaluate("spider2", agents, "validation:12")["agents"].values()
    assert good["wins"]["count"] >= 6 and bad["wins"]["count"] == 0


def test_one_call_serves_many_games():
    sizes = {}
    for deals in ("0", "0-19"):
        value = Watched()
        evaluate("spider4", load_agent("planner", "spider4", planner_nodes=30, value=value), deals)
        sizes[deals] = np.median([len(boards) for boards in value.calls])
    assert 8 < sizes["0"] < sizes["0-19"] / 2


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_the_value_is_shown_no_hidden_card(variant):
    position, shown = Game.deal(variant, 1).to_dict(), []
    for game in map(Game.from_dict, (position, reshuffled(position, 0))):
        agent = load_agent("planner", variant, planner_nodes=6000, value=(value := Watched()))
        agent.act(game.observe("board"), game.action_mask())
        shown.append(np.concatenate(value.calls))
    assert np.array_equal(*shown) and shown[0].max() <= max(FACE_DOWN, len(position["stock"]))
    assert (cards_by_pile(shown[0])[:, :, 0] == FACE_DOWN).any() == (variant == "spider4")


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (lambda boards: np.zeros(len(boards)), r"the shape \(\d+, 2\).*not the shape \(\d+,\)"),
        (lambda boards: np.zeros((1, 2)), r"not the shape \(1, 2\)"),
        (lambda boards: np.zeros((len(boards), 3)), "not the shape"),
        (lambda boards: np.full((len(boards), 2), np.nan), "NaN"),
        (lambda boards: torch.full((len(boards), 2), torch.nan), "NaN"),
        (lambda boards: None, "array of numbers, not None"),
        (lambda boards: [[0, 0], [0]], "array of numbers"),
        (lambda boards: [["0", "1"]] * len(boards), "array of numbers"),
    ],
)
def test_a_wrong_result_is_named(value, message):
    with pytest.raises(InputError, match=message):
        evaluate("spider1", load_agent("planner", "spider1", value=value), 0)


@pytest.mark.parametrize(
    "value",
    [
        lambda boards: [[0, 1]] * len(boards),
        lambda boards: torch.zeros(len(boards), 2, dtype=torch.bfloat16, requires_grad=True),
        lambda boards: np.broadcast_to([np.inf, -np.inf], (len(boards), 2)),
    ],
)
def test_any_two_numbers_for_each_board_will_do(value):
    agent = load_agent("planner", "spider4", planner_nodes=5, value=value)
    assert play(agent, "spider4", 0)[1] in ("stuck", "repeats")


def test_only_the_planner_takes_a_value_and_only_a_function():
    with pytest.raises(InputError, match="only the agent 'planner'"):
        load_agent("ppo", "spider1", value=few_hidden)
    with pytest.raises(InputError, match="value must be a function"):
        load_agent("planner", "spider1", value=np.zeros(2))


def test_an_agent_travels_without_its_trees():
    agent = load_agent("planner", "spider1", planner_nodes=20, value=few_hidden)
    first = play(agent, "spider1", 0)
    assert len(packed := pickle.dumps(agent)) < 100_000
    assert play(pickle.loads(packed), "spider1", 0) == first
