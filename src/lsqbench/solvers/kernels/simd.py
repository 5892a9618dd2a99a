"""The inner loops of a matrix product, written in vector registers.

numba vectorises a loop, but cannot keep a block of sums in registers across one. The code here is
portable LLVM, which the compiler lowers to AVX-512, AVX2 or NEON.
"""

from typing import Any

from llvmlite import ir
from numba import void
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_HAS_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
STRIP_BYTES = 128 if _HAS_AVX512 else 64  # two vector registers
BLOCK_HEIGHT = 8 if _HAS_AVX512 else 4  # so that the sums fill half the registers
_FUSE = ("contract",)


@intrinsic
def copy_strip(typing: Any, source: Any, source_at: Any, target: Any, target_at: Any) -> Any:
    """Fill STRIP_BYTES of one contiguous array from another, converting the dtype. Offsets are flat."""
    width = STRIP_BYTES * 8 // target.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def strip(i: int) -> tuple[Any, Any]:
            data = context.make_array(signature.args[i])(context, builder, arguments[i]).data
            vector = ir.VectorType(context.get_value_type(signature.args[i].dtype), width)
            return builder.bitcast(builder.gep(data, [arguments[i + 1]]), vector.as_pointer()), vector

        (source_pointer, _), (target_pointer, vector) = strip(0), strip(2)
        convert = builder.fpext if source.dtype.bitwidth < target.dtype.bitwidth else builder.fptrunc
        builder.store(convert(builder.load(source_pointer, align=1), vector), target_pointer, align=1)

    return void(source, source_at, target, target_at), generate


@intrinsic
def add_block(typing: Any, left: Any, column: Any, right: Any, rows: Any, out: Any) -> Any:
    """out[:BLOCK_HEIGHT] += left[:rows, column : column + BLOCK_HEIGHT].T @ right[:rows]

    All three are C-contiguous, of one dtype, and STRIP_BYTES wide.
    """
    width = STRIP_BYTES * 8 // left.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left_data, right_data, out_data = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data for i in (0, 2, 4)
        )
        vector = ir.VectorType(context.get_value_type(left.dtype), width)
        lane_zero = ir.VectorType(ir.IntType(32), width)(None)
        index = arguments[3].type

        def row_of(data: Any, row: Any) -> Any:
            return builder.gep(data, [builder.mul(row, index(width))])

        def as_vector(pointer: Any) -> Any:
            return builder.bitcast(pointer, vector.as_pointer())

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(BLOCK_HEIGHT)]
        with cgutils.for_range(builder, arguments[3]) as loop:
            values = builder.load(as_vector(row_of(right_data, loop.index)), align=1)
            factors = builder.gep(row_of(left_data, loop.index), [arguments[1]])
            for offset, total in enumerate(sums):
                factor = builder.load(builder.gep(factors, [index(offset)]))
                single = builder.insert_element(vector(None), factor, index(0))
                product = builder.fmul(builder.shuffle_vector(single, single, lane_zero), values, flags=_FUSE)
                builder.store(builder.fadd(builder.load(total), product, flags=_FUSE), total)
        for offset, total in enumerate(sums):
            target = as_vector(row_of(out_data, index(offset)))
            builder.store(builder.fadd(builder.load(target, align=1), builder.load(total)), target, align=1)

    return void(left, column, right, rows, out), generate
