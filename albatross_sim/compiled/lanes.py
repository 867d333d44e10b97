"""A row of 32-bit floats that compiled code keeps in the processor's vector registers.

Numba would store such a row back to memory after every step, as it cannot rule out that two arrays overlap.
Arithmetic and comparisons work on lanes as on numbers, so that one formula can serve both. The arrays are contiguous
`float32`, and nothing checks their bounds.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

LANES, COMPARED = 32, 16
CACHE_LINE = 64
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def aligned_empty(shape: tuple[int, ...], kind: Any = np.float32) -> np.ndarray:
    """An array that starts on a line of the processor's cache, so that no run of lanes straddles more than it must."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    room = np.empty(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size].view(kind).reshape(shape)


def aligned(table: np.ndarray) -> np.ndarray:
    copy = aligned_empty(table.shape, table.dtype)
    copy[:] = table
    return copy


class _Held(types.Type):
    def __init__(self, name: str, held_as: Any) -> None:
        self.held_as = held_as
        super().__init__(name)


@register_model(_Held)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Held) -> None:
        super().__init__(manager, kind, kind.held_as)


_LANES, _FLAGS = _Held("Lanes", _FLOATS), _Held("Flags", ir.VectorType(ir.IntType(1), LANES))
# An index that stands for so many neighbouring entries of an array.
_RUN = _Held("Run", ir.IntType(64))


def _address(context: Any, builder: Any, kind: Any, array: Any, first: Any, width: int = LANES) -> Any:
    start = builder.gep(context.make_array(kind)(context, builder, array).data, [first])
    return builder.bitcast(start, ir.VectorType(ir.FloatType(), width).as_pointer())


def _row(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    """Of the table and the number that are the first two arguments."""
    first = builder.mul(values[1], values[1].type(width))
    return builder.load(_address(context, builder, signature.args[0], values[0], first, width), align=4)


def _spread(builder: Any, value: Any, width: int = LANES) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty, first = ir.VectorType(ir.FloatType(), width)(ir.Undefined), ir.IntType(32)(0)
    return builder.shuffle_vector(
        builder.insert_element(empty, value, first), empty, ir.VectorType(first.type, width)(None)
    )


def _define(function: Any, result: Any, pairs: list[tuple[Any, Any]], code: Callable[..., Any]) -> None:
    """Give an operator a meaning for these kinds of operand."""

    class Typing(AbstractTemplate):
        key = function

        def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
            return result(*arguments) if arguments in pairs else None

    infer_global(function)(Typing)
    for pair in pairs:
        lower_builtin(function, *pair)(
            lambda context, builder, signature, values: code(context, builder, signature, *values)
        )


def _lane_by_lane(instruction: str, *how: str) -> Callable[..., Any]:
    return lambda context, builder, signature, *values: getattr(builder, instruction)(
        *how, *(_spread(builder, each) for each in values)
    )


_OPERANDS = [(_LANES, _LANES), (_LANES, types.float32), (types.float32, _LANES)]
for _function, _instruction in (
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _define(_function, _LANES, _OPERANDS, _lane_by_lane(_instruction))
for _function, _sign in ((operator.lt, "<"), (operator.le, "<="), (operator.gt, ">"), (operator.ge, ">=")):
    _define(_function, _FLAGS, _OPERANDS, _lane_by_lane("fcmp_ordered", _sign))
_define(operator.and_, _FLAGS, [(_FLAGS, _FLAGS)], _lane_by_lane("and_"))
_define(
    operator.getitem,
    _LANES,
    [(types.float32[::1], _RUN)],
    lambda context, builder, signature, *values: builder.load(
        _address(context, builder, signature.args[0], *values), align=4
    ),
)


@intrinsic
def run_at(typing_context: Any, number: Any) -> Any:
    """The index of an array's run of lanes that has this number."""
    return _RUN(types.int64), lambda context, builder, signature, values: builder.mul(values[0], values[0].type(LANES))


@intrinsic
def fetch_ahead(typing_context: Any, array: Any, run: Any) -> Any:
    """Have the processor start to bring a run from memory. It may lie beyond the array."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        byte, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
        fetch = builder.module.declare_intrinsic(
            "llvm.prefetch.p0", fnty=ir.FunctionType(ir.VoidType(), [byte, *[whole] * 3])
        )
        start = builder.bitcast(_address(context, builder, array, *values), byte)
        for offset in range(0, 4 * LANES, CACHE_LINE):
            # To be read, to be kept near, and data.
            builder.call(fetch, [builder.gep(start, [whole(offset)]), whole(0), whole(3), whole(1)])
        return context.get_dummy_value()

    return types.none(array, run), code


@intrinsic
def row_of(typing_context: Any, table: Any, row: Any) -> Any:
    return _LANES(table, types.int64), partial(_row, width=LANES)


@intrinsic
def set_row(typing_context: Any, table: Any, row: Any, value: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.mul(values[1], values[1].type(LANES))
        builder.store(_spread(builder, values[2]), _address(context, builder, table, values[0], first), align=4)
        return context.get_dummy_value()

    return types.none(table, types.int64, value), code


@intrinsic
def where(typing_context: Any, flags: Any, one: Any, other: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *(_spread(builder, each) if flags == _FLAGS else each for each in values[1:]))

    return (_LANES if flags == _FLAGS else one)(flags, one, other), code


@intrinsic
def rounded_down(typing_context: Any, value: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, name = values[0].type, f"llvm.floor.v{LANES}f32" if value == _LANES else "llvm.floor.f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name), values)

    return (value if value == _LANES else types.float32)(value if value == _LANES else types.float32), code


def _by_halves(builder: Any, terms: Any, join: Callable[[Any, Any], Any]) -> Any:
    """In the same order on every processor."""
    width = LANES
    while width := width // 2:
        picks = (ir.VectorType(ir.IntType(32), width)([*range(first, first + width)]) for first in (0, width))
        terms = join(*(builder.shuffle_vector(terms, terms, pick) for pick in picks))
    return builder.extract_element(terms, ir.IntType(32)(0))


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    return types.float32(lanes), lambda context, builder, signature, values: _by_halves(
        builder, values[0], builder.fadd
    )


@intrinsic
def greatest(typing_context: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _by_halves(builder, values[0], lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))

    return types.float32(lanes), code


def _count(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.ctpop(builder.bitcast(flags, ir.IntType(flags.type.count))), cgutils.intp_t)


@intrinsic
def count_of(typing_context: Any, flags: Any) -> Any:
    return types.int64(flags), lambda context, builder, signature, values: _count(builder, values[0])


@intrinsic
def count_below(typing_context: Any, table: Any, row: Any, value: Any) -> Any:
    """How many are below a value, in a row of a table that is `COMPARED` wide."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = _row(context, builder, signature, values, COMPARED)
        return _count(builder, builder.fcmp_ordered("<", row, _spread(builder, values[2], COMPARED)))

    return types.int64(table, types.int64, types.float32), code
