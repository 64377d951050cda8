"""Short vectors of floats for numba kernels, with the usual arithmetic and comparisons.

The hot loops here are too short for the compiler to vectorise well by itself. These are LLVM's
portable vectors, which it maps to whatever the processor has. Nothing checks bounds: pad arrays
with `padded_zeros`. The functions work only inside a kernel.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from peermap.core.compiled import kernel
from peermap.core.protocols import Floats

LANES = 8
WIDE_LANES = 24


class Lanes(types.Type):
    """The numba type of `count` floats, or of `count` results of a comparison."""

    def __init__(self, count: int, is_mask: bool = False) -> None:
        self.count = count
        self.llvm = ir.VectorType(ir.IntType(1) if is_mask else ir.DoubleType(), count)
        super().__init__(f"Lanes({count}, {is_mask})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


@kernel()
def padded_zeros(n_rows: int, n_columns: int) -> Floats:
    """Zeros whose rows are whole vectors long and start on a cache line."""
    n_columns += -n_columns % LANES
    buffer = np.zeros(n_rows * n_columns + LANES)
    skip = -(np.int64(buffer.ctypes.data) // 8) % LANES
    return buffer[skip : skip + n_rows * n_columns].reshape((n_rows, n_columns))


def _shuffle(builder: Any, vector: Any, order: Any) -> Any:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))
    return builder.shuffle_vector(vector, vector, picks)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, count: int) -> Any:
    if isinstance(kind, Lanes):
        return value
    value = context.cast(builder, value, kind, types.float64)
    vector = builder.insert_element(Lanes(count).llvm(None), value, ir.IntType(32)(0))
    return _shuffle(builder, vector, [0] * count)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if kind.ndim > 1 else [values[1]]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, vector.as_pointer())


def _loader(lanes: Lanes) -> Any:
    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            stored = ir.VectorType(context.get_data_type(array.dtype), lanes.count)
            vector = builder.load(_address(context, builder, signature, values, stored), align=4)
            return vector if stored == lanes.llvm else builder.sitofp(vector, lanes.llvm)

        return lanes(array, index), emit

    return load


def _spreader(lanes: Lanes) -> Any:
    @intrinsic
    def spread(_: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _broadcast(context, builder, values[0], number, lanes.count)

        return lanes(number), emit

    return spread


# load(array, index) reads the items from array[index] on; spread(x) puts x in every lane.
load, load_wide = _loader(Lanes(LANES)), _loader(Lanes(WIDE_LANES))
spread, spread_wide = _spreader(Lanes(LANES)), _spreader(Lanes(WIDE_LANES))


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the lanes to an array of floats, from ``array[index]`` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes.llvm), align=8)

    return types.void(array, index, lanes), emit


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`numpy.where`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _broadcast(context, builder, values[1], chosen, mask.count)
        second = _broadcast(context, builder, values[2], otherwise, mask.count)
        return builder.select(values[0], first, second)

    return Lanes(mask.count)(mask, chosen, otherwise), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of `LANES` lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            low, high = range(half), range(half, 2 * half)
            vector = builder.fadd(_shuffle(builder, vector, low), _shuffle(builder, vector, high))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(lanes), emit


@intrinsic
def as_exponent(_: Any, lanes: Any) -> Any:
    """Move each lane's lowest bits to the exponent: ``2^52 + 1023 + e`` becomes ``2^e``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), lanes.count)
        shifted = builder.shl(builder.bitcast(values[0], words), words([52] * lanes.count))
        return builder.bitcast(shifted, lanes.llvm)

    return lanes(lanes), emit


def _define(operation: Any, instruction: Callable[..., Any], is_mask: bool) -> None:
    """Let a binary operator take lanes on one side, and lanes or a number on the other."""

    def result(left: Any, right: Any) -> Lanes | None:
        counts = [side.count for side in (left, right) if isinstance(side, Lanes)]
        return Lanes(counts[0], is_mask) if counts else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count, sides = signature.return_type.count, zip(values, signature.args, strict=True)
        return instruction(builder, *(_broadcast(context, builder, *side, count) for side in sides))

    type_callable(operation)(lambda _: result)
    for kinds in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(operation, *kinds)(emit)


def _arithmetic(name: str) -> Callable[..., Any]:
    # "contract" allows fused multiply-adds, and nothing else of fast math.
    return lambda builder, left, right: getattr(builder, name)(left, right, flags=["contract"])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _arithmetic(_code), is_mask=False)
    _define(getattr(operator, f"i{_name}"), _arithmetic(_code), is_mask=False)
for _name, _code in {"lt": "<", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), _comparison(_code), is_mask=True)
_define(operator.and_, ir.IRBuilder.and_, is_mask=True)
_define(operator.or_, ir.IRBuilder.or_, is_mask=True)
