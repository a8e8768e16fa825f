"""NumPy, CuPy and PyTorch behind one interface. None but NumPy is imported until it is used."""

import functools
import importlib
import math
import operator
import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy

from . import _native

Array = Any
HOST = -1  # in place of a GPU's index

# The three libraries give a type the same name.
DTYPE_NAMES = {
    "u8": "uint8", "i8": "int8", "u16": "uint16", "i16": "int16",
    "u32": "uint32", "i32": "int32", "u64": "uint64", "i64": "int64",
    "f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64",
}  # fmt: skip
_KEYS = {DTYPE_NAMES[key]: number for number, key in enumerate(_native.KEYS)}
_KEYS["bool"] = _KEYS["uint8"]


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


@functools.cache
def key_of(dtype: Any) -> int:
    if dtype_name(dtype) not in _KEYS:
        raise TypeError(
            f"sortbench does not sort {dtype}; it sorts {', '.join(_KEYS)},"
            " in the machine's byte order"
        )
    return _KEYS[dtype_name(dtype)]


class NumPy:
    """The interface, as NumPy meets it. Strides count elements.

    A sort of a short array takes less time than a few dozen calls in Python, so the methods that
    every sort calls are the library's own functions wherever they can be.
    """

    name = "numpy"
    backend = ""  # of its GPU arrays
    address: Callable[[Array], int] = operator.attrgetter("ctypes.data")
    current_gpu: Callable[[], int]
    stream: Callable[[int], int]  # the current one of a GPU

    def __init__(self) -> None:
        self.module: Any = importlib.import_module(self.name)
        self.int64 = self.module.int64

    @property
    def array_type(self) -> Any:
        return self.module.ndarray

    def dtype(self, name: str) -> Any:
        if name == "bfloat16":
            importlib.import_module("ml_dtypes")  # which teaches NumPy the name
        return numpy.dtype(name)

    def gpu(self, x: Array) -> int:
        return HOST

    def using_gpu(self, gpu: int) -> Any:
        raise NotImplementedError

    def use_stream(self, stream: int) -> None:
        raise NotImplementedError

    def strides(self, x: Array) -> Sequence[int]:
        """With 0 throughout if the elements cannot be read where they lie."""
        return [stride // x.itemsize * x.flags.aligned for stride in x.strides]

    def is_dense(self, x: Array) -> bool:
        return bool(x.flags.c_contiguous and x.flags.aligned)

    def dense(self, x: Array) -> Array:
        return x.copy(order="C")

    def permute(self, x: Array, axes: Sequence[int]) -> Array:
        return x.transpose(axes)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: Any) -> Array:
        return self.module.empty(shape, dtype)

    def scratch(self, like: Array, size: int) -> tuple[Array, int]:
        scratch = self.empty(like, (size,), self.module.uint8)
        return scratch, self.address(scratch)

    def gather(self, rows: Array, indices: Array) -> Array:
        return self.module.take_along_axis(rows, indices, -1)

    def convert(self, x: Array, dtype: Any) -> Array:
        return x.astype(dtype)

    def lend(self, address: int, shape: tuple[int, int], pitch: int, size: int, gpu: int) -> Array:
        """Rows of signed integers of `size` bytes, over memory that is owned elsewhere."""
        rows, length = shape
        if rows * length == 0:
            return self.module.empty(shape, f"int{8 * size}")
        from . import _program  # only a worker lends, and it has this already

        return self.module.from_dlpack(_program.lend(address, rows, length, pitch, size, gpu))


class CuPy(NumPy):
    name = "cupy"
    address = operator.attrgetter("data.ptr")

    def __init__(self) -> None:
        super().__init__()
        self.backend = "hip" if self.module.cuda.runtime.is_hip else "cuda"
        self.current_gpu = self.module.cuda.runtime.getDevice
        self.stream = lambda gpu: self.module.cuda.get_current_stream().ptr

    def gpu(self, x: Array) -> int:
        return int(x.data.device_id if x.size else x.device.id)

    def using_gpu(self, gpu: int) -> Any:
        return self.module.cuda.Device(gpu)

    def use_stream(self, stream: int) -> None:
        cuda = self.module.cuda
        if hasattr(cuda.Stream, "from_external"):  # from CuPy 14, which deprecates the other
            cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream))).use()
        else:
            cuda.ExternalStream(stream, self.current_gpu()).use()

    def strides(self, x: Array) -> Sequence[int]:
        return [stride // x.itemsize for stride in x.strides]

    def is_dense(self, x: Array) -> bool:
        return bool(x.flags.c_contiguous)

    def dense(self, x: Array) -> Array:
        # As integers, since CuPy compiles a kernel for each type that it copies.
        return x.view(f"int{8 * x.itemsize}").copy(order="C").view(x.dtype)


@functools.lru_cache(maxsize=256)
def _dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(size or 1 for size in shape[axis + 1 :]) for axis in range(len(shape)))


class Torch(NumPy):
    name = "torch"

    def __init__(self) -> None:
        super().__init__()
        self.backend = "hip" if self.module.version.hip else "cuda"
        self.address = self.module.Tensor.data_ptr
        # The calls that Inductor's code makes. The public ones each take microseconds longer.
        self.allocate_on_host = self.module._C._dynamo.guards._empty_strided_cpu
        self.allocate_on_gpu = self.module._C._dynamo.guards._empty_strided_cuda
        if self.module.backends.cuda.is_built():
            self.current_gpu = self.module._C._cuda_getDevice
            self.stream = self.module._C._cuda_getCurrentRawStream

    @property
    def array_type(self) -> Any:
        return self.module.Tensor

    def dtype(self, name: str) -> Any:
        return getattr(self.module, name)

    def gpu(self, x: Array) -> int:
        if x.layout is not self.module.strided:
            raise TypeError(f"sortbench sorts strided tensors, not {x.layout}")
        if not x.is_cuda and not x.is_cpu:
            raise TypeError(f"sortbench sorts tensors on cpu and cuda, not on {x.device}")
        gpu: int = x.get_device()
        return gpu

    def using_gpu(self, gpu: int) -> Any:
        return self.module.cuda.device(gpu)

    def use_stream(self, stream: int) -> None:
        cuda = self.module.cuda
        cuda.init()
        cuda.set_stream(cuda.ExternalStream(stream) if stream else cuda.default_stream())

    def strides(self, x: Array) -> Sequence[int]:
        return [0 if x.is_neg() else stride for stride in x.stride()]

    def is_dense(self, x: Array) -> bool:
        return not x.is_neg() if x.is_contiguous() else False

    def dense(self, x: Array) -> Array:
        return x.detach().clone(memory_format=self.module.contiguous_format)

    def permute(self, x: Array, axes: Sequence[int]) -> Array:
        return x.permute(axes)

    def empty(self, like: Array, shape: tuple[int, ...], dtype: Any) -> Array:
        allocate = self.allocate_on_gpu if like.is_cuda else self.allocate_on_host
        return allocate(shape, _dense_strides(shape), dtype)

    def gather(self, rows: Array, indices: Array) -> Array:
        return rows.gather(-1, indices)

    def convert(self, x: Array, dtype: Any) -> Array:
        return x.to(dtype)

    def lend(self, address: int, shape: tuple[int, int], pitch: int, size: int, gpu: int) -> Array:
        if 0 in shape:
            device = "cpu" if gpu == HOST else gpu
            return self.module.empty(shape, dtype=self.dtype(f"int{8 * size}"), device=device)
        return super().lend(address, shape, pitch, size, gpu)


LIBRARIES = {kind.name: kind for kind in (NumPy, Torch, CuPy)}


@functools.cache
def library_named(name: str) -> NumPy:
    return LIBRARIES[name]()


@functools.cache
def library_of(array_type: type) -> NumPy:
    if issubclass(array_type, numpy.ma.MaskedArray):
        raise TypeError("sortbench would ignore the mask of a masked array; fill it first")
    for name in LIBRARIES:
        if name in sys.modules and issubclass(array_type, library_named(name).array_type):
            return library_named(name)
    raise TypeError(f"sortbench sorts NumPy, PyTorch and CuPy arrays, not {array_type.__name__}")
