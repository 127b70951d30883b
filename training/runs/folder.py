"""The files of a training run. Each is replaced whole, so a kill at any moment damages none."""

import csv
import io
import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

from solitaire_gym.agents.weights import CHECKPOINT_FILE, FORMAT, WEIGHTS_FILE, Weights
from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.outputs import is_among
from solitaire_gym.common.versions import versions
from solitaire_gym.common.writing import clear_partial_files, is_partial, write_file
from solitaire_gym.training.config.loading import config_text, is_saved_config, load_config
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.runs.checkpoint import Checkpoint
from solitaire_gym.training.runs.curve import draw_curve
from solitaire_gym.training.runs.names import (
    ABOUT_FILE,
    CONFIG_FILE,
    CURVE_FILE,
    LOCK_FILE,
    PROGRESS_FILE,
    RUN_FILES,
    SPARE_CHECKPOINT_FILE,
    TENSORBOARD_FOLDER,
)

_FREE_ON_RESUME = ("steps", "minutes", "device", "threads")
_MADE_BY_TRAINING = (WEIGHTS_FILE, PROGRESS_FILE, CURVE_FILE, TENSORBOARD_FOLDER)


class RunFolder:
    """The folder of one run. Nothing is written to it before `claimed`."""

    def __init__(self, path: Path, inputs: Sequence[object]) -> None:
        self.path, self._inputs = path, inputs
        self._stamp_at_start = self._stamp()

    def last_checkpoint(self, config: Config, resume: bool) -> Checkpoint | None:
        """The checkpoint to go on from, or None to start. Raises `InputError` if unsafe."""
        if not (resume and (self._holds(CONFIG_FILE) or self._holds(CHECKPOINT_FILE))):
            advice = "it holds no run to resume" if resume else "choose another --out, or --resume"
            require_empty(self.path, advice)
            return None
        for name in RUN_FILES:
            if name != CONFIG_FILE and is_among(self.path / name, self._inputs):
                raise InputError(f"{self.path / name} is an input, and the run would replace it")
        if self._holds(CONFIG_FILE):
            _require_same_run(load_config(self.path / CONFIG_FILE), config, self.path / CONFIG_FILE)
        if self._holds(CHECKPOINT_FILE):
            return self._checked_checkpoint(config)
        if made := next(filter(self._holds, _MADE_BY_TRAINING), None):
            raise InputError(
                f"cannot resume: {self.path / CHECKPOINT_FILE} is missing, and starting over would "
                f"replace {made}; train into another folder, with start_from if there are weights"
            )
        return None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder against other processes. The system frees it when this one dies."""
        lock = filelock.FileLock(self.path / LOCK_FILE, timeout=0)
        busy = InputError(f"another process is training in {self.path}")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise busy from None
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            if self._stamp() != self._stamp_at_start:
                raise busy
            clear_partial_files(self.path)
            yield
        finally:
            lock.release()

    def describe(self, config: Config) -> None:
        """Write the config and the versions. A config that is the user's own file is left alone."""
        path = self.path / CONFIG_FILE
        if not self._holds(CONFIG_FILE) or (
            is_saved_config(path) and not path.is_symlink() and not is_among(path, self._inputs)
        ):
            with unless_busy(path):
                write_file(path, config_text(config))
        about = {"format": FORMAT, "versions": versions()}
        with unless_busy(self.path / ABOUT_FILE) as path:
            write_file(path, json.dumps(about, indent=2))

    def save(self, checkpoint: Checkpoint) -> None:
        """The checkpoint holds everything and goes first; the other files copy its parts."""
        spare = self.path / SPARE_CHECKPOINT_FILE
        try:
            checkpoint.save(self.path / CHECKPOINT_FILE)
        except (PermissionError, InputError):  # As in `unless_busy`, but nothing may be lost.
            checkpoint.save(spare)
        else:
            with suppress(OSError):
                spare.unlink()
        self._copy_parts(checkpoint)

    def finish(self, checkpoint: Checkpoint) -> None:
        """Bring every file that is made from the checkpoint up to date."""
        self._copy_parts(checkpoint)
        title = f"{checkpoint.config.algorithm} on {checkpoint.config.variant}"
        with unless_busy(self.path / CURVE_FILE) as path:
            draw_curve(checkpoint.state.history, title, path)

    def _copy_parts(self, checkpoint: Checkpoint) -> None:
        if checkpoint.best:
            with unless_busy(self.path / WEIGHTS_FILE) as path:
                checkpoint.best_weights().save(path)
        with unless_busy(self.path / PROGRESS_FILE) as path:
            write_file(path, _csv(checkpoint.state.history))

    def _checked_checkpoint(self, config: Config) -> Checkpoint:
        path, weights = self.path / CHECKPOINT_FILE, None
        if self._holds(WEIGHTS_FILE):  # Before the checkpoint, which is never older than they are.
            with suppress(InputError):  # Damaged weights are made again from the checkpoint.
                weights = Weights.load(self.path / WEIGHTS_FILE)
        checkpoint = Checkpoint.load(path)
        if self._holds(SPARE_CHECKPOINT_FILE):
            spare = Checkpoint.load(self.path / SPARE_CHECKPOINT_FILE)
            checkpoint = max(checkpoint, spare, key=lambda it: (it.state.steps, it.state.starts))
        _require_same_run(checkpoint.config, config, path)
        if weights and not checkpoint.leads_on_from(weights):
            raise InputError(
                f"cannot resume: {path} is of another run than {WEIGHTS_FILE}, or is older; "
                "move one of them away"
            )
        return checkpoint

    def _holds(self, name: str) -> bool:
        return os.path.lexists(self.path / name)

    def _stamp(self) -> tuple[int, int] | None:
        """Changes whenever a checkpoint is written."""
        with suppress(OSError):
            status = (self.path / CHECKPOINT_FILE).stat()
            return status.st_ino, status.st_mtime_ns
        return None


@contextmanager
def unless_busy(path: Path) -> Iterator[Path]:
    """Windows cannot replace a file that a spreadsheet has open, which must not end a run."""
    try:
        yield path
    except (PermissionError, InputError):
        warnings.warn(
            f"{path} is open in another program or read-only, so it is out of date; the next "
            "checkpoint or --resume writes it again",
            stacklevel=1,
        )


def require_empty(path: Path, advice: str) -> None:
    """Refuse a path that holds more than a kill leaves before the first file is whole."""
    try:
        entries = list(path.iterdir()) if path.is_dir() else [path] * path.exists()
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from None
    if any(entry.name != LOCK_FILE and not is_partial(entry) for entry in entries):
        raise InputError(f"{path} already exists; {advice}")


def _require_same_run(saved: Config, given: Config, source: Path) -> None:
    """A resumed run may change only its length and its hardware."""
    kept = _flat(saved.model_dump())
    for key, value in _flat(given.model_dump()).items():
        if value != kept[key] and key not in _FREE_ON_RESUME:
            raise InputError(
                f"cannot resume with {key} = {quote(value)}: {source} has {quote(kept[key])}"
            )


def _flat(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        flat |= _flat(value, f"{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


def _csv(rows: list[dict[str, float]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
