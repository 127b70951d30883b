"""From a config's `policy` section to a torch policy."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from solitaire_gym.agents.plugins import import_object
from solitaire_gym.agents.ppo.cards.policy import CardScorerPolicy
from solitaire_gym.agents.ppo.plain_policy import PlainPolicy
from solitaire_gym.agents.ppo.policy import MoveScorerPolicy
from solitaire_gym.agents.ppo.scoring import ScoringPolicy
from solitaire_gym.agents.weights import Tensors, Weights, fitting
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.runtime.options import EnvOptions

_OWN: dict[str, Any] = {
    "move-scorer": MoveScorerPolicy,
    "card-scorer": CardScorerPolicy,
    "plain": PlainPolicy,
}


def policy_recipe(
    config: Mapping[str, Any],
) -> tuple[type[MaskableActorCriticPolicy], dict[str, Any]]:
    """The policy's class and its keyword arguments, for a resolved config."""
    name, actor, critic = (config["policy"][key] for key in ("name", "actor", "critic"))
    arguments = {"net_arch": {"pi": actor, "vf": critic}}
    if name in _OWN:
        chosen, arguments = _OWN[name], {"actor": actor, "critic": critic}
        arguments |= {"variant": config["variant"]} if issubclass(chosen, ScoringPolicy) else {}
    else:
        chosen = MaskableActorCriticPolicy if name == "mlp" else import_object(name)
    if not (isinstance(chosen, type) and issubclass(chosen, MaskableActorCriticPolicy)):
        raise InputError(f"the policy {name} is not a subclass of MaskableActorCriticPolicy")
    return chosen, arguments | config["policy"].get("kwargs", {})


@contextmanager
def taking_kwargs(config: Mapping[str, Any]) -> Iterator[None]:
    """Blame `policy.kwargs`, if there are any, when a policy cannot be made."""
    try:
        yield
    except (TypeError, ValueError, RuntimeError) as error:
        if not (given := config["policy"].get("kwargs")):
            raise
        raise InputError(f"the policy refuses policy.kwargs {quote(given)}: {error}") from error


def load_policy(weights: Weights) -> MaskableActorCriticPolicy:
    """The torch policy that holds these weights. Raises `InputError` if they do not fit."""
    options = EnvOptions(weights.variant, weights.config["env"]["observation"])
    kind, arguments = policy_recipe(weights.config)
    spaces = options.observation_space(), options.action_space()
    # Its first weights are drawn only to be replaced.
    with torch.random.fork_rng(devices=[]), taking_kwargs(weights.config):
        policy = kind(*spaces, lambda _: 0.0, **arguments)
    with fitting(weights.source):
        load_tensors(policy, weights.tensors)
    return policy


def load_tensors(network: torch.nn.Module, tensors: Tensors) -> None:
    """Put arrays into a network. Raises `InputError` with the cause if they do not fit."""
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    except RuntimeError as error:
        raise InputError(str(error).splitlines()[-1].strip()[:200]) from None
    if not all(parameter.isfinite().all() for parameter in network.parameters()):
        raise InputError("it holds numbers that are not finite")


def tensors_of(network: torch.nn.Module) -> Tensors:
    """A copy of a network's parameters and buffers."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
