"""Where a trained agent comes from, as far as a fair comparison needs to know."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_gym.agents.migrations import leaks_of
from solitaire_gym.agents.weights import Weights

LEAKS = "solitaire_gym_leaks"
"""The attribute of an exported model that holds `Origin.leaks`. Further training keeps it."""


class Origin(NamedTuple):
    """A run's weights, its export and a model loaded from that all have the same origin."""

    digest: str
    leaks: tuple[str, ...]
    """As `Weights.leaks`."""

    @classmethod
    def of_weights(cls, weights: Weights) -> "Origin":
        return cls(weights.digest, tuple(sorted(leaks_of(weights))))

    @classmethod
    def of_model(cls, model: Any) -> "Origin":
        """For a model of Stable-Baselines3."""
        return cls(_digest(model.policy.state_dict()), tuple(getattr(model, LEAKS, ())))

    @classmethod
    def of_zip(cls, path: Path) -> "Origin":
        """For a saved model of Stable-Baselines3. It runs none of the file's pickles."""
        import torch

        with zipfile.ZipFile(path) as archive, archive.open("policy.pth") as file:
            tensors = torch.load(file, "cpu", weights_only=True)
            return cls(_digest(tensors), tuple(json.loads(archive.read("data")).get(LEAKS, ())))


def _digest(tensors: Mapping[str, Any]) -> str:
    return Weights({name: tensor.cpu().numpy() for name, tensor in tensors.items()}, {}, {}).digest
