"""Our sorts, for arrays of any layout. The library sorts rows, so the axis is moved last."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeVar

from numpy.exceptions import AxisError

from . import _native
from ._arrays import HOST, Array, NumPy, key_of, library_of

A = TypeVar("A")
FloatOrder = Literal["total", "zeros-equal", "nan-largest", "less"]

SORT, ARGSORT, TOPK, TOPK_UNORDERED = map(
    _native.OPS.index, ("sort", "argsort", "topk", "topk-unordered")
)


def sort(
    x: A, axis: int = -1, descending: bool = False, *, float_order: FloatOrder = "nan-largest"
) -> A:
    """The keys of `x`, sorted along `axis`. Ties keep their order, in either direction."""
    keys: A = _route(x)(x, SORT, 0, axis, descending, float_order, True)[0]
    return keys


def argsort(
    x: A, axis: int = -1, descending: bool = False, *, float_order: FloatOrder = "nan-largest"
) -> A:
    """The int64 indices that sort `x` along `axis`. Ties keep their order, in either direction."""
    indices: A = _route(x)(x, ARGSORT, 0, axis, descending, float_order, False)[1]
    return indices


def topk(
    x: A,
    k: int,
    axis: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    float_order: FloatOrder = "nan-largest",
) -> tuple[A, A]:
    """The first `k` keys and int64 indices of the stable sort; in any order unless `sorted`."""
    op = TOPK if sorted else TOPK_UNORDERED
    return _route(x)(x, op, k, axis, largest, float_order, True)


def _route(x: Array) -> Callable[..., tuple[Array, Array]]:
    """A tensor that PyTorch traces or differentiates must go through an operator."""
    if not hasattr(x, "__torch_dispatch__"):
        return arrange
    import sortbench.torch as operators

    return arrange if operators._is_plain(x) or x.is_meta else operators._dispatch


def _pitch(shape: Sequence[int], strides: Sequence[int]) -> int:
    """The distance between rows, if each is dense and they are evenly spaced; else 0."""
    outer = [(size, stride) for size, stride in zip(shape, strides[:-1], strict=False) if size > 1]
    if strides[-1] != 1 or not outer or outer[-1][1] < shape[-1]:
        return 0
    steps = itertools.pairwise(outer)
    return outer[-1][1] if all(wide == size * stride for (_, wide), (size, stride) in steps) else 0


def _as_rows(library: NumPy, x: Array, axis: int, may_skip: bool) -> tuple[Array, int, list[int]]:
    """`x` with `axis` last, the distance between its rows, and the axes that undo the move."""
    strides = library.strides(x)
    axes = sorted((a for a in range(x.ndim) if a != axis), key=lambda a: -strides[a])
    axes.append(axis)
    rows = library.permute(x, axes)
    pitch = _pitch(rows.shape, library.strides(rows)) if may_skip else 0
    if not pitch and not library.is_dense(rows):
        rows = library.dense(rows)
    return rows, pitch or rows.shape[-1], [axes.index(a) for a in range(x.ndim)]


@functools.lru_cache(maxsize=256)
def _plan(
    dtype: Any, shape: tuple[int, ...], op: int, k: int, axis: int, float_order: str
) -> tuple[int, int, int, int, tuple[int, ...]]:
    """Vets a call. Returns the numbers of its key and its order, the count of rows that give any
    output, their length, and the shape of the results with `axis` last."""
    key = key_of(dtype)
    if float_order not in _native.FLOAT_ORDERS:
        known = ", ".join(_native.FLOAT_ORDERS)
        raise ValueError(f"float_order is {float_order!r}, not one of {known}")
    if not -len(shape) <= axis < len(shape):
        raise AxisError(axis, len(shape))
    others = list(shape)
    length = others.pop(axis)
    if op >= TOPK and not 0 <= k <= length:
        raise ValueError(f"k is {k}, but axis {axis % len(shape)} has {length} keys")
    width = k if op >= TOPK else length
    rows = math.prod(others) if width else 0
    return key, _native.FLOAT_ORDERS.index(float_order), rows, length, (*others, width)


def arrange(
    x: Array,
    op: int,
    k: int,
    axis: int,
    descending: bool,
    float_order: str,
    wants_keys: bool,
) -> tuple[Array, Array]:
    """The keys and the indices of any operation. Either is None if it is not asked for."""
    library = library_of(x.__class__)
    gpu = library.gpu(x)
    if gpu != HOST:
        if library.backend != _native.GPU:
            raise RuntimeError(
                f"this sortbench was built without {library.backend.upper()}, so it sorts only"
                " arrays on the host; install it again where the GPU's compiler is on the path"
            )
        if gpu != library.current_gpu():
            with library.using_gpu(gpu):
                return arrange(x, op, k, axis, descending, float_order, wants_keys)

    dtype, shape, k, axis = x.dtype, x.shape, operator.index(k), operator.index(axis)
    key, order, rows, length, kept = _plan(dtype, shape, op, k, axis, float_order)
    pitch, restore = length, None
    if (axis != -1 and axis != len(shape) - 1) or not library.is_dense(x):
        # Only a top-k writes dense rows from ones that lie apart.
        x, pitch, restore = _as_rows(library, x, axis % len(shape), may_skip=op >= TOPK)
        kept = (*x.shape[:-1], kept[-1])
    keys = library.empty(x, kept, dtype) if wants_keys else None
    indices = None if op == SORT else library.empty(x, kept, library.int64)

    if rows:
        address = library.address
        _native.sort(
            gpu != HOST,
            op,
            key,
            bool(descending),
            order,
            rows,
            length,
            pitch,
            k,
            address(x),
            0 if keys is None else address(keys),
            0 if indices is None else address(indices),
            0 if gpu == HOST else library.stream(gpu),
            library.scratch,
            x,
        )
    if restore is not None:
        keys = None if keys is None else library.permute(keys, restore)
        indices = None if indices is None else library.permute(indices, restore)
    return keys, indices
