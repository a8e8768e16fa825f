"""A Triton sort of short rows of f32 keys, one program to a row.

    sortbench check --plugin examples/python/triton_sort.py
    sortbench --plugin examples/python/triton_sort.py --algo triton-rows,torch-sort,auto \\
        --key f32 --value none --dist normal --segments rows:1024 --rows 16384

With no GPU, TRITON_INTERPRET=1 runs it on the CPU, slowly.
"""

from typing import Any

import torch
import triton
import triton.language as tl

import sortbench

BLOCKS = (32, 256, 1024)


# Every specialisation is compiled anew, and the suite tries every length and alignment.
@triton.jit(do_not_specialize=["length", "flip"], do_not_specialize_on_alignment=["keys", "out"])
def sort_rows(keys, out, length, flip, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0).to(tl.int64) * length + columns
    live = columns < length
    bits = tl.load(keys + places, mask=live)
    # Signed integers in the floats' total order. Comparing the floats would lose NaNs.
    ranks = bits ^ ((bits >> 31) & 0x7FFFFFFF) ^ flip
    ranks = tl.sort(tl.where(live, ranks, 0x7FFFFFFF)) ^ flip
    tl.store(out + places, ranks ^ ((ranks >> 31) & 0x7FFFFFFF), mask=live)


@sortbench.algo(
    name="triton-rows",
    arrays="torch",
    keys="f32",
    float_order="total",
    layouts=["array", "rows"],
    max_length=BLOCKS[-1],
    path_limits=BLOCKS[:-1],
)
def triton_rows(keys: Any, descending: bool = False) -> Any:
    """tl.sort on each row"""
    out = torch.empty_like(keys)
    length = keys.shape[-1]
    if keys.numel():
        block = next(block for block in BLOCKS if length <= block)
        sort_rows[(keys.numel() // length,)](
            keys.view(torch.int32), out.view(torch.int32), length, -int(descending), BLOCK=block
        )
    return out
