"""torch.sort, torch.argsort and torch.topk, with their signatures, on our sorts.

They are custom operators, so that torch.compile and autograd can follow them. A plain eager call
goes round the dispatcher, which would take longer than sorting a short tensor.
"""

import functools
from typing import Any

import torch
from torch import Tensor
from torch._C import _are_functorch_transforms_active, _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from ._references import torch_merges_up_to
from ._sorting import ARGSORT, TOPK, TOPK_UNORDERED, arrange

__all__ = ["argsort", "sort", "topk"]

_LONGEST_MERGED = torch_merges_up_to(torch.__version__)
_AS_PYTORCH = ""  # in place of a float order


def _run(
    x: Tensor, op: int, k: int, dim: int, descending: bool, float_order: str, wants_keys: bool
) -> tuple[Any, Tensor]:
    last = x.ndim - 1
    if last < 0:
        keys, indices = _run(x[None], op, k, dim, descending, float_order, True)
        return keys.reshape(()), indices.reshape(())
    if not float_order:
        # PyTorch's radix sort, which only a GPU uses, puts a NaN whose sign is set first.
        radix = op == ARGSORT and x.is_cuda
        if radix and _LONGEST_MERGED:
            radix = x.size(dim) > _LONGEST_MERGED
        float_order = "zeros-equal" if radix else "nan-largest"
    keys, indices = arrange(x, op, k, dim, descending, float_order, wants_keys)
    if last == 0 or (last == 1 and dim in (1, -1)):  # contiguous already
        return keys, indices
    return keys.contiguous() if wants_keys else None, indices.contiguous()


# ---- The operators ----

_define = functools.partial(torch.library.custom_op, mutates_args=())


@_define("sortbench::sort")
def _sort(x: Tensor, dim: int, descending: bool, float_order: str) -> tuple[Tensor, Tensor]:
    return _run(x, ARGSORT, 0, dim, descending, float_order, True)


@_define("sortbench::argsort")
def _argsort(x: Tensor, dim: int, descending: bool, float_order: str) -> Tensor:
    return _run(x, ARGSORT, 0, dim, descending, float_order, False)[1]


@_define("sortbench::topk")
def _topk(
    x: Tensor, dim: int, k: int, largest: bool, sorted: bool, float_order: str
) -> tuple[Tensor, Tensor]:
    return _run(x, TOPK if sorted else TOPK_UNORDERED, k, dim, largest, float_order, True)


@_sort.register_fake
def _fake_sort(x: Tensor, *options: object) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape), x.new_empty(x.shape, dtype=torch.int64)


@_argsort.register_fake
def _fake_argsort(x: Tensor, *options: object) -> Tensor:
    return x.new_empty(x.shape, dtype=torch.int64)


@_topk.register_fake
def _fake_topk(x: Tensor, dim: int, k: int, *options: object) -> tuple[Tensor, Tensor]:
    shape = list(x.shape)
    if shape:
        shape[dim] = k
    return x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)


def _remember(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.shape, ctx.dim, ctx.options = inputs[0].shape, inputs[1], len(inputs) - 1
    ctx.save_for_backward(output[1])


def _backward(ctx: Any, of_keys: Tensor, of_indices: Tensor) -> tuple[Tensor | None, ...]:
    (indices,) = ctx.saved_tensors
    return of_keys.new_zeros(ctx.shape).scatter(ctx.dim, indices, of_keys), *[None] * ctx.options


_sort.register_autograd(_backward, setup_context=_remember)
_topk.register_autograd(_backward, setup_context=_remember)


# ---- Through the dispatcher, or round it ----


def _is_plain(x: Tensor) -> bool:
    """Whether nothing is tracing, transforming or differentiating this call."""
    return (
        not is_dynamo_compiling()
        and type(x) is Tensor
        and not (x.requires_grad or x.is_meta)
        and forward_ad._current_level < 0
        and not _len_torch_dispatch_stack()
        and not _are_functorch_transforms_active()
        and not _is_tracing()
    )


def _dispatch(
    x: Tensor, op: int, k: int, dim: int, descending: bool, float_order: str, wants_keys: bool
) -> tuple[Any, Tensor]:
    # A custom operator has no tangents, and torch.func cannot use its backward. A gather has both.
    gathers = forward_ad._current_level >= 0 or _are_functorch_transforms_active()
    source = x.detach() if gathers or not wants_keys else x
    if op >= TOPK:
        keys, indices = _topk(source, dim, k, descending, op == TOPK, float_order)
    elif gathers or not wants_keys:
        keys, indices = None, _argsort(source, dim, descending, float_order)
    else:
        keys, indices = _sort(source, dim, descending, float_order)
    return x.gather(dim, indices) if gathers and wants_keys else keys, indices


# ---- PyTorch's signatures ----


def _into(out: tuple[Tensor, Tensor], results: tuple[Tensor, Tensor]) -> tuple[Tensor, ...]:
    for given, result in zip(out, results, strict=True):
        if (given.dtype, given.device) != (result.dtype, result.device):
            raise TypeError(
                f"out needs {result.dtype} on {result.device}, not {given.dtype} on {given.device}"
            )
        given.resize_(result.shape).copy_(result)
    return tuple(out)


def sort(
    input: Tensor,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    out: tuple[Tensor, Tensor] | None = None,
) -> torch.return_types.sort:
    """As torch.sort. It is stable whatever `stable` says."""
    run = _run if _is_plain(input) else _dispatch
    results = run(input, ARGSORT, 0, dim, descending, _AS_PYTORCH, True)
    return torch.return_types.sort(results if out is None else _into(out, results))


def argsort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """As torch.argsort. It is stable whatever `stable` says."""
    run = _run if _is_plain(input) else _dispatch
    return run(input, ARGSORT, 0, dim, descending, _AS_PYTORCH, False)[1]


def topk(
    input: Tensor,
    k: int,
    dim: int | None = None,
    largest: bool = True,
    sorted: bool = True,
    *,
    out: tuple[Tensor, Tensor] | None = None,
) -> torch.return_types.topk:
    """As torch.topk. Of the keys that tie at the k-th place, it takes the first."""
    run = _run if _is_plain(input) else _dispatch
    op = TOPK if sorted else TOPK_UNORDERED
    results = run(input, op, k, -1 if dim is None else dim, largest, _AS_PYTORCH, True)
    return torch.return_types.topk(results if out is None else _into(out, results))
