"""The files of a training run. Each is replaced whole, so a kill at any moment damages none."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import filelock

from solitaire_gym.agents.weights import FORMAT, WEIGHTS_FILE, Tensors, Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.versions import versions
from solitaire_gym.common.writing import write_file
from solitaire_gym.training.config.loading import config_text
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.learners.protocol import Learner

CONFIG_FILE = "config.yaml"
CHECKPOINT_FILE = "checkpoint.safetensors"
_LOCK_FILE = ".lock"


@dataclass
class RunState:
    """How far a run has come."""

    steps: int = 0
    seconds: float = 0.0
    starts: int = 0
    """How often the run has been started. Each start draws its own deals."""
    best: dict[str, Any] = field(default_factory=dict)
    """The figures of the best weights so far."""
    history: list[dict[str, float]] = field(default_factory=list)


class RunFolder:
    def __init__(self, path: Path, config: Config) -> None:
        self.path, self._config = path, config
        self._best: Tensors = {}

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[None]:
        """Hold the folder against other processes. The system frees it when this one dies."""
        self.check_free(resume)
        lock = filelock.FileLock(self.path / _LOCK_FILE, timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"another process is training in {self.path}") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            self.check_free(resume)
            for leftover in self.path.glob(".*.partial"):
                leftover.unlink()
            yield
        finally:
            lock.release()

    def check_free(self, resume: bool) -> None:
        if resume and (self.path / CONFIG_FILE).is_file():
            return
        if self.path.is_file() or any(not _is_debris(entry) for entry in self.path.glob("*")):
            advice = "it holds no run to resume" if resume else "choose another --out, or --resume"
            raise InputError(f"{self.path} already exists; {advice}")

    def describe(self) -> None:
        write_file(self.path / CONFIG_FILE, config_text(self._config))
        write_file(
            self.path / "run.json", json.dumps({"format": FORMAT, "versions": versions()}, indent=2)
        )

    def keep_best(self, learner: Learner) -> None:
        self._best = learner.network()

    def save(self, learner: Learner, state: RunState) -> None:
        """The checkpoint holds everything and goes first; the other files copy its parts."""
        tensors = learner.state()
        for part, named in (("network", learner.network()), ("best", self._best)):
            tensors |= {f"{part}/{name}": tensor for name, tensor in named.items()}
        config = self._config.model_dump()
        Weights(tensors, config, asdict(state)).save(self.path / CHECKPOINT_FILE)
        if self._best:
            Weights(self._best, config, state.best).save(self.path / WEIGHTS_FILE)
        write_file(self.path / "progress.csv", _csv(state.history))

    def restore(self, learner: Learner) -> RunState:
        """Bring a learner back to the checkpoint."""
        saved = Weights.load(self.path / CHECKPOINT_FILE)
        parts: dict[str, Tensors] = {"network": {}, "best": {}}
        rest = {}
        for key, tensor in saved.tensors.items():
            part, _, name = key.partition("/")
            if part in parts:
                parts[part][name] = tensor
            else:
                rest[key] = tensor
        with saved.fitting():
            learner.load_network(parts["network"])
            learner.load_state(rest)
        self._best = parts["best"]
        return RunState(**saved.figures)


def _is_debris(entry: Path) -> bool:
    """What a run leaves if it is killed before its first file is whole."""
    return entry.name == _LOCK_FILE or entry.match(".*.partial")


def _csv(rows: list[dict[str, float]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
