"""From a config's `policy` section to a torch policy."""

from collections.abc import Mapping
from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from solitaire_gym.agents.plugins import import_object
from solitaire_gym.agents.ppo.policy import MoveScorerPolicy
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.runtime.options import EnvOptions


def policy_recipe(
    config: Mapping[str, Any],
) -> tuple[type[MaskableActorCriticPolicy], dict[str, Any]]:
    """The policy's class and its keyword arguments, for a resolved config."""
    name, actor, critic = (config["policy"][key] for key in ("name", "actor", "critic"))
    if name == "move-scorer":
        return MoveScorerPolicy, {"variant": config["variant"], "actor": actor, "critic": critic}
    chosen = MaskableActorCriticPolicy if name == "mlp" else import_object(name)
    if not (isinstance(chosen, type) and issubclass(chosen, MaskableActorCriticPolicy)):
        raise InputError(f"the policy {name} is not a subclass of MaskableActorCriticPolicy")
    return chosen, {"net_arch": {"pi": actor, "vf": critic}}


def load_policy(weights: Weights) -> MaskableActorCriticPolicy:
    options = EnvOptions(weights.variant, weights.config["env"]["observation"])
    kind, arguments = policy_recipe(weights.config)
    policy = kind(options.observation_space(), options.action_space(), lambda _: 0.0, **arguments)
    load_tensors(policy, weights)
    return policy


def load_tensors(network: torch.nn.Module, weights: Weights) -> None:
    try:
        network.load_state_dict({name: torch.tensor(t) for name, t in weights.tensors.items()})
    except RuntimeError as error:
        cause = str(error).splitlines()[-1].strip()[:200]
        raise InputError(f"{weights.source} does not fit this network: {cause}") from None


def tensors_of(network: torch.nn.Module) -> dict[str, Array]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
