"""The sorts of NumPy, PyTorch and CuPy, each under the contract that it keeps."""

import importlib.metadata
import importlib.util
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy

from . import _native
from ._algo import Algo, make_algo
from ._arrays import Array

_BOTH_LAYOUTS = ("array", "rows")
_HOST_PATIENCE = 2**20 + 1  # as for the other host sorts


def numpy_sort(keys: Array) -> Array:
    """numpy.sort, with the signs of its zeros put back"""
    ordered = numpy.sort(keys)
    # Its vectorised networks exchange keys by min and max, which may give -0 and +0 one sign.
    if keys.dtype.kind == "f" and (zeros := keys == 0).any():
        ordered[ordered == 0] = keys[zeros]
    return ordered


def torch_sort(keys: Array, descending: bool) -> Array:
    """torch.sort(stable=True), which finds the indices too"""
    return keys.sort(dim=-1, descending=descending, stable=True).values


def torch_argsort(keys: Array, descending: bool) -> Array:
    """torch.sort(stable=True), for its keys and int64 indices"""
    return keys.sort(dim=-1, descending=descending, stable=True)


def torch_topk(keys: Array, k: int, descending: bool, sorted: bool) -> Array:
    """torch.topk"""
    return keys.topk(k, largest=descending, sorted=sorted)


def cupy_sort(keys: Array) -> Array:
    """cupy.sort"""
    ordered = keys.copy()
    ordered.sort()
    return ordered


def torch_merges_up_to(version: str) -> int:
    """The longest row that PyTorch's stable GPU sort orders by comparison rather than by radix."""
    return 128 if [int(part) for part in version.split(".")[:2]] >= [2, 13] else 0


def _torch_build() -> dict[str, Any] | None:
    """The variables of torch.version, found without importing PyTorch."""
    spec = importlib.util.find_spec("torch")
    file = Path(spec.origin).with_name("version.py") if spec and spec.origin else None
    return runpy.run_path(str(file)) if file and file.is_file() else None


def _cupy_version() -> str | None:
    """Found without importing it. Its distributions are named for their CUDA versions."""
    spec = importlib.util.find_spec("cupy")
    if not spec or not spec.origin:
        return None
    for name in ("cupy", "cupy-cuda13x", "cupy-cuda12x"):
        for distribution in importlib.metadata.distributions(name=name):
            return distribution.version
    return "of unknown version"


def installed(on_gpu: bool) -> Iterator[tuple[Algo, str]]:
    """Those for a run on the GPU or off it, each with its library's name and version."""
    yield (
        make_algo(
            numpy_sort,
            name="numpy-sort",
            device="cpu",
            layouts=_BOTH_LAYOUTS,
            any_nan=True,
            slow_above=_HOST_PATIENCE,
        ),
        f"NumPy {numpy.__version__}",
    )
    if build := _torch_build():
        version = build["__version__"]
        # With a PyTorch that was not built for the GPU, these stay on the host.
        cuda = on_gpu and bool(build.get(_native.GPU))
        # Where a NaN's place depends on the length, no order covers it.
        on_gpu_order = "less" if torch_merges_up_to(version) else "zeros-equal"
        stable_order = on_gpu_order if cuda else "nan-largest"
        for function, op, float_order in (
            (torch_sort, "sort", stable_order),
            (torch_argsort, "argsort", stable_order),
            # On a GPU it selects as if a NaN were largest, and then sorts as torch.sort does.
            (torch_topk, "topk", "less" if cuda else "nan-largest"),
        ):
            algo = make_algo(
                function,
                name=f"torch-{op}",
                op=op,
                arrays="torch",
                device="cuda" if cuda else "cpu",
                layouts=_BOTH_LAYOUTS,
                float_order=float_order,
                stable=op != "topk",
                any_nan=op == "topk",
                slow_above=0 if cuda else _HOST_PATIENCE,
            )
            yield algo, f"PyTorch {version}"
    if _native.GPU and (version := _cupy_version()):
        # Not f16, nor rows: CuPy sorts those by comparison, which puts every NaN last.
        algo = make_algo(
            cupy_sort,
            name="cupy-sort",
            arrays="cupy",
            device="cuda",
            keys="u8,i8,u16,i16,u32,i32,u64,i64,f32,f64",
            float_order="zeros-equal",
            stable=True,
        )
        yield algo, f"CuPy {version}"
