"""Arrays of every type and layout, described so that each library can make the same one."""

import dataclasses
import math
from typing import Any

import numpy
from hypothesis import strategies as st

INTEGERS = ["bool", "uint8", "int8", "int16", "int32", "int64"]
UNSIGNED = ["uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]


@dataclasses.dataclass(frozen=True)
class Layout:
    shape: tuple[int, ...]  # of the memory
    steps: tuple[int, ...]
    starts: tuple[int, ...]
    axes: tuple[int, ...]
    axis: int  # to sort along
    seed: int

    def memory(self, dtype: str) -> Any:
        """Random bits, a third of them repeats or else the special floats of both signs."""
        random = numpy.random.default_rng(self.seed)
        size = 2 if dtype == "bfloat16" else numpy.dtype(dtype).itemsize
        count = math.prod(self.shape)
        bits = numpy.frombuffer(random.bytes(count * size), f"u{size}").copy()
        top = 1 << (8 * size - 1)
        infinity = {"float16": 0x7C00, "bfloat16": 0x7F80, "float32": 0xFF << 23}.get(
            dtype, 0x7FF << 52 if dtype == "float64" else 1
        )
        specials = [sign | rest for sign in (0, top) for rest in (0, infinity, top - 1)]
        chosen = random.choice(numpy.array(specials, bits.dtype), count)
        bits = numpy.where(random.random(count) < 1 / 3, chosen, bits)
        return (bits & 1 if dtype == "bool" else bits).view(f"i{size}").reshape(self.shape)

    def view(self, memory: Any) -> Any:
        cuts = tuple(slice(a, None, b) for a, b in zip(self.starts, self.steps, strict=True))
        cut = memory[cuts]
        return cut.permute(self.axes) if hasattr(cut, "permute") else cut.transpose(self.axes)


@st.composite
def layouts(draw: st.DrawFn, backwards: bool) -> Layout:
    sizes = draw(st.lists(st.sampled_from([3, 2, 5, 1, 4, 3, 2, 0]), max_size=3))
    sizes.insert(draw(st.integers(0, len(sizes))), draw(st.sampled_from([7, 33, 130, 1025, 4200])))
    dimensions = len(sizes)
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1 if backwards else 3])) for _ in sizes]
    return Layout(
        tuple(sizes),
        tuple(steps),
        tuple(draw(st.integers(0, 1)) if step > 0 else -1 for step in steps),
        tuple(draw(st.permutations(range(dimensions)))),
        draw(st.integers(-dimensions, dimensions - 1)),
        draw(st.integers(0, 2**32)),
    )
