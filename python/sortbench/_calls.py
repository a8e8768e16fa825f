"""Calls a user's function for the executor, in a worker: lends it the input, vets what it returns,
and copies that to the output. The verdict on the output is the executor's."""

import functools
import itertools
import traceback
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import _native
from ._algo import LAYOUTS, Algo, Contract
from ._arrays import DTYPE_NAMES, HOST, Array, NumPy, dtype_name, library_named
from ._program import Problem
from ._sorting import ARGSORT, SORT, TOPK, TOPK_UNORDERED

Failure = tuple[int, str] | None  # an sb_status, and why

_INVALID, _DEVICE_ERROR = 1, 4
_TARGETS = {"": 0, "cuda": 1, "hip": 2}
_INDEX_WIDTHS = 0b110  # u32 and u64
_POISONS = (-91, 90)
_ALTERED_KEYS = 8


class BadResult(Exception):
    """What the function returned cannot be judged, or may not be returned."""


def blocks(problem: Problem) -> Iterator[tuple[int, int, int]]:
    """The first row, the rows and the length of each call: a short last row comes on its own."""
    if LAYOUTS[problem.layout] == "array":
        yield 0, 1, problem.count
        return
    whole, rest = divmod(problem.count, pitch_of(problem))
    if rest >= problem.row_length:
        whole, rest = whole + 1, 0
    if whole:
        yield 0, whole, problem.row_length
    if rest:
        yield whole, 1, rest


def pitch_of(problem: Problem) -> int:
    return problem.row_pitch or problem.row_length or problem.count


def arguments_of(
    contract: Contract, problem: Problem, length: int
) -> tuple[list[int], dict[str, bool]]:
    """Those that follow the keys."""
    keywords = {}
    if contract.takes_descending:
        keywords["descending"] = bool(problem.order)
    if contract.takes_sorted and problem.op >= TOPK:
        keywords["sorted"] = problem.op == TOPK
    return [min(problem.k, length)] if problem.op >= TOPK else [], keywords


class Call:
    """One call of the function, on an array or on rows of one length."""

    def __init__(self, sort: "Sort", problem: Problem, first: int, rows: int, length: int) -> None:
        self.sort, self.problem, self.library = sort, problem, sort.library
        self.first, self.rows, self.length = first, rows, length
        self.gpu = self.library.current_gpu() if sort.on_gpu else HOST
        self.dtype = self.library.dtype(DTYPE_NAMES[_native.KEYS[problem.key]])
        self.bits = self.lend(problem.keys_in, length, pitch_of(problem), self.dtype.itemsize)

        self.width = min(problem.k, length) if problem.op >= TOPK else length
        keys = self.bits.view(self.dtype)
        self.shape: tuple[int, ...] = (rows, self.width)
        if LAYOUTS[problem.layout] == "array":
            keys, self.shape = keys[0], (self.width,)
        positional, keywords = arguments_of(sort.contract, problem, length)
        self.keys = keys
        self.invoke = functools.partial(sort.function, keys, *positional, **keywords)
        if problem.op >= TOPK and length == 0:  # there is no k to ask for
            self.invoke = functools.partial(lambda: None)

    def lend(self, buffer: int, length: int, pitch: int, size: int) -> Array:
        address = buffer + self.first * pitch * size
        return self.library.lend(address, (self.rows, length), pitch, size, self.gpu)

    def unpack(self, result: object) -> dict[str, Array]:
        op = self.problem.op
        if op == SORT:
            in_place = result is None and self.sort.contract.buffers == "in-place"
            parts = {"keys": self.keys if in_place else result}
        elif isinstance(result, tuple | list) and len(result) == 2:
            parts = {"keys": result[0], "indices": result[1]}
        elif op == ARGSORT:
            parts = {"indices": result}
        else:
            raise BadResult(f"it returned a {type(result).__name__}, not (keys, indices)")
        for what, part in parts.items():
            self.vet(what, part)
        return parts

    def vet(self, what: str, part: Array) -> None:
        library = self.library
        # Not even a subclass, which could put off the work until it is read.
        if type(part) is not library.array_type:
            wanted = f"{library.name}.{library.array_type.__name__}"
            raise BadResult(f"it returned a {type(part).__name__} as its {what}, not a {wanted}")
        if tuple(part.shape) != self.shape:
            raise BadResult(f"it returned {what} of shape {tuple(part.shape)}, not {self.shape}")
        if library.gpu(part) != self.gpu:
            raise BadResult(f"it returned {what} on {part.device}, not on {self.keys.device}")
        if what == "keys" and part.dtype != self.dtype:
            raise BadResult(f"it returned keys of dtype {part.dtype}, not {self.dtype}")
        if what == "indices" and dtype_name(part.dtype) not in self.sort.index_types:
            raise BadResult(f"it returned indices of dtype {part.dtype}, not integers")
        if self.length > 1 and self.sort.contract.buffers == "keep" and self.is_input(part):
            raise BadResult(f"the {what} that it returned alias its input")

    def is_input(self, part: Array) -> bool:
        offset = self.library.address(part) - self.problem.keys_in
        return bool(0 <= offset < self.problem.count * self.dtype.itemsize)

    def finish(self, result: object) -> None:
        problem = self.problem
        pitch = problem.k if problem.op >= TOPK else pitch_of(problem)
        if problem.op >= TOPK and self.width < pitch:
            self.lend(problem.values_out, pitch, pitch, 4 * problem.value)[...] = -1
            if self.width == 0:
                return
        parts = self.unpack(result)
        if self.width == 0:
            return
        if "indices" in parts:
            indices = self.library.convert(parts["indices"], self.library.int64)
            indices = indices.reshape(self.rows, self.width)
            # An index that is out of range must stay so in 32 bits.
            narrowed = indices.clip(-2, 2**32 - 2) if problem.value == 1 else indices
            output = self.lend(problem.values_out, self.width, pitch, 4 * problem.value)
            output[...] = self.library.convert(narrowed, output.dtype)
        if "keys" in parts:
            bits = parts["keys"].view(self.bits.dtype).reshape(self.rows, self.width)
        else:
            bits = self.library.gather(self.bits, indices.clip(0, self.length - 1))
        if self.sort.contract.buffers == "in-place":
            bits = self.library.dense(bits)  # it may overlap the output
        self.lend(problem.keys_out, self.width, pitch, self.dtype.itemsize)[...] = bits
        for what, part in parts.items():
            self.spoil(what, part)

    def spoil(self, what: str, part: Array) -> None:
        """Overwrites a result, as its new owner may. Memory that is handed out again then holds no
        right answer, and a result that the function has kept comes back spoiled."""
        if self.length < 2 or self.is_input(part) or not self.library.is_dense(part):
            return
        size = self.rows * self.width * part.dtype.itemsize
        memory = self.library.lend(self.library.address(part), (1, size), size, 1, self.gpu)
        cached = self.sort.returned.get(id(part)) is part and (memory == _POISONS[0]).all()
        if cached:  # unless that is the true answer, written anew
            memory[...] = _POISONS[1]
            self.invoke()
            cached = (memory == _POISONS[1]).all()
        self.sort.returned[id(part)] = part
        memory[...] = _POISONS[0]
        if cached:
            raise BadResult(f"the {what} that it returned were cached from an earlier call")


def _reporting(method: Callable[["Sort", Problem], None]) -> Callable[["Sort", Problem], Failure]:
    @functools.wraps(method)
    def attempt(sort: "Sort", problem: Problem) -> Failure:
        try:
            method(sort, problem)
        except BadResult as bad:
            return _INVALID, str(bad)
        except BaseException as raised:  # sys.exit() too
            return _DEVICE_ERROR, sort.describe(raised)
        return None

    return attempt


class Sort:
    """What a descriptor stands for. `find` imports the function, which only a worker may do."""

    index_types = frozenset(name for name in DTYPE_NAMES.values() if "int" in name)

    def __init__(
        self,
        contract: Contract,
        find: Callable[[], Algo],
        note_traceback: Callable[[str], None],
        plugin: str | None,
        version: str | None = None,
    ) -> None:
        self.contract, self.find, self.note_traceback = contract, find, note_traceback
        self.plugin, self.version = plugin, version
        self.on_gpu = contract.device == "cuda"
        self.returned = weakref.WeakValueDictionary[int, Array]()
        self.sample_numbers = itertools.count()
        self.pending: list[Call] = []
        self.results: list[object] = []
        self.altered: tuple[Array, Array] | None = None  # keys of the input, and their true values

    @functools.cached_property
    def function(self) -> Callable[..., Any]:
        return self.find().function

    @functools.cached_property
    def library(self) -> NumPy:
        return library_named(self.contract.arrays)

    def fields(self) -> dict[str, Any]:
        """The members of its sb_algo."""
        contract = self.contract
        op = _native.OPS.index(contract.op)
        return {
            **vars(contract),
            "target": _TARGETS[_native.GPU if self.on_gpu else ""],
            "role": int(self.plugin is None),
            "summary": contract.summary or f"a Python function on {contract.arrays} arrays",
            "library": self.version,
            "keys": sum({1 << _native.KEYS.index(key) for key in contract.keys}),
            "values": 1 if op == SORT else _INDEX_WIDTHS,
            "float_orders": 1 << _native.FLOAT_ORDERS.index(contract.float_order),
            "layouts": sum({1 << LAYOUTS.index(layout) for layout in contract.layouts}),
            "ascending_only": op < TOPK and not contract.takes_descending,
            "descending_only": op >= TOPK and not contract.takes_descending,
            "ops": 1 << op | (op == TOPK and contract.takes_sorted) << TOPK_UNORDERED,
            "buffers": 1 << _native.BUFFERS.index(contract.buffers),
        }

    def describe(self, raised: BaseException) -> str:
        """Keeps the traceback for the finding, and returns a line that fits a record."""
        frames = traceback.extract_tb(raised.__traceback__)
        theirs = [frame for frame in frames if frame.filename != __file__]
        summary = traceback.TracebackException.from_exception(raised)
        summary.stack = traceback.StackSummary.from_list(theirs or frames)
        self.note_traceback("".join(summary.format()))
        own = [frame for frame in theirs if frame.filename == theirs[0].filename] or frames
        trail = ", from ".join(
            f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}" for frame in own[:-4:-1]
        )
        cause = "out of memory" if isinstance(raised, MemoryError) else str(raised)
        line = f"it raised {type(raised).__name__}: {' '.join(cause.split()):.200} (at {trail})"
        return line.encode(errors="replace").decode()

    def use_stream(self, problem: Problem) -> None:
        """Before the function, and again after it, since it may leave another current."""
        if self.on_gpu:
            self.library.use_stream(problem.stream)

    def calls(self, problem: Problem) -> list[Call]:
        self.use_stream(problem)
        return [Call(self, problem, *block) for block in blocks(problem)]

    @_reporting
    def run(self, problem: Problem) -> None:
        for call in self.calls(problem):
            result = call.invoke()
            self.use_stream(problem)
            call.finish(result)

    @_reporting
    def begin_sample(self, problem: Problem) -> None:
        """A key takes its neighbour's value, which leaves the input as sorted as it was."""
        self.pending, self.altered = [], None
        self.pending = self.calls(problem)
        if self.pending and self.pending[0].length > 1:
            row = self.pending[0].bits[0]
            stride = max(len(row) // _ALTERED_KEYS, min(len(row) - 1, 128))
            start = next(self.sample_numbers) % stride
            keys = row[start:-1:stride]
            self.altered = keys, self.library.dense(keys)
            keys[...] = self.library.dense(row[start + 1 :: stride])

    @_reporting
    def call(self, problem: Problem) -> None:
        for call in self.pending:
            self.results.append(call.invoke())

    @_reporting
    def end_sample(self, problem: Problem) -> None:
        self.use_stream(problem)
        if self.altered:
            self.altered[0][...] = self.altered[1]
        results, self.results = self.results, []
        for call, result in zip(self.pending, results, strict=False):
            if call.width:
                call.unpack(result)
