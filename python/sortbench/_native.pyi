from collections.abc import Callable
from typing import Any

VERSION: str
GPU: str  # "cuda", "hip", or empty in a build with no GPU code
KEYS: tuple[str, ...]  # each in the order of its enumeration in problem.h
FLOAT_ORDERS: tuple[str, ...]
OPS: tuple[str, ...]
BUFFERS: tuple[str, ...]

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
