"""What the learners that use torch share: its global state, and optimisers as arrays."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from solitaire_gym.agents.weights import Tensors
from solitaire_gym.common.errors import InputError
from solitaire_gym.training.config.schema import Config


class TorchContext:
    """A learner's own threads and global random generators, which leave the caller's alone."""

    def __init__(self, config: Config) -> None:
        if config.device == "cuda" and not torch.cuda.is_available():
            raise InputError("device is cuda, but torch finds no GPU; use device: auto")
        self._threads = config.threads
        self._on_gpu = config.device != "cpu" and torch.cuda.is_available()
        self._generators = self._states()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        threads, strict = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
        warn_only, callers = torch.is_deterministic_algorithms_warn_only_enabled(), self._states()
        torch.set_num_threads(self._threads)
        self._restore(self._generators)
        if self._on_gpu:
            # A GPU adds numbers in any order unless told otherwise.
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            self._generators = self._states()
            self._restore(callers)
            torch.set_num_threads(threads)
            if self._on_gpu:
                torch.use_deterministic_algorithms(strict, warn_only=warn_only)

    def _states(self) -> list[Any]:
        states = [random.getstate(), np.random.get_state(), torch.get_rng_state()]
        return [*states, torch.cuda.get_rng_state()] if self._on_gpu else states

    def _restore(self, states: list[Any]) -> None:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])
        if self._on_gpu:
            torch.cuda.set_rng_state(states[3])


def moments_of(optimizer: torch.optim.Optimizer, part: str) -> Tensors:
    """The optimiser's state, under names like `PART/0.exp_avg`."""
    return {
        f"{part}/{index}.{name}": torch.as_tensor(value).cpu().numpy().copy()
        for index, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
        if value is not None
    }


def load_moments(optimizer: torch.optim.Optimizer, part: str, tensors: Tensors) -> None:
    """The reverse of `moments_of`. Tensors of other parts are passed over."""
    shapes = [tuple(each.shape) for group in optimizer.param_groups for each in group["params"]]
    by_index, moments = {str(i): shape for i, shape in enumerate(shapes)}, dict[int, Any]()
    for key, tensor in tensors.items():
        if key.startswith(f"{part}/"):
            index, _, name = key.removeprefix(f"{part}/").partition(".")
            # Fused Adam would read past the end of a moment that is too small.
            if index not in by_index or (
                name.startswith("exp_avg") and tensor.shape != by_index[index]
            ):
                raise InputError(f"{key} matches no parameter")
            moments.setdefault(int(index), {})[name] = torch.tensor(tensor)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
