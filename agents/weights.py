"""Weights files: safetensors, with one JSON note that says what they are. Nothing is unpickled."""

import hashlib
import json
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import safetensors
import safetensors.numpy

from solitaire_gym.common.errors import InputError, quote, unknown
from solitaire_gym.common.reading import PathLike
from solitaire_gym.common.writing import user_path, write_file
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import Variant, find_variant

FORMAT = 1
"""Covers the tensors, the note, and the meaning of every feature that the networks read."""
NETWORK, BEST = "network/", "best/"
"""In a checkpoint, the prefixes of the latest weights and of the best."""
CHECKPOINT_FILE, WEIGHTS_FILE = "checkpoint.safetensors", "weights.safetensors"
TRAINED, VALIDATED = "trained", "validated"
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
    reads: dict[str, str] = field(default_factory=dict)
    """The digests of the shipped networks that this one reads, by name. `save` fills it in."""
    leaks: list[str] | None = None
    """Whether they, or weights that they started from, were `TRAINED` or `VALIDATED` on test
    deals. None if that was not recorded."""

    @property
    def digest(self) -> str:
        """Tells networks apart. It depends on the tensors alone."""
        running = hashlib.sha256()
        for name, tensor in sorted(self.tensors.items()):
            running.update(json.dumps([name, tensor.dtype.name, tensor.shape]).encode())
            running.update(tensor.tobytes())
        return running.hexdigest()[:32]

    @property
    def variant(self) -> Variant:
        return find_variant(self.config.get("variant"))

    @property
    def reads_refined(self) -> bool:
        """For a card scorer, its keyword `refined`."""
        policy = self.config.get("policy")
        kwargs = policy.get("kwargs") if isinstance(policy, dict) else None
        return isinstance(kwargs, dict) and kwargs.get("refined") is True

    def save(self, path: PathLike) -> None:
        """Write a weights file, in one step."""
        tensors = {name: np.asarray(tensor, order="C") for name, tensor in self.tensors.items()}
        note = {"format": FORMAT, "config": self.config, "figures": self.figures}
        note |= {"reads": self.reads or self.networks_read(), "leaks": self.leaks}
        note["checksum"] = self._checksum(note)
        write_file(path, safetensors.numpy.save(tensors, {_NOTE: json.dumps(note)}))

    @classmethod
    def load(cls, path: PathLike) -> "Weights":
        """Read a weights file, or a run folder's best weights.

        Raises:
            InputError: They are damaged, or a network that they read has changed.
        """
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
        weights = cls(tensors, note["config"], note["figures"], str(path))._with_note(note)
        # A user's own network may hold a constant that is not finite, such as an attention mask.
        is_finite = all(np.isfinite(tensor).all() for tensor in tensors.values())
        if not (is_finite or _names_own_network(weights.config)):
            raise InputError(f"{path} is damaged: it holds numbers that are not finite")
        require_networks(weights.reads, weights.source)
        return weights

    @classmethod
    def find(cls, source: PathLike) -> "Weights":
        """A run folder, a weights file, or `shipped:NAME`. A variant's name means its PPO run."""
        if not is_shipped_name(source):
            return cls.load(source)
        name = str(source).partition(":")[2].strip().lower()
        for stem in (name, f"ppo-{name}"):
            if stem in _shipped_names():
                return cls.load(SHIPPED / f"{stem}.safetensors")
        raise unknown("shipped weights", name, _shipped_names())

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

    def networks_read(self) -> dict[str, str]:
        """The digests of the installed networks that a network like this one reads, by name."""
        return {name: Weights.find(f"shipped:{name}").digest for name in self._names_read()}

    def _names_read(self) -> list[str]:
        # Known by a layer of its own, so that a user's subclass counts too.
        is_card_scorer = any(name.endswith("move_bag.weight") for name in self.tensors)
        return [name_for_scorers(self.variant, self.reads_refined)] if is_card_scorer else []

    def _checksum(self, note: Mapping[str, Any]) -> str:
        return hashlib.sha256(f"{self.digest}{json.dumps(note)}".encode()).hexdigest()

    def _with_note(self, note: dict[str, Any]) -> "Weights":
        # Not at the top, where each new migration would make the networks compile again.
        from solitaire_gym.agents import migrations

        if migrations.is_older_than_checksums(note):
            reads = migrations.first_digests(self._names_read())
            return migrations.upgraded(replace(self, reads=reads))
        if note.pop("checksum", None) != self._checksum(note):
            raise InputError(f"{self.source} is damaged: its checksum does not match")
        return replace(self, reads=note["reads"], leaks=note["leaks"])

    def _of_checkpoint(self) -> "Weights":
        if best := self.part(BEST):
            return replace(self, tensors=best, figures=self.figures.get("best", {}))
        steps = self.figures.get("steps")
        warnings.warn(
            f"this run stopped before its first validation, so the weights are those of "
            f"{self.source}, after {quote(steps)} steps",
            stacklevel=1,
        )
        return replace(self, tensors=self.part(NETWORK), figures={"steps": steps})


def name_for_scorers(variant: Variant, refined: bool) -> str:
    """A shipped network that card scorers read. It stays when the planner gets a better one."""
    return f"{'refined' if refined else 'self-play'}-{variant.name}"


def require_networks(reads: Mapping[str, str], reader: str) -> None:
    """Raise `InputError` unless shipped networks of these names have these digests."""
    for name, digest in reads.items():
        found = Weights.find(f"shipped:{name}").digest if name in _shipped_names() else "none"
        if found != digest:
            raise InputError(
                f"{reader} was trained to read the network {name} with the digest {digest}, and "
                f"this install has {found}; use the release of solitaire-gym that trained it"
            )


class RequiredNetworks:
    """Rides in an exported model, which is pickled, and checks `reads` whenever that is loaded."""

    def __init__(self, reads: dict[str, str]) -> None:
        self.reads = reads

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.reads = state["reads"]
        require_networks(self.reads, "this model")


@contextmanager
def fitting(source: str) -> Iterator[None]:
    """Name the source in any `InputError` that putting its tensors into a network raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source} does not fit this network: {error}") from None


def is_shipped_name(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith("shipped:")


def _names_own_network(config: Mapping[str, Any]) -> bool:
    is_ppo = config.get("algorithm") == "ppo"
    section = config.get("policy" if is_ppo else "self_play")
    return isinstance(section, dict) and ":" in str(section.get("name" if is_ppo else "network"))


def _shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.safetensors"))
