"""Machine operations that Numba has no words for. They work only inside compiled code."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

_PARTIAL_SUMS = 4
"""Separate sums, so that each addition need not wait for the one before."""


def address_of(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: Any) -> Any:
    """The address of `array[index]`. With NUMBA_BOUNDSCHECK=1, `count` items must fit there."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        limit = builder.add(view.nitems, view.nitems.type(1))
        for edge in (index, builder.add(index, count)):
            cgutils.do_boundscheck(context, builder, edge, limit)
    return builder.gep(view.data, [index])


def _load_word(_: Any, array: Any, start: Any) -> Any:
    """The eight bytes from `array[start]` on, as one little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = address_of(context, builder, array, args[0], args[1], cgutils.intp_t(8))
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(array, types.intp), generate


def _scratch(_: Any, size: Any, dtype: Any) -> Any:
    """A zeroed array of constant size on the stack, which lasts until its function returns."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        width, length = context.get_abi_sizeof(item), size.literal_value
        data = cgutils.alloca_once(builder, item, size=length)
        cgutils.memset(builder, data, cgutils.intp_t(width * length), 0)
        array = context.make_array(kind)(context, builder)
        shape, strides = [cgutils.intp_t(length)], [cgutils.intp_t(width)]
        populate_array(array, data, shape, strides, strides[0], meminfo=None)
        return array._getvalue()

    return kind(size, dtype), generate


def _row_size(_: Any, array: Any) -> Any:
    """The last size of an array that is a record's field. It counts as a constant."""
    size = array.shape[-1]
    return types.literal(size)(array), lambda *_: cgutils.intp_t(size)


def _count_bits(_: Any, bits: Any) -> Any:
    """How many members a bit set has."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


def _lowest_bit(_: Any, bits: Any) -> Any:
    """The smallest member of a bit set; 64 for an empty one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _bit_length(_: Any, bits: Any) -> Any:
    """One more than the largest member of a bit set; 0 for an empty one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(args[0].type(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate


def _add_weighted_rows(_: Any, total: Any, weights: Any, rows: Any) -> Any:
    """`total += weights @ rows`, for a float32 matrix that is a record's field.

    The matrix's width is then a constant, so the sum stays in vector registers.
    """
    height, width = rows.shape
    if height % _PARTIAL_SUMS:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), width)
        zero, size = cgutils.intp_t(0), cgutils.intp_t
        out = address_of(context, builder, total, args[0], zero, size(width))
        out = builder.bitcast(out, vector.as_pointer())
        factors = address_of(context, builder, weights, args[1], zero, size(height))
        matrix = context.make_array(rows)(context, builder, args[2]).data
        starts = [builder.load(out, align=4)] + [vector(None)] * (_PARTIAL_SUMS - 1)
        sums = [cgutils.alloca_once_value(builder, start) for start in starts]
        lanes = ir.Constant(ir.VectorType(ir.IntType(32), width), None)
        with cgutils.for_range(builder, size(height // _PARTIAL_SUMS)) as loop:
            for offset, partial in enumerate(sums):
                index = builder.add(builder.mul(loop.index, size(_PARTIAL_SUMS)), size(offset))
                factor = builder.load(builder.gep(factors, [index]))
                spread = builder.insert_element(vector(None), factor, cgutils.int32_t(0))
                spread = builder.shuffle_vector(spread, spread, lanes)
                row = builder.gep(matrix, [builder.mul(index, size(width))])
                row = builder.load(builder.bitcast(row, vector.as_pointer()), align=4)
                term = builder.fmul(spread, row, flags=["contract"])
                builder.store(
                    builder.fadd(builder.load(partial), term, flags=["contract"]), partial
                )
        builder.store(reduce(builder.fadd, map(builder.load, sums)), out, align=4)

    return types.void(total, weights, rows), generate


load_word = intrinsic(_load_word)
scratch = intrinsic(prefer_literal=True)(_scratch)
row_size = intrinsic(_row_size)
count_bits = intrinsic(_count_bits)
lowest_bit = intrinsic(_lowest_bit)
bit_length = intrinsic(_bit_length)
add_weighted_rows = intrinsic(_add_weighted_rows)
