"""A row of numbers that numba keeps in two vector registers, with the arithmetic of one number.

numba vectorises a long loop, but not a short one, and it cannot keep sums in registers across one.
The code here is portable LLVM, which the compiler lowers to AVX-512, AVX2 or NEON.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import float64, types, void
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

HAS_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
STRIP_BYTES = 128 if HAS_AVX512 else 64
DOUBLES = STRIP_BYTES // 8


def width_of(dtype: Any) -> int:
    return int(8 * STRIP_BYTES // dtype.bitwidth)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, width_of(lanes.dtype)))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b else None)
    lower_builtin(operation, Lanes, Lanes)(lambda _, builder, __, operands: getattr(builder, instruction)(*operands))


for _operation, _instruction in ((operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")):
    _define(_operation, _instruction)


def address(context: Any, builder: Any, signature: Any, arguments: Any, at: int) -> Any:
    """Of an element. The array is argument number `at`, and its index the next."""
    kind, values = signature.args[at], cgutils.unpack_tuple(builder, arguments[at + 1])
    index = [context.cast(builder, *each, types.intp) for each in zip(values, signature.args[at + 1], strict=True)]
    return cgutils.get_item_pointer(
        context, builder, kind, context.make_array(kind)(context, builder, arguments[at]), index
    )


def read(builder: Any, pointer: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)


def write(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=1)


def repeated(builder: Any, value: Any, vector: Any) -> Any:
    single = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), vector.count)(None))


@intrinsic
def lane_count(typing: Any, array: Any) -> Any:
    """As a constant, so that dividing by it costs nothing."""
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, width_of(array.dtype))


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """From that element on, in memory order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return read(builder, address(context, builder, signature, arguments, 0), vector)

    return Lanes(array.dtype)(array, index), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        write(builder, address(context, builder, signature, arguments, 0), arguments[2])

    return void(array, index, Lanes(array.dtype)), generate


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return repeated(builder, arguments[0], context.get_value_type(signature.return_type))

    return Lanes(float64)(float64), generate


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        kind = ir.FunctionType(vector, [vector] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.fma.v{DOUBLES}f64"), arguments)

    return Lanes(float64)(*[Lanes(float64)] * 3), generate


@intrinsic
def scalar_fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    return float64(float64, float64, float64), lambda context, builder, signature, arguments: builder.fma(*arguments)
