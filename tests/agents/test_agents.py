import gymnasium as gym
import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import solitaire_gym
from solitaire_gym import Game, InputError, auto_complete, hint, load_agent
from solitaire_gym.agents.features.choices import best_action
from solitaire_gym.agents.features.layout import SUMMARY_SIZE
from solitaire_gym.agents.features.spider import MEMO, MEMO_SIZE
from solitaire_gym.agents.features.summary import summary_scale
from solitaire_gym.agents.features.value import evaluate, pack_network
from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.ppo.networks import load_policy, load_tensors
from solitaire_gym.agents.weights import SHIPPED, Weights
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.observations.board import visible_tables
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.learners.self_play_version1 import ValueNetwork
from tests.helpers import NAMES, maria, reshuffled

GAMES = NAMES[:4]


def board_env(variant):
    return gym.make(find_variant(variant).env_id, observation="board", mask_repeats=True)


@pytest.mark.parametrize("variant", GAMES)
@pytest.mark.parametrize("name", ["random", "greedy", "ppo", "planner"])
def test_reshuffling_unseen_cards_changes_no_move(variant, name):
    """One agent plays a game whose unseen cards are reshuffled before each of its moves."""
    agent, twin = (load_agent(name, variant, planner_nodes=200) for _ in range(2))
    env, other = board_env(variant), board_env(variant)
    observation, info = env.reset(options={"deal": 5})
    for turn in range(40):
        if info["end"]:
            break
        shuffled, _ = other.reset(
            options={"position": reshuffled(env.unwrapped.game.to_dict(), turn)}
        )
        action = agent.act(observation, info["action_mask"])
        assert twin.act(shuffled, info["action_mask"]) == action
        observation, _, _, _, info = env.step(action)
        assert not info["illegal_action"]


def test_better_agents_win_more():
    agents = ["random", "greedy", "ppo", "planner"]
    summary = solitaire_gym.evaluate("spider1", agents, "validation:30", planner_nodes=300)
    random, greedy, ppo, planner = (summary["agents"][name]["wins"]["count"] for name in agents)
    assert random < 8 <= greedy < 24 <= min(ppo, planner)


@pytest.mark.parametrize("variant", NAMES)
def test_the_planner_ends_its_game_even_with_one_node_and_no_repeat_mask(variant):
    agent = load_agent("planner", variant, planner_nodes=1)
    env = gym.make(
        find_variant(variant).env_id, observation="board", on_illegal="raise", max_steps=300
    )
    observation, info = env.reset(seed=0)
    while not info["end"]:
        observation, _, _, _, info = env.step(agent.act(observation, info["action_mask"]))
    assert info["end"] in ("won", "stuck", "step_limit")


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_the_planner_plans_no_move_that_the_repeat_mask_bars(variant):
    masked, told_all = (load_agent("planner", variant, planner_nodes=500) for _ in range(2))
    env = board_env(variant)
    for deal in range(3):
        observation, info = env.reset(options={"deal": deal})
        masked.reset(0), told_all.reset(0)
        while not info["end"]:
            action = masked.act(observation, info["action_mask"])
            wish = told_all.act(observation, np.ones_like(info["action_mask"]))
            if told_all.is_hopeless:  # From here on `greedy` plays, which needs the true mask.
                break
            assert action == wish
            observation, _, _, _, info = env.step(action)


@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_the_fast_networks_agree_with_torch(variant):
    game, env = find_variant(variant), board_env(variant)
    agent, policy = load_agent("ppo", variant), load_policy(shipped_weights("ppo", game))
    weights, value = shipped_weights("planner", game), ValueNetwork(game)
    load_tensors(value, weights)
    network, memos, summary = (
        pack_network(weights),
        np.zeros(MEMO_SIZE, MEMO),
        np.zeros(SUMMARY_SIZE, np.float32),
    )
    observation, info = env.reset(seed=1)
    for _ in range(30):
        output, seen = (
            agent.policy_output(observation, info["action_mask"]),
            torch.tensor(observation[None]),
        )
        chances = policy.get_distribution(seen, info["action_mask"]).distribution.probs[0]
        assert chances[list(output.probabilities)].tolist() == pytest.approx(
            list(output.probabilities.values()), abs=1e-4
        )
        assert policy.predict_values(seen).item() == pytest.approx(output.value, abs=1e-4)
        tables = visible_tables(game, observation)
        compiled = evaluate(tables[0], network[0], memos, summary)
        expected = value(torch.tensor(summary * summary_scale(game))).tolist()
        assert compiled == pytest.approx(expected, abs=1e-4)
        observation, _, _, _, info = env.step(agent.act(observation, info["action_mask"]))


def test_rounding_never_decides_between_equal_moves():
    actions = np.array([3, 5, 8])
    assert best_action(actions, np.float32([-1, 7, 7.000002])) == 5
    assert best_action(actions, np.float32([-1, 7, 7.01])) == 8


@pytest.mark.parametrize("path", sorted(SHIPPED.iterdir()), ids=lambda path: path.stem)
def test_shipped_weights_are_small_and_came_from_their_config(path):
    weights = Weights.load(path)
    assert path.stat().st_size < 2_000_000 and weights.figures["validation_deals"] >= 500
    assert load_config(weights.config) == load_config(path.stem)


def test_wrong_weights_get_a_clear_error(tmp_path):
    good, path = (SHIPPED / "spider1.safetensors").read_bytes(), tmp_path / "weights.safetensors"
    for content, message in [
        (good[:-100], "cut off"),
        (b"", "cut off"),
        (good.replace(b'\\"format\\": 1', b'\\"format\\": 9'), "format version 9"),
        (good.replace(b"move.weight", b"mane.weight"), "move.weight is missing"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            load_agent(tmp_path, "spider1")
    save_file({"x": np.zeros(1)}, path)
    with pytest.raises(InputError, match="not hold solitaire-gym weights"):
        load_agent(path, "spider1")
    with pytest.raises(InputError, match="trained for spider1, not maria"):
        load_agent(SHIPPED / "spider1.safetensors", "maria")
    with pytest.raises(InputError, match="no ppo weights are shipped for streets"):
        load_agent("ppo", "streets")


@pytest.mark.parametrize("name", ["greedy", "ppo", "planner"])
@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_damaged_observation_is_refused_or_survived(name, variant):
    agent, chance = load_agent(name, variant, planner_nodes=50), np.random.default_rng(0)
    observation, info = board_env(variant).reset(seed=0)
    refusals = 0
    for _ in range(300):
        damaged = observation.copy()
        damaged[chance.integers(len(damaged), size=2)] = chance.integers(-5, 80, 2)
        try:
            assert info["action_mask"][agent.act(damaged, info["action_mask"])]
        except InputError:
            refusals += 1
    assert refusals > 100
    with pytest.raises(InputError, match="board"):
        agent.act(np.zeros(386, np.float32), info["action_mask"])


def test_a_hint_says_who_chose_it():
    game = Game.deal("spider1", 7)
    solved, unsolved, fair = hint(game), hint(game, max_nodes=10), hint(game, fair=True)
    assert [each.source for each in (solved, unsolved, fair)] == ["solver", "greedy", "planner"]
    assert solved.move == solitaire_gym.solve(game).moves[0]
    assert {unsolved.move, fair.move} <= set(game.legal_moves())
    assert hint(Game.from_dict(reshuffled(game.to_dict(), 0)), fair=True) == fair


def test_following_hints_wins():
    game = Game.deal("spider1", 3)
    for move in solitaire_gym.solve(game).moves[:-25]:
        game.play(move)
    for _ in range(60):
        if not game.won:
            game.play(hint(game).move)
    assert game.won


def test_auto_complete_finishes_only_what_cannot_be_lost():
    game = Game.from_dict(maria([["KS", "QH", "JS"], ["KH", "QS"]], waste=["KC", "QC"]))
    for move in auto_complete(game):
        game.play(move)
    assert game.won
    assert auto_complete(Game.from_dict(maria([["QS", "KS"]]))) is None
    assert auto_complete(Game.from_dict(maria([["KS"]], stock=["QS"]))) is None
    assert auto_complete(Game.deal("spider1", 0)) is None
