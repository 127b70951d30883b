"""A checkpoint: all that resuming needs, in one weights file."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from solitaire_gym.agents import migrations
from solitaire_gym.agents.weights import BEST, NETWORK, Tensors, Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.config.schema import Config


@dataclass
class RunState:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0
    starts: int = 0
    """How often the run has been started. Each start draws its own deals."""
    best: dict[str, int | float] = field(default_factory=dict)
    """The figures of the best weights so far."""
    history: list[dict[str, Any]] = field(default_factory=list)
    """The rows of `progress.csv`."""
    validation_digest: str | None = None
    """Of the deals on which `best` was measured."""


@dataclass
class Checkpoint:
    """A run as it stands."""

    config: Config
    state: RunState = field(default_factory=RunState)
    network: Tensors = field(default_factory=dict)
    best: Tensors = field(default_factory=dict)
    """The network at its best validation. It is empty before the first."""
    learner_state: Tensors = field(default_factory=dict)
    leaks: set[str] = field(default_factory=set)
    """As `Weights.leaks`."""

    def save(self, path: Path) -> None:
        tensors = dict(self.learner_state)
        for prefix, part in ((NETWORK, self.network), (BEST, self.best)):
            tensors |= {prefix + name: tensor for name, tensor in part.items()}
        self._weights(tensors, asdict(self.state)).save(path)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """Raises `InputError` if the file is damaged or is no checkpoint."""
        saved = Weights.load(path)
        if not saved.part(NETWORK):
            raise InputError(f"cannot resume: {path} holds weights alone, and is no checkpoint")
        try:
            stored = migrations.run_figures(saved.figures)
            figures = {each.name: stored[each.name] for each in fields(RunState)}
            state = TypeAdapter(RunState).validate_python(figures)
            config = load_config(saved.config)
        except (KeyError, ValidationError, InputError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"cannot resume: the note in {path} is damaged: {cause}") from None
        rest = {key: t for key, t in saved.tensors.items() if not key.startswith((NETWORK, BEST))}
        leaks = migrations.leaks_of(saved)
        return cls(config, state, saved.part(NETWORK), saved.part(BEST), rest, leaks)

    def best_weights(self) -> Weights:
        return self._weights(self.best, self.state.best)

    def leads_on_from(self, weights: Weights) -> bool:
        """Whether these were this run's best weights, at this checkpoint or before it."""
        if weights.figures == self.state.best:
            return _as_bytes(weights.tensors) == _as_bytes(self.best)
        moment = weights.figures.get("steps"), weights.figures.get("seconds")
        return any((row.get("steps"), row.get("seconds")) == moment for row in self.state.history)

    def _weights(self, tensors: Tensors, figures: dict[str, Any]) -> Weights:
        return Weights(tensors, self.config.model_dump(), figures, leaks=sorted(self.leaks))


def _as_bytes(tensors: Tensors) -> dict[str, bytes]:
    return {name: tensor.tobytes() for name, tensor in tensors.items()}
