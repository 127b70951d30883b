"""The one rule for outputs: each replaces only a file that is known to be of its own kind."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from solitaire_gym.common.errors import InputError, truth
from solitaire_gym.common.reading import STANDARD_INPUT, PathLike
from solitaire_gym.common.writing import check_writable, user_path


class Kind(NamedTuple):
    """What a command writes."""

    name: str
    recognises: Callable[[Path], object]
    """Whether a file is known to be one. For any other file it may raise instead."""

    def may_replace(self, path: Path) -> bool:
        """Whether the file is missing, empty or of this kind."""
        with suppress(Exception):  # Each parser fails in its own way on a file of another kind.
            return not path.exists() or not path.stat().st_size or bool(self.recognises(path))
        return False


def check_outputs(
    outputs: Iterable[tuple[PathLike | None, Kind]], inputs: Iterable[object], force: bool
) -> None:
    """Refuse, before the work starts, any output that cannot be written or would destroy work.

    Args:
        outputs: The files to write, with their kinds. None stands for one that was not asked for.
        inputs: The files that the command reads. Other values are passed over.
        force: Whether an output may replace a file of another kind.

    Raises:
        InputError: An output is not writable, is an input or another output, or holds something
            that is not known to be of its kind.
    """
    taken, force = _identities(inputs), truth("force", force)
    for path, kind in outputs:
        if path is None:
            continue
        real = check_writable(path)
        if _identity(real) in taken:
            raise InputError(f"{path} is already used for another input or output")
        taken.add(_identity(real))
        if not force and not kind.may_replace(real):
            raise InputError(
                f"{path} already exists, and is not known to be {kind.name}; choose another "
                "file, or replace it with --force (force=True)"
            )


def is_among(path: Path, inputs: Iterable[object]) -> bool:
    """Whether a file is one of the inputs, which are as for `check_outputs`."""
    return _identity(path) in _identities(inputs)


def _identities(inputs: Iterable[object]) -> set[object]:
    paths = (os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike))
    files = ("/dev/stdin" if path == STANDARD_INPUT else path for path in paths if "\0" not in path)
    return {_identity(path) for path in map(user_path, files) if os.path.isfile(path)}  # noqa: PTH113


def _identity(path: Path) -> object:
    """Equal for two paths to one file, through links too, even if it does not exist yet."""
    with suppress(OSError):
        status = path.stat()
        if status.st_ino:  # Some network drives number no files.
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))
