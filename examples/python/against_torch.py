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
    ("topk", (1000,), (50,)),
]
ROUNDS, IN_A_ROW = 21, 20
COLUMNS = ("one call and a wait", f"{IN_A_ROW} calls in a row", "the host's share of those")


def seconds(call: Callable[[], object], count: int) -> tuple[float, float]:
    """For each of `count` calls: the time until the GPU has finished, and until Python has."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        call()
    queued = time.perf_counter()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / count, (queued - start) / count


def medians(*calls: Callable[[], object]) -> list[list[float]]:
    """For each call, microseconds in each of the columns. The calls take turns."""
    samples: list[list[tuple[float, ...]]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, own in zip(calls, samples, strict=True):
            in_a_row = seconds(call, IN_A_ROW)
            own.append((seconds(call, 1)[0], *in_a_row))
    return [[1e6 * statistics.median(each) for each in zip(*own, strict=True)] for own in samples]


def main() -> None:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, normal f32 keys, us")
    print(" " * 26 + "".join(f"{column:>27}" for column in COLUMNS))
    print(" " * 26 + f"{'torch':>11}{'ours':>8}{'ratio':>8}" * len(COLUMNS))
    for name, shape, k in CASES:
        keys = torch.randn(shape, device="cuda")
        theirs = partial(getattr(torch, name), keys, *k)
        ours = partial(getattr(sortbench.torch, name), keys, *k)
        results = [keys.gather(-1, f() if name == "argsort" else f()[1]) for f in (theirs, ours)]
        if not torch.equal(*results):
            raise SystemExit(f"{name} of {shape} differs from PyTorch's")
        label = f"{name} {' x '.join(map(str, shape))}{''.join(f', k = {each}' for each in k)}"
        pairs = zip(*medians(theirs, ours), strict=True)
        cells = [f"{slow:11.1f}{fast:8.1f}{slow / fast:8.2f}" for slow, fast in pairs]
        print(label.ljust(26) + "".join(cells), flush=True)


if __name__ == "__main__":
    main()
