"""Writing users' files: each takes the place of the earlier one in one step, once it is whole."""

import os
import re
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from solitaire_gym.common.errors import InputError, quote
from solitaire_gym.common.reading import PathLike

if sys.platform != "win32":
    import fcntl

_PARTIAL = re.compile(r"\..*\.[0-9]+\.partial", re.DOTALL)
_NAME_CHARACTERS = 50
"""So much of a file's name goes into its partial file's, which must fit in 255 bytes."""


def user_path(path: PathLike) -> Path:
    """The path with `~` expanded. Raises `InputError` if it is no path."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InputError(f"{quote(path)} is not a path")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises for an unknown user)


def check_writable(path: PathLike) -> Path:
    """The real path of an output. Raises `InputError` now, not after the work, if it is no use."""
    path = user_path(path)
    real = Path(os.path.realpath(path))
    try:
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(path.stat().st_mode):
                raise InputError(f"cannot write {path}: it is not a plain file")
            if not os.access(path, os.W_OK):
                raise InputError(f"cannot write {path}: it is read-only")
        # Before Python 3.13, tempfile would try a denied folder on Windows for ever.
        probe = _partial_path(real)
        probe.touch(exist_ok=False)
        probe.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return real


@contextmanager
def atomic_file(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path`, and its permissions, once it is whole and on disk."""
    path = check_writable(path)
    clear_partial_files(path.parent, path.name)
    partial = _partial_path(path)
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # Some file systems have no locks.
                _lock(file)
            _copy_permissions(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: PathLike, content: str | bytes) -> None:
    """Replace a file in one step. Text is written as UTF-8."""
    with atomic_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def is_partial(path: Path) -> bool:
    """Whether this is the hidden file of a write that has not finished."""
    return bool(_PARTIAL.fullmatch(path.name))


def clear_partial_files(folder: Path, name: str = "") -> None:
    """Delete what killed processes left of the file `name`, or of any file in the folder."""
    for path in folder.glob(".*.partial"):
        if is_partial(path) and path.name.startswith(f".{name[:_NAME_CHARACTERS]}"):
            with suppress(OSError):  # Its writer is still at work.
                with path.open("r+b") as file:
                    _lock(file)
                path.unlink()


def _partial_path(path: Path) -> Path:
    return path.with_name(f".{path.name[:_NAME_CHARACTERS]}.{secrets.randbits(48)}.partial")


def _lock(file: IO[bytes]) -> None:
    """Mark a file as in use until it is closed. Windows does so by refusing to delete it."""
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _copy_permissions(earlier: Path, new: Path) -> None:
    with suppress(OSError):  # There is no earlier file, or only root may give files away.
        status = earlier.stat()
        new.chmod(stat.S_IMODE(status.st_mode))
        if sys.platform != "win32":
            os.chown(new, status.st_uid, status.st_gid)
