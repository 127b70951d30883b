import numpy as np
import pytest

from solitaire_gym import Game, InputError, hint, load_agent
from solitaire_gym.agents.planner.lookahead import Lookahead
from solitaire_gym.envs.engine.cards import FACE_DOWN
from solitaire_gym.envs.engine.table import STOCK
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.game import legal_actions
from solitaire_gym.envs.observations.board import HEIGHTS
from tests.agents.helpers import board_env
from tests.agents.test_fairness import ignores_unseen_cards
from tests.helpers import NAMES, almost_won

pytestmark = pytest.mark.slow

WITH_LOOKAHEAD, WITH_EVERY_CARD = 2000, 20_000


def play(agent, variant, deal, before=lambda observation, mask: mask):
    """The actions of a game, and its end. `before` gives the mask that the agent gets."""
    env, actions = board_env(variant), []
    observation, info = env.reset(options={"deal": deal})
    agent.reset(0)
    while not info["end"]:
        actions.append(agent.act(observation, before(observation, info["action_mask"])))
        assert info["action_mask"][actions[-1]]
        observation, _, _, _, info = env.step(actions[-1])
    return actions, info["end"]


@pytest.mark.parametrize("nodes", [1, 100])
@pytest.mark.parametrize("variant", NAMES)
def test_it_needs_no_mask_to_keep_from_repeats_and_illegal_moves(variant, nodes):
    agent = load_agent("planner", variant, planner_nodes=nodes)
    told_all = play(agent, variant, 1, lambda _, mask: np.ones_like(mask))
    assert told_all == play(agent, variant, 1)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_lost_game_is_not_shuffled_to_the_step_limit(variant):
    agent = load_agent("planner", variant, planner_nodes=100)
    ends = [play(agent, variant, deal)[1] for deal in range(40)]
    assert ends.count("repeats") >= 10 and "step_limit" not in ends


@pytest.mark.parametrize(
    ("variant", "nodes"),
    [("spider4", WITH_LOOKAHEAD), ("maria", WITH_LOOKAHEAD), ("spider2", WITH_EVERY_CARD)],
)
def test_the_lookahead_changes_choices_but_sees_no_hidden_card(
    variant, nodes, tmp_path, monkeypatch
):
    best_leaf, changes = Lookahead.best_leaf, []

    def watched(lookahead, tree, best, *rest):
        leaf = yield from best_leaf(lookahead, tree, best, *rest)
        changes.append(leaf != best)
        return leaf

    monkeypatch.setattr(Lookahead, "best_leaf", watched)
    game = find_variant(variant)
    assert ignores_unseen_cards(tmp_path, game, "planner", planner_nodes=nodes)
    assert any(changes)


def test_the_same_views_give_the_same_moves_whatever_came_before_or_was_asked():
    agent = load_agent("planner", "spider4", planner_nodes=WITH_LOOKAHEAD)
    first = play(agent, "spider4", 0)
    play(agent, "spider4", 1)
    turns = iter(range(1000))

    def asking(observation, mask):
        if next(turns) % 7 == 0:
            agent.win_chance(observation)
        return mask

    assert play(agent, "spider4", 0, asking) == first


def test_it_keeps_to_a_mask_of_the_callers_own():
    random = np.random.default_rng(0)

    def fewer(_, mask):
        kept = mask * (random.random(len(mask)) < 0.7)
        offered.append(kept if kept.any() else mask)
        return offered[-1]

    offered = []
    actions, _ = play(load_agent("planner", "spider2", planner_nodes=20), "spider2", 0, fewer)
    assert all(mask[action] for mask, action in zip(offered, actions, strict=True))


def test_following_fair_hints_plays_the_planners_own_game():
    planner, game = load_agent("planner", "maria"), Game.deal("maria", 0)
    for _ in range(30):
        move = legal_actions(game)[planner.act(game.observe("board"), game.action_mask())]
        assert hint(game, fair=True).move == move
        game.play(move)


@pytest.mark.parametrize("variant", NAMES)
def test_the_chance_is_one_with_a_win_in_reach_and_only_a_fair_hint_gives_it(variant):
    game = Game.from_dict(almost_won(variant))
    advice = hint(game, fair=True)
    assert advice.win_chance == pytest.approx(1) and advice.reason.endswith("100%")
    assert hint(game).win_chance is None


def test_the_chance_tells_won_games_from_lost_ones():
    agent, chances = load_agent("planner", "spider4", planner_nodes=1000), {True: [], False: []}
    for deal in range(60):
        seen = []
        _, end = play(
            agent, "spider4", deal, lambda board, mask, to=seen: (to.append(board), mask)[1]
        )
        after_the_last_deal = min(seen, key=lambda board: board[HEIGHTS + STOCK])
        chances[end == "won"].append(agent.win_chance(after_the_last_deal))
    assert np.mean(chances[True]) > 0.7 and np.mean(chances[False]) < 0.35
    with pytest.raises(InputError, match="board"):
        agent.win_chance(np.zeros(386, np.float32))


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_the_blind_chance_of_the_best_leaf_is_the_chance_before_it(variant):
    agent, env, leaves = load_agent("planner", variant, planner_nodes=4000), board_env(variant), 0
    observation, info = env.reset(options={"deal": 2})
    for _ in range(25):
        before, action = observation, agent.act(observation, info["action_mask"])
        observation, *_, info = env.step(action)
        if np.sum(observation[:HEIGHTS] == FACE_DOWN) < np.sum(before[:HEIGHTS] == FACE_DOWN):
            leaves += agent.blind_chance(before, action) == agent.win_chance(before)
    assert leaves >= 5


@pytest.mark.parametrize("variant", ["spider1", "spider4", "maria"])
def test_the_largest_default_budget_plays(variant):
    """The other tests are given a smaller one."""
    agent, game = load_agent("planner", variant, planner_nodes=100_000), Game.deal(variant, 0)
    assert game.action_mask()[agent.act(game.observe("board"), game.action_mask())]
