"""One name for several functions, of which a field of the first argument chooses one."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from numba import types
from numba.core import cgutils, registry, typing
from numba.core.imputils import lower_constant
from numba.extending import models, register_model


class Switch:
    """Calls `functions[record[field]](record, ...)`, from Python or from compiled code."""

    def __init__(self, field: str, functions: Sequence[Callable[..., Any]]) -> None:
        self._field, self._functions = field, functions

    def __call__(self, record: Any, *arguments: Any) -> Any:
        return self._functions[record[self._field]](record, *arguments)

    @cached_property
    def _numba_type_(self) -> "_SwitchType":
        return _SwitchType(self._field, [each._numba_type_ for each in self._functions])  # type: ignore[attr-defined]


class _SwitchType(types.Callable):  # type: ignore[misc]
    def __init__(self, field: str, parts: list[Any]) -> None:
        super().__init__(f"by {field}: {' or '.join(part.name for part in parts)}")
        self._field, self._parts = field, parts
        self._signatures: dict[tuple[Any, ...], Any] = {}

    def get_call_type(self, context: Any, arguments: Sequence[Any], keywords: Any) -> Any:
        cases = [part.get_call_type(context, arguments, keywords) for part in self._parts]
        if (kinds := cases[0].args) not in self._signatures:
            result = context.unify_types(*(case.return_type for case in cases))
            self._signatures[kinds] = signature = typing.signature(result, *kinds)
            definition = self._generator(cases), self.get_impl_key(signature), kinds
            registry.cpu_target.target_context.insert_func_defn([definition])
        return self._signatures[kinds]

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return list(self._signatures.values()), True

    def get_impl_key(self, signature: Any) -> Any:
        return self, signature.args

    def _generator(self, cases: list[Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            record, kind = signature.args[0], signature.return_type
            read = context.get_getattr(record, self._field)
            chosen = read(context, builder, record, args[0], self._field)
            result = cgutils.alloca_once(builder, context.get_value_type(kind))
            *blocks, after = (builder.append_basic_block() for _ in range(len(cases) + 1))
            switch = builder.switch(chosen, blocks[-1])
            for number, block in enumerate(blocks[:-1]):
                switch.add_case(number, block)
            for block, part, case in zip(blocks, self._parts, cases, strict=True):
                builder.position_at_end(block)
                value = context.get_function(part, case)(builder, args)
                builder.store(context.cast(builder, value, case.return_type, kind), result)
                builder.branch(after)
            builder.position_at_end(after)
            return builder.load(result)

        return generate


register_model(_SwitchType)(models.OpaqueModel)
lower_constant(_SwitchType)(lambda context, *_: context.get_dummy_value())
