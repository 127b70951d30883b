"""Weights files: safetensors, with one JSON note that says what they are. Nothing is unpickled."""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import safetensors
import safetensors.numpy

from solitaire_gym.common.errors import InputError, quote, unknown
from solitaire_gym.common.overwriting import CHECKPOINT_FILE, WEIGHTS_FILE
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import user_path, write_file
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant, find_variant

FORMAT = 1
"""Covers the tensors, the note, and the meaning of every feature that the networks read."""
NETWORK, BEST = "network/", "best/"
"""In a checkpoint, the prefixes of the latest weights and of the best."""
SHIPPED = Path(__file__).parent / "shipped"
_NOTE = "solitaire-gym"

Tensors: TypeAlias = dict[str, Array]


@dataclass(frozen=True)
class Weights:
    """A network's arrays, with the config and the figures of the run that made them."""

    tensors: Tensors
    config: dict[str, Any]
    """The resolved config of the run that made them."""
    figures: dict[str, Any]
    """What that run measured."""
    source: str = "the weights"

    @property
    def variant(self) -> Variant:
        return find_variant(self.config.get("variant"))

    def save(self, path: PathLike) -> None:
        """Write a weights file, in one step."""
        tensors = {name: np.asarray(tensor, order="C") for name, tensor in self.tensors.items()}
        note = {"format": FORMAT, "config": self.config, "figures": self.figures}
        write_file(path, safetensors.numpy.save(tensors, {_NOTE: json.dumps(note)}))

    @classmethod
    def load(cls, path: PathLike) -> "Weights":
        """Read a weights file, or a run folder's best weights. Raises `InputError` if damaged."""
        path = user_path(path)
        if os.path.isdir(path):  # noqa: PTH112 (pathlib raises for a name that is too long)
            if not (path / WEIGHTS_FILE).exists() and (path / CHECKPOINT_FILE).is_file():
                return cls.load(path / CHECKPOINT_FILE)._of_checkpoint()
            path /= WEIGHTS_FILE
        if not os.path.isfile(path):  # noqa: PTH113
            raise InputError(f"there are no weights at {path}")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                text = (file.metadata() or {}).get(_NOTE)
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            note = json.loads(text or "null")
        except (
            safetensors.SafetensorError,
            OSError,
            ValueError,
            TypeError,
            RecursionError,
        ) as error:
            raise InputError(f"{path} is cut off, damaged or not safetensors: {error}") from None
        if not isinstance(note, dict):
            raise InputError(f"{path} does not hold solitaire-gym weights")
        if note.get("format") != FORMAT:
            raise InputError(
                f"{path} has format version {quote(note.get('format'))}, and this release reads "
                f"version {FORMAT}; upgrade solitaire-gym"
            )
        if not all(isinstance(note.get(key), dict) for key in ("config", "figures")):
            raise InputError(f"{path} is damaged: its config or figures are missing")
        # A user's own policy may hold a constant that is not finite, such as an attention mask.
        policy = note["config"].get("policy") if note["config"].get("algorithm") == "ppo" else None
        is_own = isinstance(policy, dict) and ":" in str(policy.get("name"))
        if not is_own and not all(np.isfinite(tensor).all() for tensor in tensors.values()):
            raise InputError(f"{path} is damaged: it holds numbers that are not finite")
        return cls(tensors, note["config"], note["figures"], str(path))

    @classmethod
    def find(cls, source: PathLike) -> "Weights":
        """A run folder, a weights file, or `shipped:NAME` for the run of a shipped config."""
        if not is_shipped_name(source):
            return cls.load(source)
        name = str(source).partition(":")[2].strip().lower()
        if name not in _shipped_names():
            raise unknown("shipped weights", name, _shipped_names())
        return cls.load(SHIPPED / f"{name}.safetensors")

    def require(self, variant: Variant) -> "Weights":
        """These weights. Raises `InputError` if they are a checkpoint or of another variant."""
        if self.part(NETWORK):
            raise InputError(f"{self.source} is a checkpoint; give its run folder instead")
        if self.variant != variant:
            raise InputError(
                f"{self.source} was trained for {self.variant.name}, not {variant.name}"
            )
        return self

    def part(self, prefix: str) -> Tensors:
        """The tensors whose names have this prefix, without it."""
        named = self.tensors.items()
        return {name.removeprefix(prefix): t for name, t in named if name.startswith(prefix)}

    def tensor(self, name: str, *shape: int | None) -> Array:
        """A tensor that must be there and have this shape, where None stands for any size."""
        found = self.tensors.get(name)
        if (
            found is None
            or found.ndim != len(shape)
            or any(
                size not in (None, actual) for size, actual in zip(shape, found.shape, strict=True)
            )
        ):
            raise InputError(f"{self.source} is damaged: {name} is missing or has the wrong shape")
        return found.astype(np.float32)

    def _of_checkpoint(self) -> "Weights":
        if best := self.part(BEST):
            return Weights(best, self.config, self.figures.get("best", {}), self.source)
        steps = self.figures.get("steps")
        warnings.warn(
            f"this run stopped before its first validation, so the weights are those of "
            f"{self.source}, after {quote(steps)} steps",
            stacklevel=1,
        )
        return Weights(self.part(NETWORK), self.config, {"steps": steps}, self.source)


@contextmanager
def fitting(source: str) -> Iterator[None]:
    """Name the source in any `InputError` that putting its tensors into a network raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source} does not fit this network: {error}") from None


def is_shipped_name(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith("shipped:")


def _shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.safetensors"))
