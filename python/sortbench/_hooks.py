"""What the program asks of Python; base/python.h describes each hook.

A GPU's runtime does not survive a fork, and importing a user's file may start it. So the program's
own process never imports one: a child that ends at once reports what the file declares, and each
worker imports it again.
"""

import contextlib
import dataclasses
import faulthandler
import functools
import hashlib
import importlib
import os
import pickle
import re
import shlex
import signal
import sys
import tempfile
import textwrap
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeVar

from . import _files, _native, _program, _references
from ._algo import LAYOUTS, Algo, Contract, load
from ._arrays import DTYPE_NAMES, library_named
from ._calls import Sort, arguments_of, blocks, pitch_of
from ._commands import PROGRAM, PYTHON_HEADING, TRACEBACK_HEADING
from ._files import Refusal
from ._program import Problem

T = TypeVar("T")

COMMAND = os.fsencode(shlex.join(PROGRAM))
_STACK_SECONDS = 0.05  # that a late worker gets to write its stack
_plugin_sorts: list[Sort] = []


# ---- Processes ----


@functools.cache
def _traceback_file() -> BinaryIO:
    """Workers write here, so that a traceback outlives its process."""
    return tempfile.TemporaryFile(buffering=0)


def _note_traceback(text: str) -> None:
    _traceback_file().seek(0)
    _traceback_file().truncate()
    _traceback_file().write(text.encode(errors="replace"))


def _last_traceback() -> str:
    _traceback_file().seek(0)
    text = _traceback_file().read().decode(errors="replace")
    dumps = list(re.finditer(r".*\(most recent call first\):\n(  .*\n)*", text))
    if not dumps:
        return text
    lines = dumps[-1][0].splitlines(keepends=True)
    ours = [i for i, line in enumerate(lines) if str(Path(__file__).parent) in line]
    return "".join(lines[: min(ours, default=len(lines))])


def fork() -> int:
    _traceback_file()
    return os.fork()


def enter_worker() -> None:
    sys.stdout = sys.stderr
    faulthandler.enable(_traceback_file(), all_threads=False)
    faulthandler.register(signal.SIGUSR1, _traceback_file(), all_threads=False)
    for sort in _plugin_sorts:
        with contextlib.suppress(BaseException):  # its first case will raise it again
            _ = sort.function, sort.library


def note_stack(late: int) -> None:
    os.kill(late, signal.SIGUSR1)
    time.sleep(_STACK_SECONDS)


def _in_child(doing: str, work: Callable[[], T]) -> T:
    """Does `work` in a process of its own, which takes its threads and GPU context with it."""
    _program.stop_threads()
    with tempfile.TemporaryFile() as answer:
        if (child := os.fork()) == 0:
            try:
                os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
                sys.stdout = sys.stderr
                try:
                    pickle.dump((work(), None), answer)
                except Refusal as refusal:
                    pickle.dump((None, str(refusal)), answer)
                except BaseException as raised:
                    pickle.dump((None, f"{type(raised).__name__}: {raised}"), answer)
                answer.flush()
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code or not answer.tell():
            end = f"was killed by {signal.Signals(-code).name}" if code < 0 else "exited"
            raise Refusal(f"{doing}: Python {end}")
        answer.seek(0)
        result: T
        result, failure = pickle.load(answer)
    if failure is not None:
        raise Refusal(f"{doing}: {failure}")
    return result


def read_keys(path: str, column: str | None) -> bytes:
    return _in_child(path, functools.partial(_files.as_npy, path, column))


# ---- Plug-ins and references ----


def _place(contract: Contract) -> Contract:
    """Settles where a function runs: on the GPU, if its arrays can be there."""
    library = library_named(contract.arrays)
    for key in contract.keys:
        library.dtype(DTYPE_NAMES[key])
    on_gpu = contract.device == "cuda" or contract.arrays == "cupy"
    if contract.device is None and contract.arrays == "torch":
        on_gpu = library.module.cuda.is_available()
    if on_gpu and library.backend != _native.GPU:
        raise Refusal(
            f"{contract.name} runs on a GPU, and this sortbench was built without"
            f" {library.backend.upper()}; install it again where the GPU's compiler is on the path"
        )
    return dataclasses.replace(contract, device="cuda" if on_gpu else "cpu")


def _survey(file: Path) -> tuple[list[Contract], int]:
    """The contracts in a file, and a hash of it and of what it imports from beside it."""
    try:
        algos = load(file)
    except BaseException as raised:
        frames = raised.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != str(file):
            frames = frames.tb_next
        traceback.print_exception(type(raised), raised, frames)
        raise
    if not algos:
        raise Refusal("it has no function that is decorated with @sortbench.algo")
    contracts = [_place(each.contract) for each in algos.values()]
    digest = hashlib.blake2b(digest_size=8)
    scopes = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    for path in sorted({Path(scope.get("__file__") or "") for scope in scopes}):
        if path.is_relative_to(file.parent) and "site-packages" not in path.parts:
            digest.update(path.read_bytes() if path.is_file() else b"")
    for contract in contracts:
        digest.update(library_named(contract.arrays).module.__version__.encode())
    return contracts, int.from_bytes(digest.digest(), "little")


_load_once = functools.cache(load)


def _find(file: Path, name: str) -> Algo:
    return _load_once(file)[name]


def _import_torch_for(text: bytes) -> None:
    """It takes seconds to import and starts no runtime, so every worker may as well inherit it."""
    if re.search(rb"\btorch\b", text):
        with contextlib.suppress(ImportError):
            importlib.import_module("torch")


def load_plugin(path: str) -> tuple[list[Sort], int]:
    file = Path(path).absolute()
    with contextlib.suppress(OSError):  # the child will meet it too
        _import_torch_for(file.read_bytes())
    contracts, code = _in_child(f"cannot load plug-in '{path}'", functools.partial(_survey, file))
    sorts = [
        Sort(contract, functools.partial(_find, file, contract.name), _note_traceback, path)
        for contract in contracts
    ]
    _plugin_sorts.extend(sorts)
    return sorts, code


def references(on_gpu: bool) -> list[Sort]:
    _import_torch_for(os.fsencode(" ".join(word for word in sys.argv[1:] if "torch-" in word)))
    return [
        Sort(each.contract, functools.partial(lambda a: a, each), _note_traceback, None, version)
        for each, version in _references.installed(on_gpu)
    ]


# ---- Findings ----


def _repeating_lines(sort: Sort, problem: Problem, input: str) -> list[str]:
    contract, key = sort.contract, _native.KEYS[problem.key]
    imports = ["numpy", "sortbench"] + [contract.arrays] * (contract.arrays != "numpy")
    keys = f"numpy.load({input!r})"
    calls = list(blocks(problem))
    rows, pitch = sum(rows for _, rows, _ in calls), pitch_of(problem)
    if LAYOUTS[problem.layout] == "rows":
        keys = f"numpy.resize({keys}, ({rows}, {pitch}))"
    if contract.arrays == "torch" and key == "bf16":
        keys = f"torch.from_numpy({keys}.view('int16')).view(torch.bfloat16)"
    elif contract.arrays == "torch":
        keys = f"torch.from_numpy({keys})"
    elif key == "bf16":
        imports.append("ml_dtypes")
        keys += ".view(ml_dtypes.bfloat16)"
    if sort.on_gpu:
        keys = f"cupy.asarray({keys})" if contract.arrays == "cupy" else f"{keys}.cuda()"

    if sort.plugin:
        function = f"sortbench.load({sort.plugin!r})[{contract.name!r}]"
    else:
        imports[1] = "sortbench._references"
        function = f"sortbench._references.{sort.function.__name__}"
    lines = [f"import {', '.join(imports)}", f"f = {function}", f"keys = {keys}"]
    for first, count, length in calls:
        whole = LAYOUTS[problem.layout] == "array" or (count, length) == (rows, pitch)
        positional, keywords = arguments_of(contract, problem, length)
        if positional == [0]:  # the function was not called
            continue
        words = ["keys" if whole else f"keys[{first}:{first + count}, :{length}]"]
        words += [*map(str, positional), *(f"{name}={on}" for name, on in keywords.items())]
        lines.append(f"print(f({', '.join(words)}))")
    return lines


def describe_failure(sort: Sort, problem: Problem, input: str | None, raised: bool) -> bytes:
    text = ""
    if raised and (trace := _last_traceback()):
        text += TRACEBACK_HEADING + textwrap.indent(trace, "    ", lambda _: True)
    _note_traceback("")
    if input:
        lines = _repeating_lines(sort, problem, input)
        text += PYTHON_HEADING + "".join(f"    {line}\n" for line in lines)
    return text.encode(errors="replace")
