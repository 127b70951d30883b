from dataclasses import replace

import numpy as np
import pytest

from solitaire_gym import Game, InputError, load_agent
from solitaire_gym.agents.planner.agent import planner_agent
from solitaire_gym.agents.planner.family import FEATURE_TABLES
from solitaire_gym.agents.planner.network import Shape
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.weights import CHECKPOINT_FILE, Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.learner import SelfPlayLearner
from tests.training.helpers import SELF_PLAY, TINY_RUN, train

pytestmark = pytest.mark.slow

# One shape for all tests, since each is compiled anew.
OTHER = {"self_play.width": 256, "self_play.hidden": 64}
SHIPPED = Weights.find("shipped:self-play-spider2")


def learner_for(overrides):
    config = load_config(TINY_RUN, SELF_PLAY | {"variant": "spider2"} | overrides)
    return SelfPlayLearner(config, 0)


def test_a_run_of_another_shape_stores_it_resumes_and_plays(tmp_path):
    overrides = SELF_PLAY | OTHER | {"self_play.tables": ["Join", "run_seat"]}
    first = Weights.load(train(tmp_path, overrides | {"steps": 300}))
    last = Weights.load(train(tmp_path, overrides | {"steps": 900}, resume=True) / CHECKPOINT_FILE)
    tables = {name: tensor.shape for name, tensor in first.part("table/").items()}
    assert tables == {"join": (15, 16, 3, 256), "run_seat": (13, 8, 5, 256)}
    assert Shape.of(network_from(first)) == Shape(256, 64, 8)
    assert not np.array_equal(first.tensors["table/join"], last.tensors["network/table/join"])
    game = Game.deal(first.variant.name, 0)
    agent = load_agent(tmp_path, game.variant, planner_nodes=20)
    assert game.action_mask()[agent.act(game.observe("board"), game.action_mask())]


def test_the_network_that_learns_is_the_one_that_is_stored():
    learner = learner_for({"self_play.tables": ["join"]})
    learner.load_network(SHIPPED.tensors)
    learner.learn(0), learner.learn(0)
    stored = network_from(replace(SHIPPED, tensors=learner.network()))
    assert stored.tobytes() == learner._trainer._playing.tobytes()


def test_a_wider_run_starts_with_the_same_values_and_then_uses_its_new_units():
    learner, board = learner_for(OTHER), Game.deal("spider2", 3).observe("board")
    learner.load_network(SHIPPED.tensors)
    wide = replace(SHIPPED, tensors=learner.network())
    assert planner_agent(wide).outlook(board) == pytest.approx(
        planner_agent(SHIPPED).outlook(board), abs=1e-4
    )
    learner.learn(0), learner.learn(0)
    for name, first_new in (("skip", 128), ("output", 32)):
        assert not wide.tensors[name][..., first_new:].any()
        assert learner.network()[name][..., first_new:].any()
    with pytest.raises(InputError, match="it has width 256, hidden 64 and stages 8"):
        learner_for({}).load_network(wide.tensors)


def test_fewer_stages_share_their_outputs():
    board = Game.deal("spider2", 3).observe("board")
    heads = {name: SHIPPED.tensors[name] for name in ("skip", "output", "output_bias")}
    # With five deals to come the stage is 5, which lies in the second half.
    halves = {name: tensor[[0, 5, 8]] for name, tensor in heads.items()}
    fewer = replace(SHIPPED, tensors=SHIPPED.tensors | halves)
    assert planner_agent(fewer).outlook(board) == planner_agent(SHIPPED).outlook(board)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"self_play.width": 100}, "32, 64, 128, 256, 512"),
        ({"self_play.stages": 9}, "stages"),
        ({"self_play.tables": ["joins"]}, "table of features.*join"),
        ({"self_play.tables": ["waste_size"]}, "table of features"),
        ({"self_play.network": "plain", "self_play.width": 64}, "use kwargs"),
    ],
)
def test_a_wrong_shape_is_refused(overrides, cause):
    with pytest.raises(InputError, match=cause):
        learner_for(overrides)


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"table/later": np.zeros((2, 128))}, "'later'.*upgrade"),
        ({"table/join": np.zeros((2, 128))}, "table/join is missing or has the wrong shape"),
        ({"hidden": np.zeros((128, 5))}, "sizes of its layers"),
    ],
)
def test_tensors_that_fit_no_network_are_refused(changed, cause):
    with pytest.raises(InputError, match=cause):
        network_from(replace(SHIPPED, tensors=learner_for({}).network() | changed))


def test_the_tables_keep_the_names_that_files_know_them_by():
    spider, maria = (" ".join(tables) for tables in FEATURE_TABLES.values())
    assert spider.startswith(
        "run_ranks run_seat run_length sequence_head sequence_length sequence_seat sequence_tail "
        "sequence_hope column_order column_stage column_base digging rank_depths rank_rivals "
        "rank_hopes rank_unseen join suit_reach suit_links empty_columns hidden_cards next_card "
        "suit_depths suit_pieces suit_ends"
    )
    assert maria.startswith(
        "card_seat card_covers pile_shape pile_top digging waste_depth waste_seat waste_size "
        "waste_tops copies wanted landing to_come foundations empty_piles cards_home next_card"
    )
