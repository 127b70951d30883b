"""Compiling each function only as far as its caller needs.

Numba optimises every function twice, turns it into machine code and wraps it for Python, and does
all that again inside each of its callers. Here a function that compiled code calls is a *part*,
which stops at LLVM's intermediate code. Only an *entry*, a function that Python calls, is finished.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import types
from numba.core import codegen, compiler, funcdesc, registry, typed_passes, typing
from numba.core.imputils import lower_constant
from numba.extending import models, register_model

_TARGET = registry.cpu_target


class Code(NamedTuple):
    """A part for one signature, with all that it calls."""

    signature: Any
    description: funcdesc.FunctionDescriptor
    bitcode: bytes
    is_portable: bool
    """False if it holds addresses that are right only in this process."""


class Part(types.Callable):  # type: ignore[misc]
    """The type that a function has inside compiled code.

    Args:
        name: Unique to the function.
        code_for: Gives the code for a tuple of argument types.
    """

    def __init__(self, name: str, code_for: Callable[[tuple[Any, ...]], Code]) -> None:
        super().__init__(name)
        self._code_for = code_for
        self._signatures: dict[tuple[Any, ...], Any] = {}

    def get_call_type(self, context: Any, arguments: Sequence[Any], keywords: Any) -> Any:
        kinds = tuple(map(_widened, arguments))
        if kinds not in self._signatures and not keywords:
            code = self._code_for(kinds)
            key = self.get_impl_key(code.signature)
            _TARGET.target_context.insert_user_function(key, code.description, [_Linkable(code)])
            self._signatures[kinds] = code.signature
        return self._signatures.get(kinds)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return list(self._signatures.values()), True

    def get_impl_key(self, signature: Any) -> Any:
        return self, signature.args


register_model(Part)(models.OpaqueModel)
lower_constant(Part)(lambda context, *_: context.get_dummy_value())


def _widened(kind: Any) -> Any:
    """Take signed integers as int64, or each width and constant would be compiled anew."""
    is_signed = isinstance(kind, types.Integer) and kind.signed
    return types.int64 if is_signed else types.unliteral(kind)


def compile_part(function: Any, kinds: tuple[Any, ...], options: dict[str, Any]) -> Code:
    flags = _TARGET.options.parse_as_flags(compiler.Flags(), options | {"no_cpython_wrapper": True})
    flags.no_compile = True
    library = _PartLibrary(_TARGET.target_context.codegen(), function.__qualname__)
    contexts = _TARGET.typing_context, _TARGET.target_context
    result = compiler.compile_extra(
        *contexts, function, kinds, None, flags, {}, library, pipeline_class=Pipeline
    )
    description = result.fndesc
    description.typemap = description.calltypes = None  # Large, and of no more use.
    signature = typing.signature(result.signature.return_type, *kinds)
    bitcode = library._get_module_for_linking().as_bitcode()
    return Code(signature, description, bitcode, not library.has_dynamic_globals)


class Pipeline(compiler.Compiler):  # type: ignore[misc]
    """Numba's own, less the text that it prepares for `inspect_types`."""

    def define_pipelines(self) -> list[Any]:
        if self.state.library is None:
            name = self.state.func_id.func_qualname
            self.state.library = _EntryLibrary(self.state.targetctx.codegen(), name)
            self.state.library.enable_object_caching()
        [pipeline] = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _SKIPPED]
        pipeline.finalize()
        return [pipeline]


_SKIPPED = (typed_passes.AnnotateTypes,)


class _PartLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Left to the entry."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _EntryLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """Numba's first round serves only to drop reference counts, and this code has none."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Linkable:
    """A part's code, behind the members that a Numba library has for those that link to it."""

    _reload_init: frozenset[Any] = frozenset()

    def __init__(self, code: Code) -> None:
        self._bitcode = code.bitcode

    @cached_property
    def _module(self) -> Any:
        return llvm.parse_bitcode(self._bitcode)

    def _get_module_for_linking(self) -> Any:
        return self._module

    def _ensure_finalized(self) -> None:
        """It always is."""
