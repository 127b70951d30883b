"""One run of a sweep: trained and evaluated here, or on a node that shares no disk."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from solitaire_gym.agents.migrations import leaks_of
from solitaire_gym.agents.weights import CHECKPOINT_FILE, WEIGHTS_FILE, Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.parallel.packing import Needs
from solitaire_gym.common.writing import user_path, write_file
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.envs.formats.deal_text import is_deal_text
from solitaire_gym.evaluation.jobs import PlayJob
from solitaire_gym.evaluation.statistics import rate
from solitaire_gym.training.config.algorithms import unread_by
from solitaire_gym.training.config.schema import Config
from solitaire_gym.training.runs.names import RESULT_FILE
from solitaire_gym.training.runs.train import is_pipe, run_training

Files = dict[str, bytes]


@dataclass(frozen=True)
class Trial:
    """A run to train into `folder`, and the deals to evaluate it on."""

    config: Config
    deals: Sequence[Deal]
    folder: Path
    inputs: Files | None = None
    """For another machine: the files that the config names, by key."""
    earlier: Files = field(default_factory=dict)
    """For another machine: what the folder holds so far."""

    def needs(self) -> Needs:
        """What to reserve on a cluster."""
        uses_device = "device" not in unread_by(self.config.algorithm)
        return Needs(self.config.threads, uses_device and self.config.device != "cpu")

    def result(self) -> Array | None:
        """Whether the run won each deal; None if its result is missing, damaged or of others."""
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            saved = json.loads((self.folder / RESULT_FILE).read_bytes())
            won = np.array([{"0": False, "1": True}[mark] for mark in saved["won"]])
            if (len(won), saved["deals"]) == (len(self.deals), self._deals_digest()):
                return won
        return None

    def leaks(self) -> set[str]:
        """As `Weights.leaks`. Weights that were deleted to save room leave only their config."""
        with suppress(InputError):
            return leaks_of(Weights.load(self.folder))
        return leaks_of(Weights({}, self.config.model_dump(), {}))

    def packed(self) -> "Trial":
        """The same trial, with all the files that it reads."""
        inputs = {key: path.read_bytes() for key, path in input_files(self.config).items()}
        return replace(self, inputs=inputs, earlier=_read_files(self.folder))

    def run(self) -> Files:
        """Train and evaluate. Returns the files that the folder still lacks, the result last."""
        try:
            return self._run()
        except InputError as error:
            raise InputError(f"{self.folder.name}: {error}") from None

    def _run(self) -> Files:
        if self.inputs is None:
            self._train(self.folder)
            return self._evaluate(self.folder)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, self.folder.name)
            write_files(Path(scratch), self.inputs)
            write_files(folder, self.earlier)
            copies = {key: str(Path(scratch, key)) for key in self.inputs}
            self._train(folder, copies)
            made = _read_files(folder).items() - self.earlier.items()
            # The checkpoint goes first, so that a folder is resumable however little is written.
            ordered = sorted(made, key=lambda file: file[0] != CHECKPOINT_FILE)
            return dict(ordered) | self._evaluate(folder)

    def _train(self, folder: Path, copies: dict[str, str] | None = None) -> None:
        """A run with a result of any kind has ended, and is left alone if its weights are whole."""
        with suppress(InputError):
            if (folder / RESULT_FILE).exists() and Weights.load(folder):
                return
        run_training(self.config, folder, resume=True, copies=copies)

    def _evaluate(self, folder: Path) -> Files:
        variant = find_variant(self.config.variant)
        job = PlayJob(variant, folder.name, Weights.load(folder).require(variant))
        won = "".join(str(int(record["won"])) for record in job.play(self.deals))
        result = {**rate(won.count("1"), len(won)), "deals": self._deals_digest(), "won": won}
        return {RESULT_FILE: json.dumps(result).encode()}

    def _deals_digest(self) -> str:
        """A file or `daily` may stand for other deals by the time that a sweep resumes."""
        parts = (repr(d).encode() if isinstance(d, int | str) else d.tobytes() for d in self.deals)
        return hashlib.sha256(b" ".join(parts)).hexdigest()


def input_files(config: Config) -> dict[str, Path]:
    """The files that a config names, by key. Raises `InputError` for one that is a pipe."""
    named = {
        "start_from": config.start_from,
        "deals": config.deals,
        "validation.deals": config.validation.deals,
    }
    files = {}
    for key, value in named.items():
        if not value or (key != "start_from" and is_deal_text(value)):
            continue
        path = user_path(value)
        with suppress(OSError):  # The run will say what is wrong with this path.
            path = path / WEIGHTS_FILE if path.is_dir() else path
            if is_pipe(value):
                raise InputError(f"every run of a sweep reads {key}, so it cannot be a pipe")
            if path.is_file():
                files[key] = path
    return files


def write_files(folder: Path, files: Files) -> None:
    """Write files under a folder, in their order."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(folder / name, content)


def _read_files(folder: Path) -> Files:
    paths = (path for path in folder.rglob("[!.]*") if path.is_file() and path.name != RESULT_FILE)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
