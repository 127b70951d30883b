"""A cache of compiled code in which nothing can go wrong that a recompile does not mend.

Numba's own cache misses a change to a function that is called in another file, trusts damaged
files, and has an index that two processes can spoil. Here each compiled signature is one file,
named after all that went into it. It holds a checksum and appears in one step, so processes need
no lock to share the folder.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import compiler, serialize, sigutils

from solitaire_gym.envs.jit.parts import Code
from solitaire_gym.envs.jit.sources import source_digest

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_TOOLS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)


def use_cache(dispatcher: Any) -> None:
    """Cache a Numba function, unless it is a closure or its source cannot be read."""
    if dispatcher.py_func.__closure__ is None:
        with suppress(OSError):
            dispatcher._cache = FunctionCache(dispatcher.py_func)


class FunctionCache:
    """The compiled forms of one function, behind the methods that Numba's dispatcher calls."""

    def __init__(self, function: Any) -> None:
        code = function.__code__
        self.cache_path = Path(
            os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("solitaire-gym")
        )
        self._name = function.__name__
        # Taken at import, since the files may have changed by the time of the first call.
        sources = source_digest(Path(code.co_filename))
        self._identity = (function.__module__, code.co_firstlineno, sources)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """The compiled code for a signature, or None if it must be compiled."""
        context.refresh()
        saved = _read(self._path(signature, context.codegen(), "entry"))
        return saved and compiler.CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, result: Any) -> None:
        """Keep compiled code for later runs, if the disk will take it."""
        if not result.library.has_dynamic_globals:  # Addresses that hold only in this process.
            _write(self._path(signature, result.codegen, "entry"), result._reduce())

    def part(self, signature: Any, codegen: Any, make: Callable[[], Code]) -> Code:
        """The function as a part of others: from the cache, or else made and kept."""
        path = self._path(signature, codegen, "part")
        if (code := _read(path)) is None and (code := make()).is_portable:
            _write(path, code)
        return cast(Code, code)

    def _path(self, signature: Any, codegen: Any, form: str) -> Path:
        arguments, _ = sigutils.normalize_signature(signature)
        settings = (numba.config.BOUNDSCHECK, numba.config.OPT, codegen.magic_tuple())
        key = repr((self._identity, form, [*map(str, arguments)], _TOOLS, settings))
        return self.cache_path / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"


def _read(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return pickle.loads(payload) if checksum == _checksum(path, payload) else None


def _write(path: Path, saved: Any) -> None:
    payload, partial = serialize.dumps(saved), path.with_suffix(f".{uuid.uuid4().hex}.partial")
    with suppress(OSError):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_checksum(path, payload) + payload)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _checksum(path: Path, payload: bytes) -> bytes:
    """It covers the name too, so that one entry cannot pass for another."""
    return hashlib.sha256(path.name.encode() + payload).digest()
