"""Eight-lane float32 vectors for numba kernels, as generic LLVM IR that compiles on any CPU.

Memory is reached by byte address, unchecked: the caller keeps the array alive and stays inside it.
Most operations map over tuples, repeating any argument that is not one, so a kernel can hold several
rows in registers without spelling each out.

numba's cache notices changes to a kernel's own file only: after editing this one, delete `__pycache__`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

LANES = 8
FLOAT_BYTES = 4
VECTOR_BYTES = LANES * FLOAT_BYTES
LINE_BYTES = 64

kernel = njit(cache=True, nogil=True, error_model="numpy")
"""Compiles a function that releases the GIL, so that Python threads can run it in parallel."""

_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined: Any = njit(forceinline=True, error_model="numpy", **_NO_WRAPPERS)
"""Compiles a part of a kernel."""

# numba's own annotations count the typing context, which callers do not pass, as an argument.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic

_INT = ir.IntType(32)
_VECTOR_IR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR_IR)


_VECTOR = _VectorType()


def padded_bytes(dim: int) -> int:
    """The size of `dim` floats, rounded up to whole vectors."""
    return -(-dim // LANES) * VECTOR_BYTES


def aligned_rows(rows: int, row_bytes: int) -> NDArray[np.float32]:
    """A matrix of zeros whose rows start on cache lines, so that no two rows share one."""
    per_line = LINE_BYTES // FLOAT_BYTES
    columns = -(-row_bytes // LINE_BYTES) * per_line
    memory = np.zeros(rows * columns + per_line, np.float32)
    skip = -memory.ctypes.data % LINE_BYTES // FLOAT_BYTES
    return memory[skip : skip + rows * columns].reshape(rows, columns)


@inlined
def row_address(matrix: NDArray[np.float32], row: int) -> Any:
    return np.intp(matrix.ctypes.data) + row * matrix.strides[0]


def _mapped(emit: Callable[..., Any], result: Any, *kinds: Any) -> Any:
    """The signature and code of an intrinsic that applies `emit` across its tuple arguments."""
    lengths = {len(kind) for kind in kinds if isinstance(kind, types.BaseTuple)}
    if len(lengths) > 1:
        return None
    length = max(lengths, default=0)
    returned = types.UniTuple(result, length) if length and result != types.void else result

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def argument(kind: Any, value: Any, index: int) -> Any:
            if isinstance(kind, types.UniTuple | types.Tuple):
                kind, value = kind.types[index], builder.extract_value(value, index)
            if isinstance(kind, types.Float):
                return _splat(builder, context.cast(builder, value, kind, types.float32))
            return context.cast(builder, value, kind, types.intp) if kind != _VECTOR else value

        results = [
            emit(builder, *(argument(kind, value, index) for kind, value in zip(kinds, values, strict=True)))
            for index in range(length or 1)
        ]
        if result == types.void:
            return context.get_dummy_value()
        return context.make_tuple(builder, returned, results) if length else results[0]

    return returned(*kinds), generate


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, LANES), lanes))


def _splat(builder: Any, number: Any) -> Any:
    vector = builder.insert_element(_VECTOR_IR(None), number, _INT(0))
    return _shuffle(builder, vector, vector, [0] * LANES)


def _pointer(builder: Any, address: Any, offset: Any, pointee: Any = _VECTOR_IR) -> Any:
    start = builder.inttoptr(address, ir.IntType(8).as_pointer())
    return builder.bitcast(builder.gep(start, [offset]), pointee.as_pointer())


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(_VECTOR_IR, [_VECTOR_IR] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, vectors)


@intrinsic
def load(_: Any, address: Any, offset: Any) -> Any:
    """The vector at `address + offset`."""
    return _mapped(lambda b, *at: b.load(_pointer(b, *at), align=FLOAT_BYTES), _VECTOR, address, offset)


@intrinsic
def load_splat(_: Any, address: Any, offset: Any) -> Any:
    """The float at `address + offset`, in every lane."""

    def emit(builder: Any, address: Any, offset: Any) -> Any:
        return _splat(builder, builder.load(_pointer(builder, address, offset, ir.FloatType())))

    return _mapped(emit, _VECTOR, address, offset)


@intrinsic
def store(_: Any, address: Any, offset: Any, vector: Any) -> Any:
    """Write `vector` at `address + offset`."""

    def emit(builder: Any, address: Any, offset: Any, vector: Any) -> None:
        builder.store(vector, _pointer(builder, address, offset), align=FLOAT_BYTES)

    return _mapped(emit, types.void, address, offset, vector)


@intrinsic
def add_to(_: Any, address: Any, offset: Any, vector: Any) -> Any:
    """Add `vector` at `address + offset`. An address that a tuple repeats receives each addition."""

    def emit(builder: Any, address: Any, offset: Any, vector: Any) -> None:
        pointer = _pointer(builder, address, offset)
        builder.store(builder.fadd(builder.load(pointer, align=FLOAT_BYTES), vector), pointer, FLOAT_BYTES)

    return _mapped(emit, types.void, address, offset, vector)


@intrinsic
def prefetch(_: Any, address: Any, offset: Any) -> Any:
    """Start fetching the cache line at `address + offset`, to be written. Any address is safe."""

    def emit(builder: Any, address: Any, offset: Any) -> None:
        pointer = _pointer(builder, address, offset, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_writing, every_level, data = _INT(1), _INT(3), _INT(1)
        builder.call(function, [pointer, for_writing, every_level, data])

    return _mapped(emit, types.void, address, offset)


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A float in every lane. The arithmetic below does this to its float arguments itself."""
    return _mapped(lambda _, vector: vector, _VECTOR, number)


@intrinsic
def add(_: Any, x: Any, y: Any) -> Any:
    return _mapped(ir.IRBuilder.fadd, _VECTOR, x, y)


@intrinsic
def multiply(_: Any, x: Any, y: Any) -> Any:
    return _mapped(ir.IRBuilder.fmul, _VECTOR, x, y)


@intrinsic
def divide(_: Any, x: Any, y: Any) -> Any:
    return _mapped(ir.IRBuilder.fdiv, _VECTOR, x, y)


@intrinsic
def multiply_add(_: Any, x: Any, y: Any, z: Any) -> Any:
    """`x * y + z`, fused where the CPU can."""
    return _mapped(lambda b, *vectors: _call(b, "fmuladd", *vectors), _VECTOR, x, y, z)


@intrinsic
def square_root(_: Any, x: Any) -> Any:
    return _mapped(lambda b, vector: _call(b, "sqrt", vector), _VECTOR, x)


@intrinsic
def clip(_: Any, x: Any, least: Any, most: Any) -> Any:
    def emit(builder: Any, x: Any, least: Any, most: Any) -> Any:
        x = builder.select(builder.fcmp_ordered("<", x, least), least, x)
        return builder.select(builder.fcmp_ordered(">", x, most), most, x)

    return _mapped(emit, _VECTOR, x, least, most)


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """The float in one lane."""
    return _mapped(ir.IRBuilder.extract_element, types.float32, vector, index)


@intrinsic
def pack(_: Any, numbers: Any) -> Any:
    """A vector of a tuple's floats, then zeros."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = _VECTOR_IR(None)
        for index, number in enumerate(cgutils.unpack_tuple(builder, values[0])):
            single = context.cast(builder, number, numbers[index], types.float32)
            vector = builder.insert_element(vector, single, _INT(index))
        return vector

    return _VECTOR(numbers), generate


@intrinsic
def combine(_: Any, weights: Any, vectors: Any, start: Any) -> Any:
    """`start` plus the sum of `weights[k] * vectors[k]` over two tuples of vectors."""

    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        total = values[2]
        for pair in zip(*(cgutils.unpack_tuple(builder, value) for value in values[:2]), strict=True):
            total = _call(builder, "fmuladd", *pair, total)
        return total

    return _VECTOR(weights, vectors, start), generate


@intrinsic
def totals(_: Any, vectors: Any) -> Any:
    """A vector whose lane `k` is the sum of the lanes of `vectors[k]`, then zeros."""
    # Each round halves the number of vectors. Only the last crosses 128-bit halves, which is slower.
    neighbours = ([0, 2, 8, 10, 4, 6, 12, 14], [1, 3, 9, 11, 5, 7, 13, 15])
    halves = ([0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15])

    def generate(_: Any, builder: Any, __: Any, values: Any) -> Any:
        level = cgutils.unpack_tuple(builder, values[0]) + [_VECTOR_IR(None)] * (LANES - len(vectors))
        for sides in (neighbours, neighbours, halves):
            level = [
                builder.fadd(*(_shuffle(builder, first, second, lanes) for lanes in sides))
                for first, second in zip(level[::2], level[1::2], strict=True)
            ]
        return level[0]

    return _VECTOR(vectors), generate
