"""Sorts PyTorch tensors through ctypes, and compares with torch.sort(stable=True) bit for bit.

Usage: python3 sort_tensors.py LIBRARY [ALGORITHM]
"""

import ctypes
import statistics
import sys
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import partial

import torch

# The constants and the struct of sortbench/problem.h.
KEYS = {
    torch.uint8: 0, torch.int8: 1, torch.int16: 3, torch.int32: 5, torch.int64: 7,
    torch.float16: 8, torch.bfloat16: 9, torch.float32: 10, torch.float64: 11,
}  # fmt: skip
VALUE_U64, ARRAY, ROWS = 2, 0, 1
ZEROS_EQUAL = 1  # how torch.sort orders floats on a GPU: a NaN with its sign bit set comes first


class Problem(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t), ("count", c_uint64), ("key", c_int), ("value", c_int),
        ("keys_in", c_void_p), ("keys_out", c_void_p),
        ("values_in", c_void_p), ("values_out", c_void_p),
        ("order", c_int), ("float_order", c_int),
        ("use_bits", c_bool), ("begin_bit", c_uint32), ("end_bit", c_uint32),
        ("layout", c_int), ("row_length", c_uint64), ("segment_count", c_uint64),
        ("begin_offsets", c_void_p), ("end_offsets", c_void_p),
        ("scratch", c_void_p), ("scratch_bytes", c_size_t), ("stream", c_void_p),
    )  # fmt: skip


class Sorter:
    def __init__(self, path: str, algorithm: str = "auto") -> None:
        self.library = ctypes.CDLL(path)
        self.library.sb_last_error.restype = c_char_p
        self.algorithm = algorithm.encode()

    def sort(
        self, keys: torch.Tensor, descending: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The sorted keys and their int64 indices, along the last dimension."""
        if keys.device != torch.device("cuda", torch.cuda.current_device()):
            raise ValueError("the keys must be on the current GPU")
        keys = keys.contiguous()
        length = keys.shape[-1]
        positions = torch.arange(length, device=keys.device).expand(keys.shape).contiguous()
        ordered, indices = torch.empty_like(keys), torch.empty_like(positions)
        problem = Problem(
            size=ctypes.sizeof(Problem), count=keys.numel(), key=KEYS[keys.dtype], value=VALUE_U64,
            keys_in=keys.data_ptr(), keys_out=ordered.data_ptr(),
            values_in=positions.data_ptr(), values_out=indices.data_ptr(),
            order=int(descending), float_order=ZEROS_EQUAL,
            layout=ARRAY if length == keys.numel() else ROWS, row_length=length,
            stream=torch.cuda.current_stream().cuda_stream,
        )  # fmt: skip
        needed = c_size_t()
        self.check(self.library.sb_scratch_bytes(self.algorithm, byref(problem), byref(needed)))
        scratch = torch.empty(needed.value, dtype=torch.uint8, device=keys.device)
        problem.scratch, problem.scratch_bytes = scratch.data_ptr(), needed.value
        self.check(self.library.sb_sort(self.algorithm, byref(problem)))
        return ordered, indices

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.sb_last_error().decode())


def microseconds(call: Callable[[], object]) -> float:
    """The median of 20 whole calls, between CUDA events."""
    times: list[float] = []
    for _ in range(20):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        call()
        stop.record()
        stop.synchronize()
        times.append(1000 * start.elapsed_time(stop))
    return statistics.median(times)


def awkward_floats(shape: tuple[int, ...]) -> torch.Tensor:
    """Normal floats, a tenth of them replaced by NaNs, infinities and zeros of both signs."""
    keys = torch.randn(shape, device="cuda")
    bits = torch.tensor([0x7FC00000, 0x7F800000, 0], dtype=torch.int32, device="cuda")
    specials = torch.cat([bits, bits | -(2**31)]).view(torch.float32)
    chosen = specials[torch.randint(len(specials), shape, device="cuda")]
    return torch.where(torch.rand_like(keys) < 0.1, chosen, keys)


def main(sorter: Sorter) -> int:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, f32 keys, int64 indices")
    all_same = True
    for shape in [(2**16,), (2**24,), (2**17, 128), (2**14, 1024), (128, 2**17)]:
        keys = awkward_floats(shape)
        same = True
        for descending in (False, True):
            ordered, indices = sorter.sort(keys, descending)
            theirs = torch.sort(keys, stable=True, descending=descending)
            same &= torch.equal(ordered.view(torch.int32), theirs.values.view(torch.int32))
            same &= torch.equal(indices, theirs.indices)
        ours_us = microseconds(partial(sorter.sort, keys))
        theirs_us = microseconds(partial(torch.sort, keys, stable=True))
        verdict = "identical" if same else "DIFFERENT"
        print(f"{shape!s:>14}: {verdict}; sortbench {ours_us:.0f} us, torch {theirs_us:.0f} us")
        all_same &= same
    return 0 if all_same else 1


if __name__ == "__main__":
    sys.exit(main(Sorter(*sys.argv[1:])) if len(sys.argv) in (2, 3) else __doc__)
