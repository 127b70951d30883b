import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from solitaire_gym import Game, PlainPolicy, cards_by_pile, load_agent, moved_cards
from solitaire_gym.agents.plain.network import PlainNetwork, PlainValue
from solitaire_gym.agents.plain.tokens import PILES, Tokeniser
from solitaire_gym.envs.engine.variants import find_variant
from tests.helpers import after_random_moves, reshuffled, run_of, spider

GAMES = ["spider1", "spider4", "maria"]


def views(variant):
    games = [after_random_moves(variant, deal, 3 * deal) for deal in range(20)]
    if variant == "spider1":  # With empty columns, and so with splits.
        games.append(Game.from_dict(spider([run_of("5KQJT98"), [], run_of("76432A")], [1])))
    boards = np.array([game.observe("board") for game in games])
    return games, torch.tensor(boards), torch.tensor(np.array([g.action_mask() for g in games]))


def network_for(variant):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return PlainNetwork(find_variant(variant).family, [8], [8], 8, 8)


def judge(network, boards, masks):
    tokens = network.tokeniser.tokens(boards)
    return network(tokens, network.tokeniser.moves(boards, masks, tokens))


@pytest.mark.parametrize("variant", GAMES)
def test_a_move_points_at_the_cards_that_the_engine_moves(variant):
    (_, boards, masks), tokeniser = views(variant), Tokeniser(find_variant(variant).family)
    tokens = tokeniser.tokens(boards)
    moves, piles = tokeniser.moves(boards, masks, tokens), cards_by_pile(boards.numpy(), 104)
    moved = np.stack(moved_cards(variant, boards.numpy()), -1)
    assert len(moves.games) == masks.sum()
    for game, action, *sides, pointers, _ in zip(*(each.tolist() for each in moves), strict=True):
        source, target, count = moved[game, action].tolist()
        if source < 11:
            expected = piles[game, source, count - 1 : count + 1].tolist()
            assert tokens.cards[pointers].tolist() == expected
            assert sides == [game * PILES + source, game * PILES + min(target, 11)]


def test_neighbours_are_counted_by_rank_suit_and_level():
    piles = [["8S"], ["9S"], ["9H"], ["9S", "2H"], ["7S", "6S"]]
    board = np.zeros(128, np.int8)
    codes = [16 * "CDHS".index(s) + int(r) for pile in piles for r, s in pile]
    board[: len(codes)], board[104:109] = codes, list(map(len, piles))
    tokens = Tokeniser(find_variant("spider2").family).tokens(torch.tensor(board[None]))
    parents_in_suit, parents, children_in_suit, children = tokens.neighbours[1].view(4, 4).tolist()
    assert (parents_in_suit, parents) == ([1, 1, 0, 0], [2, 1, 0, 0])
    assert children_in_suit == children == [1, 0, 0, 0]


@pytest.mark.parametrize("variant", GAMES)
def test_a_row_depends_on_no_other_row_and_on_no_hidden_card(variant):
    (games, boards, masks), network = views(variant), network_for(variant)
    twins = [Game.from_dict(reshuffled(game.to_dict(), 0)) for game in games]
    revealed = torch.tensor(np.array([twin.observe("board", reveal=True) for twin in twins]))
    alone = [
        judge(network, board[None], mask[None]) for board, mask in zip(revealed, masks, strict=True)
    ]
    for together, apart in zip(
        judge(network, boards, masks), zip(*alone, strict=True), strict=True
    ):
        assert torch.allclose(together, torch.cat(apart), atol=1e-5)


def test_the_piles_share_their_weights():
    position, value = after_random_moves("spider2", 0, 9).to_dict(), PlainValue("spider2")
    mirrored = position | {key: position[key][::-1] for key in ("tableau", "face_down")}
    boards = [Game.from_dict(each).observe("board") for each in (position, mirrored)]
    first, second = value(torch.tensor(np.array(boards)))
    assert torch.allclose(first, second, atol=1e-5)


@pytest.mark.parametrize("variant", ["spider4", "maria"])
def test_every_tensor_is_made_on_the_device_of_the_input(variant):
    """A tensor that was made with no device would land on the default one, and clash."""
    (_, boards, masks), network = views(variant), network_for(variant)
    with torch.device("meta"):
        log_probs, values = judge(network, boards, masks)
    assert log_probs.exp().sum().item() == pytest.approx(masks.any(1).sum().item(), abs=1e-3)
    assert values.isfinite().all()


@pytest.mark.parametrize("env_id", ["Spider2Suit-v0", "Maria-v0"])
def test_the_policy_learns_with_default_arguments_and_outlasts_saving(env_id, tmp_path):
    env = gym.make(env_id)
    model = MaskablePPO(PlainPolicy, env, n_steps=8, batch_size=8, n_epochs=1).learn(8)
    model.save(tmp_path / "plain.zip")
    seen, info = env.reset(seed=0)
    loaded, board = MaskablePPO.load(tmp_path / "plain.zip"), env.unwrapped.game.observe("board")
    chances = [
        each.policy.get_distribution(each.policy.obs_to_tensor(shown)[0], info["action_mask"])
        for each, shown in ((model, seen), (loaded, board))
    ]
    first, second = (each.distribution.probs[0] for each in chances)
    assert torch.equal(first, second) and (first > 0).tolist() == info["action_mask"].tolist()


def test_actions_are_sampled_by_their_probabilities():
    _, boards, masks = views("spider1")
    policy = MaskablePPO(PlainPolicy, gym.make("Spider1Suit-v0"), device="cpu").policy
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        policy.network.scorer[-1].weight.normal_(0, 2)
        expected = policy.get_distribution(boards[:1], masks[:1]).distribution.probs[0]
        actions, _, logs = policy(boards[:1].repeat(4000, 1), False, masks[:1].repeat(4000, 1))
    assert torch.allclose(actions.bincount(minlength=211) / 4000, expected, atol=0.03)
    assert torch.allclose(logs.exp(), expected[actions], atol=1e-5)


def test_rounding_does_not_choose_between_moves_that_tie(monkeypatch):
    """It varies with the size of a batch, so a game would depend on those played beside it."""
    games, agent = [Game.deal("spider1", n) for n in range(300)], load_agent("ppo-plain", "spider1")
    boards = np.array([game.observe("board") for game in games])
    masks = np.array([game.action_mask() for game in games])
    expected, scores = agent.act_batch(boards, masks), agent._scores(boards, masks)
    error = np.linspace(0, 2e-5, masks.shape[1])
    assert not np.array_equal((scores + error).argmax(1), (scores - error).argmax(1))
    for rounded in (scores + error, scores - error):
        monkeypatch.setattr(agent, "_scores", lambda *_, rounded=rounded: rounded)
        assert np.array_equal(agent.act_batch(boards, masks), expected)
