from types import ModuleType
from typing import Any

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

def run_program(words: list[bytes], hooks: ModuleType, /) -> int: ...
def lend(address: int, rows: int, length: int, pitch: int, bytes: int, gpu: int, /) -> Any: ...
def stop_threads() -> None: ...
