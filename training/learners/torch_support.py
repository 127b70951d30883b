"""What the learners that use torch share: its global settings, and optimisers as arrays."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from solitaire_gym.agents.weights import Tensors
from solitaire_gym.common.errors import InputError
from solitaire_gym.training.config.schema import Config


@contextmanager
def torch_settings(config: Config) -> Iterator[None]:
    """Apply the config's threads and device, and put the caller's settings back afterwards."""
    if config.device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but torch finds no GPU; use device: auto")
    threads, strict = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    on_gpu = config.device != "cpu" and torch.cuda.is_available()
    torch.set_num_threads(config.threads)
    if on_gpu:
        # A GPU adds numbers in any order unless told otherwise.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        if on_gpu:
            torch.use_deterministic_algorithms(strict, warn_only=warn_only)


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
    moments: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        if key.startswith(f"{part}/"):
            index, _, name = key.removeprefix(f"{part}/").partition(".")
            moments.setdefault(int(index), {})[name] = torch.tensor(tensor)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
