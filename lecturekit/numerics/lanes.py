"""Eight numbers that compiled code treats as one. Written for speed: not course reading.

numba turns a loop into vector instructions by itself, but with checks and remainders that take
longer than a row of forty numbers does. These work with +, -, * and ``max``, where a plain
number stands for eight copies of itself. LLVM fits them to whatever the processor has.
Nothing checks bounds, so rows must be padded to a multiple of ``WIDTH``.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
FUSED = ("contract",)  # a multiplication and an addition may be one instruction
instruction: Callable[[Callable], Callable] = intrinsic  # its callers leave out the first argument


class Lanes(types.Type):
    pass


lanes = Lanes("lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, values[1:3])
    return builder.bitcast(first, VECTOR.as_pointer())


@instruction
def load(_: Any, M: Any, i: Any, k: Any) -> tuple:
    """M[i, k : k + WIDTH], for a matrix stored by rows."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return lanes(M, types.intp, types.intp), build


@instruction
def store(_: Any, M: Any, i: Any, k: Any, value: Any) -> tuple:
    """Set M[i, k : k + WIDTH]."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.store(_spread(builder, values[3]), address, align=8)

    return types.void(M, types.intp, types.intp, value), build


@instruction
def copies(_: Any, number: Any) -> tuple:
    """Lanes that all hold this number."""
    return lanes(types.float64), lambda _, builder, __, values: _spread(builder, values[0])


def _spread(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(operation: Callable, build: Callable) -> None:
    pairs = [(lanes, lanes), (lanes, types.float64), (types.float64, lanes)]
    type_callable(operation)(lambda _: lambda a, b: lanes if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(operation, *pair)(
            lambda _, builder, __, values: build(builder, *(_spread(builder, v) for v in values))
        )


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=FUSED))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
