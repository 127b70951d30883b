"""Vectors of a constant size that live in registers. They work only inside compiled code.

Numba's loops keep a running sum in memory, and are vectorised only when LLVM sees fit. A `Vector`
is always vector instructions, of whatever width the processor has. It takes `+`, `-`, `*`, `&` and
`|`, with another vector or a number on the right.
"""

import operator
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from solitaire_gym.envs.jit.intrinsics import address_of

ABSENT = 255
"""As the first coordinate of a lane in `row_of`, it gives row 0."""


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, size: int) -> None:
        self.dtype, self.size = dtype, size
        super().__init__(f"Vector({dtype}, {size})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.size))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, wanted: Vector) -> Any:
    """A number in every lane, or a vector with its unsigned lanes widened."""
    vector = context.get_value_type(wanted)
    if isinstance(kind, Vector):
        return value if kind == wanted else builder.zext(value, vector)
    lane = context.cast(builder, value, kind, wanted.dtype)
    first = builder.insert_element(vector(None), lane, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, wanted.size)(None))


def _pick(builder: Any, comparison: str, left: Any, right: Any) -> Any:
    """In each lane, `left` if the comparison holds and otherwise `right`."""
    floats = isinstance(getattr(left.type, "element", None), ir.FloatType)
    compare = builder.fcmp_ordered if floats else builder.icmp_unsigned
    return builder.select(compare(comparison, left, right), left, right)


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Vector) else None)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        right = _as_vector(context, builder, args[1], signature.args[1], signature.args[0])
        if isinstance(signature.args[0].dtype, types.Integer):
            return getattr(builder, instruction)(args[0], right)
        return getattr(builder, f"f{instruction}")(args[0], right, flags=["contract"])

    lower_builtin(operation, Vector, types.Any)(generate)


for _name in ("add", "sub", "mul", "and_", "or_"):
    _define(getattr(operator, _name), _name)
    _define(getattr(operator, f"i{_name.rstrip('_')}"), _name)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, vector: Vector) -> Any:
    address = address_of(context, builder, kind, array, start, cgutils.intp_t(vector.size))
    return builder.bitcast(address, context.get_value_type(vector).as_pointer())


def _loader(in_blocks: bool) -> Any:
    def read(_: Any, array: Any, index: Any, size: Any) -> Any:
        if not isinstance(size, types.IntegerLiteral):
            return None
        vector = Vector(array.dtype, size.literal_value)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            start = builder.mul(args[1], cgutils.intp_t(vector.size if in_blocks else 1))
            return builder.load(_address(context, builder, array, args[0], start, vector), align=1)

        return vector(array, types.intp, size), generate

    return read


def _storer(in_blocks: bool) -> Any:
    def write(_: Any, array: Any, index: Any, vector: Any) -> Any:
        if vector.dtype != array.dtype:
            return None

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            start = builder.mul(args[1], cgutils.intp_t(vector.size if in_blocks else 1))
            address = _address(context, builder, array, args[0], start, vector)
            builder.store(args[2], address, align=1)

        return types.void(array, types.intp, vector), generate

    return write


def _lane_by_lane(comparison: str) -> Any:
    def choose(_: Any, vector: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            right = _as_vector(context, builder, args[1], other, vector)
            return _pick(builder, comparison, args[0], right)

        return vector(vector, other), generate

    return choose


def _as_floats(_: Any, vector: Any) -> Any:
    """A vector of signed integers, as float32."""
    floats = Vector(types.float32, vector.size)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sitofp(args[0], context.get_value_type(floats))

    return floats(vector), generate


def _where_positive(_: Any, gate: Any, vector: Any) -> Any:
    """The vector, with zeros where the gate is not above zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = args[0].type(None)
        return builder.select(builder.fcmp_ordered(">", args[0], zero), args[1], zero)

    return vector(gate, vector), generate


def _total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, added by halves in the same order on every processor."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while half := value.type.count // 2:
            lanes = ir.VectorType(cgutils.int32_t, half)
            low, high = (lanes(list(range(first, first + half))) for first in (0, half))
            value = builder.fadd(*(builder.shuffle_vector(value, value, at) for at in (low, high)))
        return builder.extract_element(value, cgutils.int32_t(0))

    return vector.dtype(vector), generate


def rearranger(order: Sequence[int]) -> Any:
    """An operation that makes a vector of these lanes of another."""

    def rearrange(_: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lanes = ir.VectorType(cgutils.int32_t, len(order))
            return builder.shuffle_vector(args[0], args[0], lanes(list(order)))

        return Vector(vector.dtype, len(order))(vector), generate

    return intrinsic(rearrange)


def _interleaver(high: bool) -> Any:
    def interleave(_: Any, vector: Any, other: Any) -> Any:
        half = vector.size // 2
        order = [half * high + lane // 2 + vector.size * (lane % 2) for lane in range(vector.size)]

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.shuffle_vector(*args, ir.VectorType(cgutils.int32_t, len(order))(order))

        return vector(vector, other), generate

    return interleave


def _lanes_where(comparison: str) -> Any:
    def compare(_: Any, vector: Any, other: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            right = _as_vector(context, builder, args[1], other, vector)
            lanes = builder.icmp_unsigned(comparison, args[0], right)
            return builder.zext(builder.bitcast(lanes, ir.IntType(vector.size)), ir.IntType(64))

        return types.int64(vector, other), generate

    return compare


def _chosen(_: Any, lanes: Any, vector: Any, other: Any) -> Any:
    """The vector in a bit set of its lanes, and `other` in the rest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.trunc(args[0], ir.IntType(vector.size))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), vector.size))
        return builder.select(flags, args[1], _as_vector(context, builder, args[2], other, vector))

    return vector(types.int64, vector, other), generate


def _as_bytes(_: Any, lanes: Any, size: Any) -> Any:
    """A bit set as a vector of a constant size, with a 1 in the lane of each member."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    vector = Vector(types.int8, size.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.trunc(args[0], ir.IntType(vector.size))
        flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), vector.size))
        return builder.zext(flags, context.get_value_type(vector))

    return vector(types.int64, size), generate


def _row_of(_: Any, table: Any, coordinates: Any) -> Any:
    """The row of a cell in a table given as (first row, size, size, ...).

    A coordinate past its size counts as the last, which so means "this or more". If the first
    coordinate is a vector of bytes, the result is a vector of rows.
    """
    if len(table) != len(coordinates) + 1:
        return None
    many = isinstance(coordinates[0], Vector)
    kind = Vector(types.uint16, coordinates[0].size) if many else types.uint16

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def converted(values: Any, kinds: Any) -> list[Any]:
            pairs = zip(cgutils.unpack_tuple(builder, values), kinds, strict=True)
            if many:
                return [_as_vector(context, builder, *pair, kind) for pair in pairs]
            return [context.cast(builder, *pair, kind) for pair in pairs]

        (first, *sizes), places = converted(args[0], table), converted(args[1], coordinates)
        cell = zero = first.type(None)
        for size, place in zip(sizes, places, strict=True):
            last = builder.sub(size, first.type(1))
            cell = builder.add(builder.mul(cell, size), _pick(builder, "<", place, last))
        row = builder.add(first, cell)
        if many:
            is_absent = builder.icmp_unsigned("==", places[0], first.type(ABSENT))
            return builder.select(is_absent, zero, row)
        return row

    return kind(table, coordinates), generate


load = intrinsic(prefer_literal=True)(_loader(in_blocks=True))
"""`load(array, index, size)`: a block of an array that is cut into blocks of a constant size."""
load_from = intrinsic(prefer_literal=True)(_loader(in_blocks=False))
"""Like `load`, but the index counts items."""
store, store_from = intrinsic(_storer(in_blocks=True)), intrinsic(_storer(in_blocks=False))
smaller = intrinsic(_lane_by_lane("<"))
larger = intrinsic(_lane_by_lane(">"))
as_floats = intrinsic(_as_floats)
where_positive = intrinsic(_where_positive)
total = intrinsic(_total)
differences, matches, below = (intrinsic(_lanes_where(sign)) for sign in ("!=", "==", "<"))
"""The bit set of the lanes, at most 64, in which integers so compare. `below` ignores signs."""
lower_halves, upper_halves = (intrinsic(_interleaver(high)) for high in (False, True))
"""The lanes of those halves of two vectors, in turns."""
chosen = intrinsic(_chosen)
as_bytes = intrinsic(prefer_literal=True)(_as_bytes)
row_of = intrinsic(_row_of)
