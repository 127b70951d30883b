"""Writing users' files: checked before the work starts, and replaced in one step."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import PathLike


def check_writable(path: PathLike) -> Path:
    """Refuse an output path now, before the work that would fill it."""
    path = Path(path).expanduser()
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a plain file")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return path


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[object] = ()) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other."""
    named = (os.path.expanduser(each) for each in inputs if isinstance(each, str | os.PathLike))  # noqa: PTH111
    taken = {os.path.realpath(path) for path in named if os.path.isfile(path)}  # noqa: PTH113
    for output in filter(None, outputs):
        if (path := os.path.realpath(check_writable(output))) in taken:
            raise InputError(f"{output} is already used for another input or output")
        taken.add(path)


@contextmanager
def atomic_file(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    path = check_writable(path).resolve()
    partial = path.with_name(f".{path.name[:100]}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: PathLike, content: str | bytes) -> None:
    with atomic_file(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
