"""A torch network as the planner's value: making it from a config, and calling it on boards."""

import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from solitaire_gym.agents.planner.network import TORCH_NETWORKS, network_name
from solitaire_gym.agents.plugins import import_object
from solitaire_gym.agents.ppo.networks import load_tensors
from solitaire_gym.agents.weights import Weights, fitting
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.table import Array

_CPU_BOARDS, _GPU_BOARDS = 512, 16_384
"""The most in one pass. On a CPU, more would leave the cache."""


def make_network(config: Mapping[str, Any]) -> torch.nn.Module:
    """A new network of a resolved config's `self_play` section.

    A stored file may name any class. So it must be a torch module, and it is given the file's
    values only if its first parameter is `variant`, which shows that it was written for this.

    Raises:
        InputError: It is no such class, or does not take these keywords.
    """
    name, keywords = network_name(config), config["self_play"].get("kwargs", {})
    built_in = TORCH_NETWORKS.get(name)
    kind = pkgutil.resolve_name(built_in) if built_in else import_object(name)
    if not (isinstance(kind, type) and issubclass(kind, torch.nn.Module)):
        raise InputError(f"the network {quote(name)} is not a subclass of torch.nn.Module")
    signature = inspect.signature(kind)
    arguments = [config["variant"]] * (list(signature.parameters)[:1] == ["variant"])
    try:
        if keywords and not arguments:
            raise TypeError("it has no first parameter named variant")
        signature.bind(*arguments, **keywords)
    except TypeError as error:
        raise InputError(
            f"the network {quote(name)} must take (variant, **self_play.kwargs): {error}"
        ) from None
    return kind(*arguments, **keywords)


def device_for(setting: str) -> torch.device:
    """A GPU if there is one, unless a config's `device` says cpu."""
    return torch.device("cuda" if setting != "cpu" and torch.cuda.is_available() else "cpu")


def on_device(boards: Array, device: torch.device) -> torch.Tensor:
    """Boards as a network takes them."""
    return torch.from_numpy(np.ascontiguousarray(boards).view(np.uint8)).to(device)


class TorchValue:
    """A network on a device, as a function of boards."""

    def __init__(self, network: torch.nn.Module, device: torch.device, threads: int = 1) -> None:
        self.network, self._device, self._threads = network.to(device).eval(), device, threads

    def __call__(self, boards: Array) -> Any:
        most = _CPU_BOARDS if self._device.type == "cpu" else _GPU_BOARDS
        callers = torch.get_num_threads()
        torch.set_num_threads(self._threads)
        try:
            with torch.no_grad():
                parts = on_device(boards, self._device).tensor_split(-(-len(boards) // most))
                return torch.cat([log_odds(self.network, part) for part in parts])
        finally:
            torch.set_num_threads(callers)


def log_odds(network: torch.nn.Module, boards: torch.Tensor) -> torch.Tensor:
    """Raises `InputError` unless the network gives two numbers for each board."""
    given, wanted = network(boards), (len(boards), 2)
    if not isinstance(given, torch.Tensor) or given.shape != wanted:
        found = f"the shape {tuple(given.shape)}" if torch.is_tensor(given) else quote(given)
        raise InputError(
            f"the network {type(network).__name__} must give a tensor of the shape {wanted} for "
            f"{len(boards)} boards, not {found}"
        )
    return given


def load_value(weights: Weights) -> TorchValue:
    """Raises `InputError` if the weights do not fit their config."""
    with torch.random.fork_rng(devices=[]):  # Its first weights are drawn only to be replaced.
        network = make_network(weights.config)
    with fitting(weights.source):
        load_tensors(network, weights.tensors)
    return TorchValue(network, device_for(weights.config.get("device", "auto")))
