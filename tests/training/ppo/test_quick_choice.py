import numpy as np
import pytest
import torch

from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.ppo.learner import PPOLearner, build_model


@pytest.fixture(scope="module")
def policies():
    """One network, with the quick distribution and with the stock one, and some positions."""
    config = load_config("stock-mlp", {"ppo.envs": 16, "device": "cpu"})
    quick, model = PPOLearner(config, 0)._model.policy, build_model(config, 0)
    quick.action_net.weight.data *= 100  # So that the odds differ.
    model.policy.load_state_dict(quick.state_dict())
    assert type(quick.action_dist) is not type(model.policy.action_dist)
    return quick, model.policy, torch.tensor(model.env.reset()), model.env.action_masks()


def test_it_gives_the_stock_numbers_and_gradients(policies):
    *both, seen, masks = policies
    results = []
    for policy in both:
        actions, *_ = policy(seen, True, masks)
        _, log_probs, entropy = policy.evaluate_actions(seen, actions, torch.tensor(masks).float())
        [gradient] = torch.autograd.grad((log_probs + entropy).sum(), policy.action_net.weight)
        results.append((actions, log_probs, entropy, gradient))
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


def test_it_draws_allowed_actions_by_the_stock_odds(policies):
    quick, stock, seen, masks = policies
    row, draws = masks.sum(1).argmax(), 20_000
    odds = stock.get_distribution(seen, masks).distribution.probs[row].detach().numpy()
    torch.manual_seed(0)
    actions, *_ = quick(seen[row].repeat(draws, 1), False, np.tile(masks[row], (draws, 1)))
    assert masks[row, actions].all()
    np.testing.assert_allclose(np.bincount(actions, minlength=len(odds)) / draws, odds, atol=0.015)
