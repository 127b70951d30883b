from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import chain

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import solitaire_gym
from solitaire_gym import Game, Move, load_agent
from solitaire_gym.agents.migrations import COMPOUNDS_MARK
from solitaire_gym.agents.ppo.cards.describing import MOVE_SIZE, VALUE, CardDescriber
from solitaire_gym.agents.ppo.cards.torch_bags import bag_sums, sums_in_torch
from solitaire_gym.agents.ppo.networks import load_policy, tensors_of
from solitaire_gym.agents.weights import Weights
from solitaire_gym.envs.engine.variants import find_variant
from tests.helpers import NAMES, after_random_moves

pytestmark = pytest.mark.slow


def views(variant, count=6):
    games = [after_random_moves(variant, deal, 7 * deal) for deal in range(count)]
    games = [game for game in games if game.legal_moves()]
    boards = np.array([game.observe("board") for game in games])
    return games, boards, np.array([game.action_mask() for game in games])


@cache
def own_views(variant):
    """The boards and masks of a game of the shipped agent, many of which have compound moves."""
    env, agent = (
        gym.make(find_variant(variant).env_id, observation="board"),
        load_agent("ppo", variant),
    )
    (board, info), seen = env.reset(options={"deal": 2}), []
    while len(seen) < 150 and not info.get("end"):
        seen.append((board, info["action_mask"]))
        board, *_, info = env.step(agent.act(*seen[-1]))
    boards, masks = map(np.array, zip(*seen, strict=True))
    choices = CardDescriber(find_variant(variant))(boards, masks)
    assert len(choices.moves) > len(choices.actions) + 10
    return boards, masks


def rows_in(choices, bag):
    rows = Counter(choices.rows[bag[0] : bag[1]].tolist())
    rows.subtract(choices.rows[bag[1] : bag[2]].tolist())
    return rows


@pytest.mark.parametrize("variant", NAMES)
def test_a_move_is_described_by_the_position_that_it_leads_to(variant):
    describe, (games, boards, masks) = CardDescriber(find_variant(variant)), views(variant)
    choices, compared = describe(boards, masks), 0
    singles = choices.owners.searchsorted(np.arange(len(choices.actions)))
    for row, position, action in zip(singles, choices.positions, choices.actions, strict=True):
        before, after = games[position], games[position].copy()
        after.play(move := before.move_for(int(action)))
        if str(move) == "deal" or after.to_dict()["face_down"] != before.to_dict()["face_down"]:
            continue
        there = describe(after.observe("board"), after.action_mask())
        summed = rows_in(choices, choices.position_bags[position])
        summed.update(rows_in(choices, choices.move_bags[row]))
        assert summed == rows_in(there, there.position_bags[0])
        change = (there.summaries[0] - choices.summaries[position])[:VALUE]
        np.testing.assert_allclose(choices.moves[row, :VALUE], change, atol=1e-5)
        compared += 1
    assert compared >= 3


def bag_after(choices, row):
    rows = rows_in(choices, choices.position_bags[0])
    rows.update(rows_in(choices, choices.move_bags[row]))
    return rows


def test_a_compound_move_is_described_by_its_end_and_counts_for_its_first_step():
    """The 7 and 6 of two suits can go onto the 8, if the 6 waits on the other 7."""
    position = Game.deal("spider4", 0).to_dict()
    tops = [["KS", "7H", "6S"], ["7D"], ["8H"], *([f"2{suit}"] for suit in "SHDCSHD")]
    rest = Counter(sum(position["tableau"], position["stock"])) - Counter(chain(*tops))
    rest = sorted(rest.elements())
    tableau = [*tops[:-1], rest[50:] + tops[-1]]
    face_down = [0] * 9 + [len(rest[50:])]
    game = Game.from_dict(
        position | {"tableau": tableau, "face_down": face_down, "stock": rest[:50]}
    )
    describe = CardDescriber(find_variant("spider4"))
    choices = describe(game.observe("board"), game.action_mask())
    [place] = np.flatnonzero(np.bincount(choices.owners) > 1)
    [_, row] = np.flatnonzero(choices.owners == place)
    assert game.move_for(int(choices.actions[place])) == Move(0, 1, 1)
    for move in Move(0, 1, 1), Move(0, 2, 1), Move(1, 2, 1):
        game.play(move)
    there = describe(game.observe("board"), game.action_mask())
    assert bag_after(choices, row) == rows_in(there, there.position_bags[0])


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_a_part_of_a_batch_is_judged_as_in_the_whole(variant):
    policy, (boards, masks) = load_policy(Weights.find(f"shipped:{variant}")), own_views(variant)
    whole, games = policy.describe(boards, masks), slice(len(boards) // 2, len(boards) - 1)
    (log_probs, values), part = policy.judge(whole), policy.judge(whole.part(games))
    assert torch.allclose(part.log_probs, log_probs[whole.rows_of(games)], atol=1e-3)
    assert torch.allclose(part.values, values[games], atol=1e-3)


def test_weights_that_were_trained_on_single_moves_score_no_others(tmp_path):
    weights, (boards, masks) = Weights.find("shipped:ppo-spider4"), own_views("spider4")
    tensors = {name: each for name, each in weights.tensors.items() if name != COMPOUNDS_MARK}
    (older := replace(weights, tensors=tensors)).save(path := tmp_path / "older.safetensors")
    policy, agent = load_policy(older), load_agent(path, "spider4")
    choices = policy.describe(boards, masks)
    assert len(choices.moves) == len(choices.actions) and COMPOUNDS_MARK not in policy.state_dict()
    actions = agent.act_batch(boards, masks).tolist()
    assert actions == policy(torch.tensor(boards), True, masks)[0].tolist()
    assert actions != load_agent("ppo", "spider4").act_batch(boards, masks).tolist()


@pytest.mark.parametrize("variant", ["spider2", "maria"])
def test_numpy_and_torch_agree(variant):
    agent, (boards, masks) = load_agent("ppo", variant), own_views(variant)
    policy, seen = load_policy(Weights.find(f"shipped:ppo-{variant}")), torch.tensor(boards)
    chances = policy.get_distribution(seen, masks).distribution.probs
    for row, value in enumerate(policy(seen, True, masks)[1]):
        output = agent.policy_output(boards[row], masks[row])
        assert output.value == pytest.approx(value.item(), abs=1e-3)
        for action, chance in output.probabilities.items():
            assert chance == pytest.approx(chances[row, action].item(), abs=1e-3)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_no_mask_changes_the_value_and_each_is_obeyed(variant):
    policy, (_, boards, masks) = load_policy(Weights.find(f"shipped:{variant}")), views(variant, 30)
    expected, chance = policy.predict_values(torch.tensor(boards)), np.random.default_rng(0)
    for _ in range(5):
        kept = (masks * chance.random(masks.shape)).argmax(1)
        actions, values, _ = policy(torch.tensor(boards), False, np.eye(masks.shape[1])[kept])
        assert actions.tolist() == kept.tolist() and torch.allclose(values, expected, atol=1e-5)


def test_the_gradient_of_the_rows_is_the_slope_of_the_scores():
    policy, (_, boards, masks) = load_policy(Weights.find("shipped:ppo-maria")), views("maria")
    choices = policy.describe(boards, masks)

    def total():
        return policy.judge(choices).log_probs[::2].sum()

    [gradient] = torch.autograd.grad(before := total(), policy.rows)
    with torch.no_grad():
        policy.rows += 1e-3 * gradient / gradient.norm()
        assert (total() - before).item() == pytest.approx(1e-3 * gradient.norm().item(), rel=0.1)


def test_threads_describe_a_batch_as_one_does():
    (_, boards, masks), describe = views("spider2", 7), CardDescriber(find_variant("spider2"))
    boards, masks = np.tile(boards, (60, 1)), np.tile(masks, (60, 1))
    np.testing.assert_equal(vars(describe(boards, masks, 3)), vars(describe(boards, masks)))
    assert len(describe._desks) == 3


def test_the_sums_for_a_gpu_and_their_gradient_equal_the_compiled_ones():
    _, boards, masks = views("maria")
    choices = CardDescriber(find_variant("maria"))(boards, masks).part(slice(1, 4))
    table = load_policy(Weights.find("shipped:ppo-maria")).rows
    bags = np.concatenate([choices.position_bags, choices.move_bags])
    sums = [each(table, choices.rows, bags) for each in (bag_sums, sums_in_torch)]
    gradients = [torch.autograd.grad(each.square().sum(), table)[0] for each in sums]
    assert torch.allclose(*sums, atol=1e-4) and torch.allclose(*gradients, atol=1e-3)


@pytest.mark.parametrize("agent", ["ppo", "planner"])
def test_a_column_of_ninety_loose_cards_can_be_played(agent):
    position = Game.deal("spider4", 0).to_dict()
    cards = sorted(sum(position["tableau"], position["stock"]))
    tableau = [cards[:96], *([card] for card in cards[96:]), []]
    game = Game.from_dict(position | {"tableau": tableau, "face_down": [0] * 10, "stock": []})
    env = gym.make("Spider4Suit-v0", observation="board")
    board, info = env.reset(options={"position": game.to_dict()})
    player = load_agent(agent, "spider4", **{"planner_nodes": 20} if agent == "planner" else {})
    assert info["action_mask"][player.act(board, info["action_mask"])]


def test_an_exported_card_scorer_plays_as_its_weights_do(tmp_path):
    env = gym.make(**solitaire_gym.export("shipped:ppo-spider2", tmp_path / "two.zip"))
    model, agent = (
        MaskablePPO.load(tmp_path / "two.zip", device="cpu"),
        load_agent("ppo", "spider2"),
    )
    board, info = env.reset(options={"deal": 7})
    for _ in range(15):
        mask = info["action_mask"]
        action, _ = model.predict(board, action_masks=mask, deterministic=True)
        chances = agent.policy_output(board, mask).probabilities
        assert chances[int(action)] == pytest.approx(max(chances.values()), abs=1e-3)
        board, *_, info = env.step(action)


def test_the_keyword_refined_chooses_the_network_that_is_read_and_named(tmp_path):
    weights, (boards, masks) = Weights.find("shipped:ppo-spider4"), own_views("spider4")
    config = weights.config | {"policy": weights.config["policy"] | {"kwargs": {"refined": True}}}
    policy = load_policy(weights := replace(weights, config=config, reads={}))
    assert not policy.move.weight[:, MOVE_SIZE:].any()
    replace(weights, tensors=tensors_of(policy)).save(path := tmp_path / "refined.safetensors")
    assert Weights.load(path).reads == {
        "refined-spider4": Weights.find("shipped:refined-spider4").digest
    }
    actions = load_agent(path, "spider4").act_batch(boards, masks).tolist()
    assert actions != load_agent("ppo", "spider4").act_batch(boards, masks).tolist()
    load_policy(Weights.load(path)).save(tmp_path / "policy")
    policy = solitaire_gym.CardScorerPolicy.load(tmp_path / "policy", "cpu")
    assert actions == policy(torch.tensor(boards), True, masks)[0].tolist()


def test_a_scorer_that_is_not_refined_can_start_from_one_that_is():
    weights = Weights.find("shipped:ppo-spider2")
    config = weights.config | {"policy": weights.config["policy"] | {"kwargs": {}}}
    move = tensors_of(load_policy(replace(weights, config=config)))["move.weight"]
    assert weights.reads_refined and weights.tensors["move.weight"][:, MOVE_SIZE:].any()
    assert move.tolist() == weights.tensors["move.weight"][:, :MOVE_SIZE].tolist()


@pytest.mark.parametrize(
    ("variant", "refined", "cause"),
    [("streets", True, "refined-streets"), ("maria", "no", "true or false")],
)
def test_a_network_that_cannot_be_read_is_refused(variant, refined, cause, tmp_path):
    policy = {"name": "card-scorer", "kwargs": {"refined": refined}}
    with pytest.raises(solitaire_gym.InputError, match=cause):
        solitaire_gym.train({"variant": variant, "steps": 1, "policy": policy}, tmp_path / "run")
