"""Short vectors of floats for numba kernels, with the usual arithmetic and comparisons.

The hot loops here are too short for the compiler to vectorise well by itself. These are LLVM's
portable vectors, which it maps to whatever the processor has. Nothing checks bounds: pad arrays
with `padded_zeros`. The functions work only inside a kernel.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Context as TypingContext
from numba.core.typing import Signature
from numba.extending import lower_builtin, models, register_model, type_callable

from peermap.core.compiled import subroutine
from peermap.core.protocols import Floats

LANES = 8
WIDE_LANES = 3 * LANES
# Lanes are held in vectors that fit the processor's registers, since LLVM splits a longer vector's
# comparisons badly. The size changes no result.
_VECTOR_SIZE = 8 if binding.get_host_cpu_features().get("avx512f") else 4
_VECTOR = ir.VectorType(ir.DoubleType(), _VECTOR_SIZE)
# Enough to keep the processor busy, yet few enough for a loop's values to stay in registers.
TRIPLE_LANES = 3 * _VECTOR_SIZE
# Callers leave out the first argument of an intrinsic, which type checkers cannot know.
intrinsic: Callable = extending.intrinsic

# Lanes as a kernel sees them. Their operators exist only in compiled code.
LaneValues: TypeAlias = Any
# Writes LLVM instructions, and returns their result if they have one.
Emitter: TypeAlias = Callable[..., ir.Value | None]
# What numba asks of an intrinsic: its signature for the given types, and its code.
Intrinsic: TypeAlias = tuple[Signature, Emitter]


class Lanes(types.Type):
    """The numba type of `parts` vectors of floats, or of results of a comparison."""

    def __init__(self, parts: int, is_mask: bool = False) -> None:
        self.parts = parts
        vector = ir.VectorType(ir.IntType(1), _VECTOR_SIZE) if is_mask else _VECTOR
        self.llvm = ir.ArrayType(vector, parts)
        super().__init__(f"Lanes({parts}, {is_mask})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


@subroutine()
def padded_zeros(n_rows: int, n_columns: int) -> Floats:
    """Zeros whose rows are whole vectors long and start on a cache line."""
    n_columns += -n_columns % LANES
    buffer = np.zeros(n_rows * n_columns + LANES)
    skip = -(np.int64(buffer.ctypes.data) // 8) % LANES
    return buffer[skip : skip + n_rows * n_columns].reshape((n_rows, n_columns))


def _shuffle(builder: ir.IRBuilder, vector: ir.Value, order: Sequence[int]) -> ir.Value:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    return builder.shuffle_vector(vector, vector, picks)


def _split(
    context: BaseContext, builder: ir.IRBuilder, value: ir.Value, kind: types.Type, parts: int
) -> list[ir.Value]:
    """The vectors of some lanes, or as many copies of a number in every lane."""
    if isinstance(kind, Lanes):
        return cgutils.unpack_tuple(builder, value)
    number = context.cast(builder, value, kind, types.float64)
    vector = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return [_shuffle(builder, vector, [0] * _VECTOR_SIZE)] * parts


def _lane_by_lane(instruction: Emitter) -> Emitter:
    """Make the code generator that applies `instruction` to each vector of the arguments."""

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        parts = signature.return_type.parts
        typed = zip(values, signature.args, strict=True)
        columns = zip(*(_split(context, builder, *each, parts) for each in typed), strict=True)
        return cgutils.pack_array(builder, [instruction(builder, *column) for column in columns])

    return emit


def _addresses(
    context: BaseContext,
    builder: ir.IRBuilder,
    signature: Signature,
    values: Sequence[ir.Value],
    parts: int,
) -> list[ir.Value]:
    """Pointers to `parts` vectors, from ``array[index]`` on: the first two arguments."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if kind.ndim > 1 else [values[1]]
    item = cgutils.get_item_pointer(context, builder, kind, array, index)
    stored = ir.VectorType(context.get_data_type(kind.dtype), _VECTOR_SIZE)
    first = builder.bitcast(item, stored.as_pointer())
    return [builder.gep(first, [ir.IntType(32)(part)]) for part in range(parts)]


def _loader(lanes: Lanes) -> Callable:
    @intrinsic
    def load(_: TypingContext, array: types.Array, index: types.Type) -> Intrinsic:
        def emit(
            context: BaseContext,
            builder: ir.IRBuilder,
            signature: Signature,
            values: Sequence[ir.Value],
        ) -> ir.Value:
            addresses = _addresses(context, builder, signature, values, lanes.parts)
            vectors = [builder.load(address, align=4) for address in addresses]
            if array.dtype != types.float64:
                vectors = [builder.sitofp(vector, _VECTOR) for vector in vectors]
            return cgutils.pack_array(builder, vectors)

        return lanes(array, index), emit

    return load


def _spreader(lanes: Lanes) -> Callable:
    @intrinsic
    def spread(_: TypingContext, number: types.Type) -> Intrinsic:
        return lanes(number), _lane_by_lane(lambda builder, vector: vector)

    return spread


# load(array, index) reads the items from array[index] on; spread(x) puts x in every lane.
load = _loader(Lanes(LANES // _VECTOR_SIZE))
load_wide = _loader(Lanes(WIDE_LANES // _VECTOR_SIZE))
spread = _spreader(Lanes(LANES // _VECTOR_SIZE))
spread_wide = _spreader(Lanes(WIDE_LANES // _VECTOR_SIZE))
load_triple = _loader(Lanes(3))
spread_triple = _spreader(Lanes(3))


@intrinsic
def store(_: TypingContext, array: types.Array, index: types.Type, lanes: Lanes) -> Intrinsic:
    """Write the lanes to an array of floats, from ``array[index]`` on."""

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> None:
        addresses = _addresses(context, builder, signature, values, lanes.parts)
        for part, address in enumerate(addresses):
            builder.store(builder.extract_value(values[2], part), address, align=8)

    return types.void(array, index, lanes), emit


@intrinsic
def where(_: TypingContext, mask: Lanes, chosen: types.Type, otherwise: types.Type) -> Intrinsic:
    """`numpy.where`, lane by lane."""
    return Lanes(mask.parts)(mask, chosen, otherwise), _lane_by_lane(ir.IRBuilder.select)


@intrinsic
def total(_: TypingContext, lanes: Lanes) -> Intrinsic:
    """The sum of `LANES` lanes."""

    def emit(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        vector = reduce(builder.fadd, cgutils.unpack_tuple(builder, values[0]))
        while half := vector.type.count // 2:
            low = range(half)
            high = range(half, 2 * half)
            vector = builder.fadd(_shuffle(builder, vector, low), _shuffle(builder, vector, high))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(lanes), emit


@intrinsic
def as_exponent(_: TypingContext, lanes: Lanes) -> Intrinsic:
    """Move each lane's lowest bits to the exponent: ``2^52 + 1023 + e`` becomes ``2^e``."""
    words = ir.VectorType(ir.IntType(64), _VECTOR_SIZE)

    def shift(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
        shifted = builder.shl(builder.bitcast(vector, words), words([52] * _VECTOR_SIZE))
        return builder.bitcast(shifted, _VECTOR)

    return lanes(lanes), _lane_by_lane(shift)


def _define(operation: Callable, instruction: Emitter, is_mask: bool) -> None:
    """Let a binary operator take lanes on one side, and lanes or a number on the other."""

    def result(left: types.Type, right: types.Type) -> Lanes | None:
        parts = [side.parts for side in (left, right) if isinstance(side, Lanes)]
        return Lanes(parts[0], is_mask) if parts else None

    type_callable(operation)(lambda _: result)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(operation, *kinds)(_lane_by_lane(instruction))


def _arithmetic(name: str) -> Emitter:
    # "contract" allows fused multiply-adds, and nothing else of fast math.
    return lambda builder, left, right: getattr(builder, name)(left, right, flags=["contract"])


def _comparison(symbol: str) -> Emitter:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _arithmetic(_code), is_mask=False)
    _define(getattr(operator, f"i{_name}"), _arithmetic(_code), is_mask=False)
for _name, _code in {"lt": "<", "gt": ">", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), _comparison(_code), is_mask=True)
_define(operator.and_, ir.IRBuilder.and_, is_mask=True)
_define(operator.or_, ir.IRBuilder.or_, is_mask=True)
_define(operator.xor, ir.IRBuilder.xor, is_mask=True)
