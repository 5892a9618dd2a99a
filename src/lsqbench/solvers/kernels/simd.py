"""The inner loops of a matrix product, and of copying into the strips that it reads."""

from typing import Any

from llvmlite import ir
from numba import types, void
from numba.core import cgutils
from numba.extending import intrinsic

from lsqbench.solvers.kernels.lanes import HAS_AVX512, address, read, repeated, width_of, write

BLOCK = 8 if HAS_AVX512 else 4  # rows of a block of sums, which then fill half the registers
_FUSE = ("contract",)
_INT = ir.IntType(32)


@intrinsic
def any_layout(typing: Any, array: Any) -> Any:
    """The same array with its strides unknown to the compiler, so that one compiled kernel serves all layouts."""
    general = types.Array(array.dtype, array.ndim, "A", readonly=True)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.enable_nrt:
            context.nrt.incref(builder, array, arguments[0])
        return arguments[0]

    return general(array), generate


def _prefetch(builder: Any, place: Any) -> None:
    pointer = builder.inttoptr(place, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, _INT(0), _INT(2), _INT(1)])  # to read, into the second-level cache, as data


@intrinsic
def prefetch(typing: Any, place: Any) -> Any:
    """Any address will do: it is only a hint."""
    return void(types.intp), lambda _, builder, __, arguments: _prefetch(builder, arguments[0])


def _converted(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    convert = builder.fpext if source.dtype.bitwidth < target.dtype.bitwidth else builder.fptrunc
    return convert(value, ir.VectorType(context.get_value_type(target.dtype), value.type.count))


@intrinsic
def copy_strip(typing: Any, source: Any, source_at: Any, target: Any, target_at: Any) -> Any:
    """Fill a row of a strip from consecutive numbers, converting the dtype."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start, end = (address(context, builder, signature, arguments, each) for each in (0, 2))
        row = read(builder, start, ir.VectorType(context.get_value_type(source.dtype), width_of(target.dtype)))
        write(builder, end, _converted(context, builder, row, source, target))

    return void(source, source_at, target, target_at), generate


@intrinsic
def copy_square(typing: Any, source: Any, source_at: Any, target: Any, target_at: Any) -> Any:
    """BLOCK × BLOCK numbers from a matrix whose columns are consecutive in memory, into a strip."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start, end = (address(context, builder, signature, arguments, each) for each in (0, 2))
        step = builder.extract_value(context.make_array(source)(context, builder, arguments[0]).strides, 1)
        vector = ir.VectorType(context.get_value_type(source.dtype), BLOCK)
        starts = [cgutils.pointer_add(builder, start, builder.mul(step, step.type(j))) for j in range(BLOCK)]
        rows = [read(builder, each, vector) for each in starts]
        halves = [[i // 2 + half + i % 2 * BLOCK for i in range(BLOCK)] for half in (0, BLOCK // 2)]
        for _ in range(BLOCK.bit_length() - 1):  # so many perfect shuffles transpose it
            pairs = zip(rows[: BLOCK // 2], rows[BLOCK // 2 :], strict=True)
            rows = [builder.shuffle_vector(*two, ir.VectorType(_INT, BLOCK)(each)) for two in pairs for each in halves]
        for i, row in enumerate(rows):
            place = builder.gep(end, [_INT(i * width_of(target.dtype))])
            write(builder, place, _converted(context, builder, row, source, target))

    return void(source, source_at, target, target_at), generate


def _block_adder(share: int) -> Any:
    @intrinsic
    def add(
        typing: Any, left: Any, left_at: Any, right: Any, right_at: Any, out: Any, out_at: Any, rows: Any, ahead: Any
    ) -> Any:
        width = width_of(left.dtype)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            factors, values, results = (address(context, builder, signature, arguments, each) for each in (0, 2, 4))
            vector, index = ir.VectorType(context.get_value_type(left.dtype), width // share), arguments[6].type
            place, step = cgutils.unpack_tuple(builder, arguments[7])
            sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(BLOCK)]
            with cgutils.for_range(builder, arguments[6]) as loop:
                _prefetch(builder, builder.add(place, builder.mul(loop.index, step)))
                row = builder.mul(loop.index, index(width))
                numbers = read(builder, builder.gep(values, [row]), vector)
                for offset, total in enumerate(sums):
                    factor = builder.load(builder.gep(factors, [builder.add(row, index(offset))]))
                    product = builder.fmul(repeated(builder, factor, vector), numbers, flags=_FUSE)
                    builder.store(builder.fadd(builder.load(total), product, flags=_FUSE), total)
            for offset, total in enumerate(sums):
                target = builder.gep(results, [index(offset * width)])
                write(builder, target, builder.fadd(read(builder, target, vector), builder.load(total)))

        return void(left, left_at, right, right_at, out, out_at, rows, types.UniTuple(types.intp, 2)), generate

    return add


# out[:BLOCK] += left[:rows, :BLOCK].T @ right[:rows], each a strip from its index on; and for half a strip's width.
# With each row they ask for one line of memory, from the address and by the step in `ahead`.
add_block, add_half_block = _block_adder(1), _block_adder(2)
