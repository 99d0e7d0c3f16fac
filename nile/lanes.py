"""A value for every lane at once, which a kernel keeps in the processor's vector registers.

A loop over lanes must store each partial result. A long sum is several times faster as `Lanes`, which add, subtract
and multiply as numbers do. These functions exist only inside kernels, and their arrays go by row and lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from nile.compiled import LANES, spliced

Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define_operator(function: Callable[..., Any], instruction: Callable[..., ir.Value]) -> None:
    type_callable(function)(lambda context: lambda one, other: _LANES if one == other == _LANES else None)
    lower_builtin(function, _LANES, _LANES)(lambda context, builder, signature, values: instruction(builder, *values))


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.iadd, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)


def _address(context: Any, builder: ir.IRBuilder, kind: types.Array, array: ir.Value, row: ir.Value) -> ir.Value:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [builder.mul(row, row.type(LANES))]), _VECTOR.as_pointer())


@intrinsic
def load(typing: Any, array: types.Array, row: types.Integer) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.load(_address(context, builder, array, *values), align=8, typ=_VECTOR)

    return _LANES(array, types.intp), emit


@intrinsic
def store(typing: Any, array: types.Array, row: types.Integer, lanes: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=8)
        return context.get_dummy_value()

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def in_all_lanes(typing: Any, number: types.Number) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        in_first_lane = builder.insert_element(_ZEROS, values[0], cgutils.int32_t(0))
        return builder.shuffle_vector(in_first_lane, _ZEROS, ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None))

    return _LANES(types.float64), emit


@intrinsic
def where_greater(typing: Any, one: Any, other: Any, if_greater: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), emit


@spliced
def maximum(one: Lanes, other: Lanes) -> Lanes:
    return where_greater(one, other, one, other)


@spliced
def minimum(one: Lanes, other: Lanes) -> Lanes:
    return where_greater(one, other, other, one)


@intrinsic
def any_nonzero(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        bits = builder.bitcast(builder.fcmp_ordered("!=", values[0], _ZEROS), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_LANES), emit
