"""Training any torch network, with Adam. A round plays its games side by side, and then learns."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from solitaire_gym.agents.planner.torch_value import (
    TorchValue,
    device_for,
    log_odds,
    make_network,
    on_device,
)
from solitaire_gym.agents.planner.values import BatchValue
from solitaire_gym.agents.ppo.networks import load_tensors, tensors_of
from solitaire_gym.agents.weights import Tensors
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.game import Game
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.self_play.games import Played, SelfPlayer, Start
from solitaire_gym.training.self_play.targets import SAMPLE, Settings
from solitaire_gym.training.self_play.trainer import Trainer
from solitaire_gym.training.torch_support import TorchContext, load_moments, moments_of

_LATEST = "latest/"


class TorchTrainer(Trainer):
    def __init__(self, config: Config, seed: int) -> None:
        super().__init__(config, seed, SAMPLE)
        self._torch, self._device = TorchContext(config), device_for(config.device)
        with self._torch():
            torch.manual_seed(seed)
            self._latest = make_network(config.model_dump()).to(self._device)
        if not any(each.requires_grad for each in self._latest.parameters()):
            raise InputError(f"the network {quote(config.self_play.network)} has nothing to learn")
        self._optimizer = torch.optim.Adam(self._latest.parameters(), foreach=True)
        self._average = copy.deepcopy(self._latest)
        value = TorchValue(self._average, self._device, config.threads)
        self._player = SelfPlayer(BatchValue(value), config.self_play.most_nodes)
        with self._torch():  # So that a wrong shape is refused before a run begins.
            value(np.tile(Game.deal(config.variant, 0).observe("board"), (2, 1)))

    def play_and_learn(
        self, starts: Sequence[Start], settings: Settings, rate: float
    ) -> tuple[list[Played], float]:
        with self._torch():
            games = self._player.play(starts, settings)
        return games, self.learn(games, rate)

    def blend(self, share: float) -> None:
        with torch.no_grad():
            pairs = zip(self._average.parameters(), self._latest.parameters(), strict=True)
            for average, latest in pairs:
                average.lerp_(latest, share)
            for kept, newest in zip(self._average.buffers(), self._latest.buffers(), strict=True):
                kept.copy_(newest)

    def warm_up(self, start: Start, settings: Settings) -> None:
        with self._torch():
            self._player.play([start], settings)

    def network(self) -> Tensors:
        return tensors_of(self._average)

    def load_network(self, tensors: Tensors) -> None:
        load_tensors(self._average, tensors)
        load_tensors(self._latest, tensors)

    def state(self) -> Tensors:
        """Buffers are left out, since the average has the same."""
        learned = dict(self._latest.named_parameters(remove_duplicate=False))
        latest = tensors_of(self._latest).items()
        state = {_LATEST + name: tensor for name, tensor in latest if name in learned}
        return state | moments_of(self._optimizer, "optimizer")

    def load_state(self, tensors: Tensors) -> None:
        latest = {
            key.removeprefix(_LATEST): t for key, t in tensors.items() if key.startswith(_LATEST)
        }
        load_tensors(self._latest, self.network() | latest)
        load_moments(self._optimizer, "optimizer", tensors)

    def _update(self, batches: Array, rate: float) -> float:
        self._optimizer.param_groups[0]["lr"] = rate
        error = torch.zeros((), device=self._device)
        with self._torch():
            for batch in map(self._memory.samples.take, batches):
                outputs, targets = (
                    torch.from_numpy(batch[name].copy()).to(self._device)
                    for name in ("output", "target")
                )
                both = log_odds(self._latest, on_device(batch["board"], self._device))
                values = both.gather(1, outputs.long()[:, None])[:, 0]
                self._optimizer.zero_grad()
                binary_cross_entropy_with_logits(values, targets).backward()
                self._optimizer.step()
                error += (values.detach().sigmoid() - targets).square().mean()
        return error.item() / max(len(batches), 1)
