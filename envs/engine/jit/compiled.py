"""The decorators for all compiled code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from solitaire_gym.common.errors import InputError
from solitaire_gym.envs.engine.jit.cache import use_cache
from solitaire_gym.envs.engine.jit.notice import announce_long_compiles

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


def _compile(function: Function, inline: bool) -> Function:
    dispatcher = numba.njit(
        nogil=True,
        error_model="numpy",
        forceinline=inline,
        no_cfunc_wrapper=True,
        _nrt=False,  # No reference counting: callers own every array.
    )(function)
    use_cache(dispatcher)
    announce_long_compiles(dispatcher)
    _widen_arguments(dispatcher)
    return cast(Function, dispatcher)


def _widen_arguments(dispatcher: Any) -> None:
    """Take signed integers as int64, or Numba would compile anew for each width and constant."""
    template_for = dispatcher.get_call_template

    def widened(kind: Any) -> Any:
        return numba.int64 if isinstance(kind, numba.types.Integer) and kind.signed else kind

    dispatcher.get_call_template = lambda args, named: template_for([*map(widened, args)], named)
