"""What this package's policies share: their keywords, their optimiser, and reading boards."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import Tensor, nn

from solitaire_gym.agents.migrations import optimizer_state
from solitaire_gym.agents.ppo.sb3_private import PolicyWithOwnNetworks
from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.observations.reading import boards_of

NEVER = -1e9
"""The log-probability of an action that is not on offer."""


class BoardPolicy(PolicyWithOwnNetworks):
    """A subclass gives the layers. `MoveScorerPolicy` explains the keywords."""

    def __init__(
        self,
        *args: Any,
        actor: Sequence[int] = (64, 32),
        critic: Sequence[int] = (128, 64),
        net_arch: list[int] | dict[str, list[int]] | None = None,
        activation_fn: type[nn.Module] = nn.ReLU,
        ortho_init: bool = False,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        extractor = kwargs.get("features_extractor_class", FlattenExtractor)
        if extractor is not FlattenExtractor or kwargs.get("features_extractor_kwargs"):
            raise InputError(f"{type(self).__name__} makes its own features: give no extractor")
        self._actor, self._critic, self._net_arch = actor, critic, net_arch
        kwargs |= {"net_arch": net_arch, "activation_fn": activation_fn, "ortho_init": ortho_init}
        kwargs |= {"optimizer_class": optimizer_class, "optimizer_kwargs": optimizer_kwargs}
        super().__init__(*args, **kwargs)

    @abstractmethod
    def make_layers(self, actor: Sequence[int], critic: Sequence[int]) -> None:
        """Make the networks, with these hidden layers. They are named `scorer` and `critic`."""

    def build_networks(self, learning_rate: float) -> None:
        """Make the layers and the optimiser."""
        self.make_layers(*self._widths())
        if self.ortho_init:  # With the gains of the stock policy.
            self.apply(partial(self.init_weights, gain=2**0.5))
            for name, module in self.named_modules():
                if gain := {"scorer": 0.01, "critic": 1}.get(name.rpartition(".")[2]):
                    self.init_weights(module[-1], gain)
        keywords: dict[str, Any] = {"lr": learning_rate} | self.optimizer_kwargs
        if self.optimizer_class is torch.optim.Adam and "foreach" not in keywords:
            keywords.setdefault("fused", True)
        self.optimizer = self.optimizer_class(self.parameters(), **keywords)
        self.optimizer.register_load_state_dict_pre_hook(optimizer_state)

    def own_keywords(self) -> dict[str, Any]:
        """The keywords that `save` stores besides those of the stock policy."""
        return {"actor": self._actor, "critic": self._critic, "net_arch": self._net_arch}

    def obs_to_tensor(self, observation: Any) -> tuple[Tensor, bool]:
        """Takes either observation, whichever it was trained on. Also says if it is a batch."""
        boards = torch.as_tensor(boards_of(observation), device=self.device)
        return boards, np.ndim(observation) > 1

    def _widths(self) -> tuple[Sequence[int], Sequence[int]]:
        actor, critic, given = self._actor, self._critic, self._net_arch
        if isinstance(given, dict):
            actor, critic = given.get("pi", []), given.get("vf", [])
        elif given is not None:
            actor = critic = given
        if not len(actor):
            raise InputError(f"{type(self).__name__} needs a hidden layer to score moves")
        return actor, critic
