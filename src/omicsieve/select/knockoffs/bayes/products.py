"""Dot products of a few rows with many, for compiled code.

BLAS first copies both matrices, which at these shapes takes as long as the sums, and it has no
integer products. numba cannot keep a tile of sums in vector registers, so the tile is in LLVM's
own terms. numba's cache does not notice edits here: touch the files that import this one.
"""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from omicsieve.core.compiled import njit

# numba optimises a callee on its own and again in each caller, and under fastmath the copies round
# differently. A call would bind to whichever copy the process met first, hence `forceinline`.
COMPILED: dict[str, Any] = {
    "cache": True,
    "fastmath": True,
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
}
INNER = COMPILED | {"cache": False, "no_cpython_wrapper": True}
"""For functions that only compiled code calls. Their wrappers would be much of the compiling."""
CHUNK = 32
"""This many rows stay in a near cache while the others pass."""
_SIDE = 4
_I32 = ir.IntType(32)


@njit(**INNER)
def fill_products(few: np.ndarray, many: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to few @ many.T: float32, or int32 from int16. Any further columns stay."""
    for j in range(0, len(many), _SIDE):
        for i in range(0, len(few), _SIDE):
            _tile(few, i, many, j, out)


@njit(**INNER)
def fill_lower_products(few: np.ndarray, many: np.ndarray, out: np.ndarray) -> None:
    """The same, but only the diagonal and what lies below it are sure to be set."""
    for i in range(0, len(few), _SIDE):
        for j in range(0, min(i + 1, len(many)), _SIDE):
            _tile(few, i, many, j, out)


@njit(**COMPILED)
def products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return first @ second.T, for float32."""
    out = np.empty((len(first), len(second)), np.float32)
    for start in range(0, len(first), CHUNK):
        fill_products(first[start : start + CHUNK], second, out[start:])
    return out


@njit(**INNER)
def products_and_squares(
    few: np.ndarray, weights: np.ndarray, many: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return few @ many.T and weights @ many.T², reading `many` from memory once."""
    out = np.empty((len(few), len(many)), np.float32)
    squares = np.empty((1, len(many)), np.float32)
    for j in range(0, len(many), _SIDE):
        for i in range(0, len(few), _SIDE):
            _tile(few, i, many, j, out)
        _squares_tile(weights, 0, many, j, squares)
    return out, squares[0]


def _tile_function(emit: Any) -> Any:
    def typed(_: Any, few: Any, i: Any, many: Any, j: Any, out: Any) -> Any:
        if few.layout == many.layout == out.layout == "C" and few.dtype == many.dtype:
            return types.void(few, types.intp, many, types.intp, out), emit
        return None

    return intrinsic(typed)


def _lanes(context: Any) -> int:
    features = context.codegen().magic_tuple()[2]
    return 16 if "+avx512bw" in features else 8 if "+avx2" in features else 4


def _emit_tile(context: Any, build: Any, signature: Any, args: Any) -> None:
    # Narrower processors have too few registers for all the sums at once.
    height, (few, i, *rest) = _SIDE if _lanes(context) == 16 else 2, args
    for k in range(0, _SIDE, height):
        _emit(height, False, context, build, signature, (few, build.add(i, i.type(k)), *rest))


def _emit(height: int, squared: bool, context: Any, build: Any, signature: Any, args: Any) -> None:
    """Write the products of `height` rows from row i with four from row j."""
    few, many, out = (
        context.make_array(signature.args[k])(context, build, args[k]) for k in (0, 2, 4)
    )
    i, j, index = args[1], args[3], args[1].type
    n_few, n = cgutils.unpack_tuple(build, few.shape)
    n_many, width = build.extract_value(many.shape, 0), build.extract_value(out.shape, 1)
    is_whole, lanes = signature.args[0].dtype == types.int16, _lanes(context)
    step = 2 * lanes if is_whole else lanes
    read = ir.VectorType(ir.IntType(16) if is_whole else ir.FloatType(), step)
    summed = ir.VectorType(_I32 if is_whole else ir.FloatType(), lanes)
    add = build.add if is_whole else partial(build.fadd, flags=["contract"])

    def rows(data: Any, first: Any, count: int, total: Any, stride: Any) -> list[Any]:
        """The last row stands in for those beyond it."""
        numbers, last = (
            [build.add(first, index(k)) for k in range(count)],
            build.sub(total, index(1)),
        )
        numbers = [build.select(build.icmp_signed("<", k, last), k, last) for k in numbers]
        return [build.gep(data, [build.mul(k, stride)]) for k in numbers]

    def pick(first: Any, second: Any, places: Any) -> Any:
        return build.shuffle_vector(first, second, _constant(places))

    def times(a: Any, b: Any) -> Any:
        if not is_whole:
            return build.fmul(a, b, flags=["contract"])
        # Processors have one instruction for this.
        wide = build.mul(*(build.sext(each, ir.VectorType(_I32, step)) for each in (a, b)))
        return add(*(pick(wide, wide, range(k, step, 2)) for k in (0, 1)))

    def accumulate(at: Any, count: Any) -> None:
        left, right = (
            [_load(build, build.gep(row, [at]), read, count) for row in side] for side in sides
        )
        right = [times(b, b) for b in right] if squared else right
        for total, (a, b) in zip(totals, ((a, b) for a in left for b in right), strict=True):
            build.store(add(build.load(total), times(a, b)), total)

    def folded(first: Any, second: Any, span: int) -> Any:
        """Add neighbouring runs of `span` lanes, so that one vector holds the sums of both."""
        block = max(_SIDE, 2 * span) if span < _SIDE else lanes
        starts = [(start + k) for start in range(0, lanes, block) for k in (0, lanes)]
        places = [s + k for s in starts for k in range(block) if k // span % 2 == 0]
        return add(pick(first, second, places), pick(first, second, [k + span for k in places]))

    sides = rows(few.data, i, height, n_few, n), rows(many.data, j, _SIDE, n_many, n)
    totals = [cgutils.alloca_once_value(build, summed(None)) for _ in range(height * _SIDE)]
    tail = build.and_(n, index(step - 1))
    with cgutils.for_range_slice(build, index(0), build.sub(n, tail), index(step)) as (at, _):
        accumulate(at, None)
    with build.if_then(build.icmp_signed(">", tail, index(0))):
        accumulate(build.sub(n, tail), tail)
    sums = [build.load(total) for total in totals]
    for span in [1, 1] + [_SIDE] * int(np.log2(lanes // _SIDE)):
        sums = [folded(a, b, span) for a, b in zip(sums[::2], sums[1::2] or sums, strict=True)]
    for k, row in enumerate(rows(out.data, i, height, n_few, width)):
        which, start = divmod(k * _SIDE, lanes)
        four = pick(sums[which], sums[which], range(start, start + _SIDE))
        _store(build, four, build.gep(row, [j]), build.sub(n_many, j))


def _constant(numbers: Any) -> Any:
    return ir.Constant(ir.VectorType(_I32, len(numbers)), list(numbers))


def _mask(build: Any, lanes: int, count: Any) -> Any:
    places = _constant(range(lanes))
    one = build.insert_element(places, build.trunc(count, _I32), _I32(0))
    return build.icmp_signed("<", places, build.shuffle_vector(one, one, _constant([0] * lanes)))


def _masked(build: Any, action: str, vector: Any, result: Any, args: list[Any]) -> Any:
    name = f"llvm.masked.{action}.v{vector.count}{vector.element.intrinsic_name}.p0"
    kind = ir.FunctionType(result, [each.type for each in args])
    return build.call(cgutils.get_or_insert_function(build.module, kind, name), args)


def _load(build: Any, pointer: Any, vector: Any, count: Any) -> Any:
    """With a `count`, read only that many lanes, and set the others to 0."""
    pointer = build.bitcast(pointer, vector.as_pointer())
    if count is None:
        return build.load(pointer, align=1)
    mask = _mask(build, vector.count, count)
    return _masked(build, "load", vector, vector, [pointer, _I32(1), mask, vector(None)])


def _store(build: Any, value: Any, pointer: Any, count: Any) -> None:
    pointer, mask = build.bitcast(pointer, value.type.as_pointer()), _mask(build, _SIDE, count)
    _masked(build, "store", value.type, ir.VoidType(), [value, pointer, _I32(1), mask])


_tile = _tile_function(_emit_tile)
_squares_tile = _tile_function(partial(_emit, 1, True))
