import gymnasium as gym
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import NatureCNN
from stable_baselines3.common.vec_env import VecNormalize

from solitaire_gym import InputError, MoveScorerPolicy, SolitaireVecEnv, load_agent
from solitaire_gym.agents.features.choices import describe_choices
from solitaire_gym.agents.weights import Weights
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import build_model
from tests.helpers import FIXTURES, TINY_RUN


def model_with(env=None, **keywords):
    env = env or SolitaireVecEnv("spider1", 2, observation="board")
    keywords = {"variant": "spider1"} | keywords
    return MaskablePPO(
        MoveScorerPolicy,
        env,
        n_steps=4,
        batch_size=8,
        n_epochs=1,
        policy_kwargs=keywords,
        device="cpu",
    )


def kinds_in(policy):
    return {type(module) for module in policy.modules()}


def test_the_move_scorer_gives_no_chance_to_an_action_that_it_would_not_take():
    model = build_model(load_config(TINY_RUN), 0)
    seen, masks = torch.tensor(model.env.reset()), model.env.action_masks()
    chosen, _, expected = model.policy(seen, action_masks=masks)
    assert model.policy.evaluate_actions(seen, chosen, masks)[1].equal(expected)
    masked = torch.tensor(masks.argmin(1))
    assert not model.policy.evaluate_actions(seen, masked, masks)[1].exp().any()


def test_normalised_observations_are_refused_and_normalised_rewards_are_not():
    def normalised(**options):
        return model_with(
            VecNormalize(SolitaireVecEnv("spider1", 2, observation="board"), **options)
        )

    with pytest.raises(InputError, match="VecNormalize"):
        normalised().learn(8)
    assert normalised(norm_obs=False).learn(8).num_timesteps == 8


def test_policy_keywords_are_honoured_and_outlast_saving(tmp_path):
    model = model_with(
        optimizer_class=torch.optim.SGD,
        optimizer_kwargs={"momentum": 0.5},
        activation_fn=torch.nn.Tanh,
        net_arch={"pi": [5], "vf": [6]},
        ortho_init=True,
    )
    rows = model.policy.move.weight.detach()
    assert torch.allclose(rows @ rows.T, 2 * torch.eye(5), atol=1e-4)
    model.learn(8).save(tmp_path / "model.zip")
    model.policy.save(tmp_path / "policy")
    for policy in (
        MaskablePPO.load(tmp_path / "model.zip").policy,
        MoveScorerPolicy.load(tmp_path / "policy"),
    ):
        assert (
            type(policy.optimizer) is torch.optim.SGD
            and policy.optimizer.defaults["momentum"] == 0.5
        )
        assert kinds_in(policy) & {torch.nn.Tanh, torch.nn.ReLU} == {torch.nn.Tanh}
        assert (policy.move.out_features, policy.critic[0].out_features) == (5, 6)


@pytest.mark.parametrize("width", [5, 16, 40])
def test_moves_without_their_zeros_give_the_same_scores_and_gradients(width):
    model = model_with(actor=[width])
    policy, seen, masks = model.policy, model.env.reset(), model.env.action_masks()
    results = []
    for choices in (policy.describe(seen, masks), describe_choices(policy._variant, seen, masks)):
        log_probs = policy.judge(choices).log_probs
        weights = policy.move.weight, policy.context.weight
        results.append([log_probs, *torch.autograd.grad(log_probs[::2].sum(), weights)])
    assert results[0][1].abs().max() > 1e-3
    assert all(torch.allclose(*pair, atol=1e-5) for pair in zip(*results, strict=True))


def test_actions_are_sampled_by_their_probabilities():
    model = model_with()
    seen, masks = torch.tensor(model.env.reset()[:1]), model.env.action_masks()[:1]
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model.policy.scorer[-1].weight.normal_(0, 2)
        expected = model.policy.get_distribution(seen, masks).distribution.probs[0]
        actions, _, _ = model.policy(seen.repeat(4000, 1), action_masks=masks.repeat(4000, 0))
    assert torch.allclose(actions.bincount(minlength=211) / 4000, expected, atol=0.03)


@pytest.mark.parametrize("keywords", [{"features_extractor_class": NatureCNN}, {"net_arch": []}])
def test_policy_keywords_that_cannot_be_honoured_are_refused(keywords):
    with pytest.raises(InputError, match="MoveScorerPolicy"):
        model_with(**keywords)


def test_a_released_zip_with_keywords_that_were_ignored_plays_as_it_did():
    plain = MaskablePPO.load(FIXTURES / "exported.zip", device="cpu")
    ignored = {"activation_fn": torch.nn.Tanh, "net_arch": [9], "optimizer_class": torch.optim.SGD}
    stored = {"policy_kwargs": plain.policy_kwargs | ignored, "n_steps": 4, "batch_size": 8}
    env = SolitaireVecEnv("spider1", 2, observation="board")
    with pytest.warns(UserWarning, match="both are dropped"):
        model = MaskablePPO.load(FIXTURES / "exported.zip", env, "cpu", stored)
    seen = torch.tensor(env.reset())
    assert model.policy.predict_values(seen).equal(plain.policy.predict_values(seen))
    assert model.learn(8).num_timesteps == 8


@pytest.mark.parametrize("name", ["run", "mlp-run"])
def test_an_agent_refuses_a_batch(name):
    agent = load_agent(FIXTURES / name, Weights.load(FIXTURES / name).variant.name)
    envs = gym.make_vec(
        Weights.load(FIXTURES / name).variant.env_id, 3, observation=agent.observation
    )
    observations, info = envs.reset(seed=0)
    assert info["action_mask"][0, agent.act(observations[0], info["action_mask"][0])]
    with pytest.raises(InputError, match="takes one"):
        agent.act(observations, info["action_mask"])
