"""The decorator for all compiled code, with a cache that cannot go stale.

Numba's own cache looks only at the file that defines a function, so a caller would keep running
old rules after an upgrade. Here each module caches into a folder named after its own source and
that of everything that it imports from this package.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(r"^from solitaire_gym\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile on first call. The code cannot allocate and does not check its indexes."""
    return _compile(function, inline=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a small function that is merged into each of its callers."""
    return _compile(function, inline=True)


def _compile(function: Function, inline: bool) -> Function:
    folder = _cache_folder(Path(function.__code__.co_filename))
    # Numba reads the setting while it decorates, so other users of Numba are not affected.
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder or ""
    try:
        decorate = numba.njit(
            cache=folder is not None,
            nogil=True,
            error_model="numpy",
            forceinline=inline,
            no_cfunc_wrapper=True,
            _nrt=False,  # No reference counting: callers own every array.
        )
        dispatcher = decorate(function)
    finally:
        numba.config.CACHE_DIR = before
    _widen_arguments(dispatcher)
    return cast(Function, dispatcher)


def _widen_arguments(dispatcher: Any) -> None:
    """Take signed integers as int64, or Numba would compile anew for each width and constant."""
    template_for = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind

    dispatcher.get_call_template = lambda args, named: template_for([*map(widened, args)], named)


@cache
def _cache_folder(source: Path) -> str | None:
    """A writable folder for this version of a module, or None to do without a cache."""
    digest = hashlib.sha256(repr(numba.config.BOUNDSCHECK).encode())
    for path in sorted(_with_imports(source)):
        digest.update(path.read_bytes())
    base = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("solitaire-gym")
    folder = Path(base, f"{source.stem}-{digest.hexdigest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)


@cache
def _with_imports(source: Path) -> frozenset[Path]:
    """A source file and all the files of this package that it imports, directly or not."""
    found = {source}
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        path = _ROOT.joinpath(*module.split("."))
        candidates = [path, *(path / name for name in re.findall(r"\w+", names))]
        for file in (candidate.with_suffix(".py") for candidate in candidates):
            if file.is_file():
                found |= _with_imports(file)
    return frozenset(found)
