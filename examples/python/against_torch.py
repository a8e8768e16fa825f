"""Times sortbench.torch beside PyTorch's own calls on a GPU, as a caller sees them."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import torch

import sortbench.torch

CASES: list[tuple[str, tuple[int, ...], tuple[int, ...]]] = [
    ("sort", (2**24,), ()),
    ("argsort", (2**24,), ()),
    ("sort", (64, 131072), ()),
    ("sort", (4096, 4096), ()),
    ("topk", (64, 131072), (50,)),
    ("topk", (65536, 256), (8,)),
    ("sort", (1000,), ()),
    ("argsort", (1000,), ()),
    ("topk", (1000,), (8,)),
]


def microseconds(call: Callable[[], object], in_a_row: int) -> float:
    """The median time of a call by the host's clock, with one wait after every `in_a_row`."""
    times = []
    for _ in range(31):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(in_a_row):
            call()
        torch.cuda.synchronize()
        times.append(1e6 * (time.perf_counter() - start) / in_a_row)
    return statistics.median(times)


def main() -> None:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, normal f32 keys")
    print(f"{'':34}{'waiting for each call':>32}{'20 calls in a row':>32}")
    print(f"{'':34}" + f"{'torch':>11}{'ours':>11}{'speed-up':>10}" * 2)
    for name, shape, k in CASES:
        keys = torch.randn(shape, device="cuda")
        theirs = partial(getattr(torch, name), keys, *k)
        ours = partial(getattr(sortbench.torch, name), keys, *k)
        results = [keys.gather(-1, f()) if name == "argsort" else f()[0] for f in (theirs, ours)]
        if not torch.equal(*results):
            raise SystemExit(f"{name} of {shape} differs from PyTorch's")
        line = f"{name} {' x '.join(map(str, shape))}{''.join(f', k = {each}' for each in k)}"
        line = line.ljust(34)
        for in_a_row in (1, 20):
            slow, fast = microseconds(theirs, in_a_row), microseconds(ours, in_a_row)
            line += f"{slow:8.1f} us{fast:8.1f} us{slow / fast:10.2f}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
