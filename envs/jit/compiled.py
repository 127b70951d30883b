"""The decorators for all compiled code."""

from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.jit.cache import FunctionCache, use_cache
from solitaire_gym.envs.jit.notice import announce_long_compiles
from solitaire_gym.envs.jit.parts import Code, Part, Pipeline, compile_part

Function = TypeVar("Function", bound=Callable[..., Any])

if numba.config.DISABLE_JIT:
    raise InputError(
        "solitaire-gym does not run with NUMBA_DISABLE_JIT set, because its engine uses machine "
        "operations that Python lacks; unset it, and debug with NUMBA_BOUNDSCHECK=1 instead"
    )


def compiled(function: Function) -> Function:
    """Compile on first call. The code cannot allocate and does not check its indexes."""
    return _compile(function, inline=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a small function that is merged into each of its callers."""
    return _compile(function, inline=True)


def by_item_type(**choices: Any) -> Callable[..., Any]:
    """For compiled code: calls the function that is named after its last argument's item type.

    The others are not even compiled.
    """
    name = " or ".join(each._numba_type_.name for each in choices.values())
    part = Part(name, lambda kinds: choices[kinds[-1].dtype.name].code_for(kinds))
    return cast(Callable[..., Any], SimpleNamespace(_numba_type_=part))


class _Function(CPUDispatcher):  # type: ignore[misc]
    """An entry to Python, and a part to compiled code."""

    @cached_property
    def _numba_type_(self) -> Part:
        return Part(f"{self.__qualname__} at {id(self):x}", self.code_for)

    def code_for(self, kinds: tuple[Any, ...]) -> Code:
        def make() -> Code:
            return compile_part(self.py_func, kinds, self.targetoptions)

        is_cached = isinstance(self._cache, FunctionCache)
        return self._cache.part(kinds, self.targetctx.codegen(), make) if is_cached else make()


def _compile(function: Function, inline: bool) -> Function:
    options = {
        "nopython": True,
        "nogil": True,
        "error_model": "numpy",
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "_nrt": False,  # No reference counting: callers own every array.
    }
    dispatcher = _Function(function, {}, options, Pipeline)
    use_cache(dispatcher)
    announce_long_compiles(dispatcher)
    return cast(Function, dispatcher)
