"""The one guard against losing work: what an output must never replace.

Files are compared by what they are and not by how their paths are spelled, so `~`, `..`, symbolic
links and hard links make no difference.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import STANDARD_INPUT, PathLike, read_lines
from solitaire_gym.common.writing import check_writable, user_path

CONFIG_FILE = "config.yaml"
ABOUT_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.safetensors"
WEIGHTS_FILE = "weights.safetensors"
PROGRESS_FILE = "progress.csv"
CURVE_FILE = "curve.png"
TENSORBOARD_FOLDER = "tensorboard"
LOCK_FILE = ".lock"
RESULT_FILE = "result.json"
RUN_FILES = (
    *(CONFIG_FILE, ABOUT_FILE, CHECKPOINT_FILE, WEIGHTS_FILE, PROGRESS_FILE, CURVE_FILE),
    *(TENSORBOARD_FOLDER, LOCK_FILE, RESULT_FILE),
)
PLAN_FILE, SWEEP_FILE = "plan.json", "sweep.json"

_EVALUATION, _JOURNAL = "the records of an evaluation", "a solver's journal"
_FIRST_LINES = 10
_PACKAGE = Path(__file__).parents[1]


def check_outputs(
    outputs: Iterable[PathLike | None],
    inputs: Iterable[object] = (),
    *,
    records: PathLike | None = None,
    journal: PathLike | None = None,
) -> None:
    """Refuse, before the work starts, any output that cannot be written or would destroy work.

    Args:
        outputs: The files to write. None stands for one that was not asked for.
        inputs: The files and run folders that the command reads. Other values are passed over.
            The package's own files and all loaded Python modules count as inputs too.
        records: One more output, which may replace the records of an earlier evaluation.
        journal: One more output, which may be a solver's journal to add to.

    Raises:
        InputError: An output is not writable, or is an input, another output, a file of a run or
            a sweep, weights, or games of another kind.
    """
    wanted = [(records, _EVALUATION), (journal, _JOURNAL), *((path, None) for path in outputs)]
    taken = _identities(inputs)
    for path, own_kind in wanted:
        if path is None:
            continue
        real = check_writable(path)
        if _identity(real) in taken or _is_code(real):
            raise InputError(f"{path} is already used for another input or output")
        taken.add(_identity(real))
        if folder := _owning_folder(user_path(path).absolute()) or _owning_folder(real):
            raise InputError(f"{path} belongs to the training in {folder}; choose another file")
        if (kind := _kind_of(real)) not in (None, own_kind):
            raise InputError(f"{path} already exists and holds {kind}; choose another file")


def is_among(path: Path, inputs: Iterable[object]) -> bool:
    """Whether a file is one of the inputs, which are as for `check_outputs`."""
    return _identity(path) in _identities(inputs)


def _identities(inputs: Iterable[object]) -> set[object]:
    return {_identity(path) for path in _files_in(inputs)}


def _files_in(inputs: Iterable[object]) -> Iterator[Path]:
    for each in inputs:
        if isinstance(each, str | os.PathLike):
            with suppress(OSError, InputError):  # The text is no path, such as a long deal list.
                path = user_path("/dev/stdin" if os.fspath(each) == STANDARD_INPUT else each)
                files = [path / name for name in RUN_FILES] if path.is_dir() else [path]
                yield from (file for file in files if file.is_file())


def _identity(path: PathLike) -> object:
    """Equal for two paths to one file, even one that does not exist yet."""
    with suppress(OSError):
        status = Path(path).stat()
        if status.st_ino:  # Some network drives number no files.
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def _is_code(real: Path) -> bool:
    """Whether this is a file of the package, such as a list of deals, or of a loaded module."""
    if not real.exists():
        return False
    if any(real.is_relative_to(part.resolve()) for part in _PACKAGE.iterdir()):
        return True
    # Asking a module for an attribute can make it import more.
    sources = [
        getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]
    ]
    return is_among(real, sources)


def _owning_folder(path: Path) -> Path | None:
    """The run or sweep folder that keeps a file of its own at this path."""
    own = path.parent if path.parent.name.lower() == TENSORBOARD_FOLDER else path
    folder, name = own.parent, own.name.lower()

    def holds(*names: str) -> bool:
        return all(os.path.lexists(folder / each) for each in names)

    is_run = holds(CHECKPOINT_FILE) or holds(WEIGHTS_FILE) or holds(CONFIG_FILE, ABOUT_FILE)
    is_sweep = holds(PLAN_FILE) and any(folder.glob("setting-*-seed-*"))
    is_kept = (is_run and name in RUN_FILES) or (is_sweep and name in (PLAN_FILE, SWEEP_FILE))
    return folder if is_kept else None


def _kind_of(path: Path) -> str | None:
    """What a file holds, if that took long to make. Its first lines tell."""
    with suppress(OSError, InputError):  # There is no such file, or it is not text.
        with path.open("rb") as file:
            # A safetensors file opens with the length of a JSON header in eight bytes.
            if file.read(9)[4:] == b"\0\0\0\0{":
                return "trained weights"
        for _, line in islice(read_lines(path), _FIRST_LINES):
            if '"tableau"' in line and '"moves"' in line:
                if '"limits"' in line:
                    return _JOURNAL
                return _EVALUATION if '"cards_home"' in line else "saved games"
    return None
