from collections.abc import Callable
from types import ModuleType
from typing import Any

VERSION: str
GPU: str  # "cuda", "hip", or empty in a build with no GPU code
KEYS: tuple[str, ...]  # each in the order of its enumeration in problem.h
FLOAT_ORDERS: tuple[str, ...]
OPS: tuple[str, ...]
BUFFERS: tuple[str, ...]

class Problem:
    count: int
    key: int
    value: int
    keys_in: int
    keys_out: int
    values_out: int
    order: int
    layout: int
    row_length: int
    row_pitch: int
    stream: int
    op: int
    k: int

def sort(
    on_gpu: bool,
    op: int,
    key: int,
    descending: bool,
    float_order: int,
    rows: int,
    length: int,
    pitch: int,
    k: int,
    input: int,
    keys: int,
    indices: int,
    stream: int,
    allocate: Callable[[Any, int], tuple[object, int]],
    like: Any,
    /,
) -> None: ...
def run_program(words: list[bytes], hooks: ModuleType, /) -> int: ...
def lend(address: int, rows: int, length: int, pitch: int, bytes: int, gpu: int, /) -> Any: ...
def stop_threads() -> None: ...
