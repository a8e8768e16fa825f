"""`sortbench check` and `sortbench run`, called from Python.

The caller may hold a GPU context or threads, which no fork survives. So the program starts afresh,
and gets the functions as a plug-in that unpickles them.
"""

import dataclasses
import io
import json
import linecache
import marshal
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import types
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ._algo import DECLARED, Algo

Record = dict[str, Any]
Subject = Algo | str | os.PathLike[str]

PROGRAM = [sys.executable, "-m", "sortbench"]
TRACEBACK_HEADING, PYTHON_HEADING = "  traceback:\n", "  in Python:\n"
_WRONG, _USAGE = 1, 2  # exit codes
_FAILED = ("wrong", "crashed", "timeout")
inside_program = False


@dataclasses.dataclass(frozen=True, repr=False)
class Finding:
    """A failure, shrunk to a small input."""

    algo: str
    status: str  # "wrong", "crashed" or "timeout"; with strict=True, "undefined" too
    detail: str
    kind: str
    traceback: str  # empty unless it raised, crashed or hung
    python: str  # lines that repeat the call
    repeat: str  # a command that repeats the case
    record: Record
    text: str  # all of it, as `sortbench check` prints it

    def __repr__(self) -> str:
        return self.text


@dataclasses.dataclass(frozen=True, repr=False)
class Report:
    """What a check found. It is true if `ok`, and prints as the command does."""

    ok: bool
    findings: list[Finding]
    text: str

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.text


def _is_importable(module: str) -> bool:
    top = module.partition(".")[0]
    return top != "__main__" and any(finder.find_spec(top, None) for finder in sys.meta_path)


def _rebuild_kernel(function: Any, options: dict[str, Any]) -> Any:
    return __import__("triton").jit(function, **options)


def _pickled(algos: Sequence[Algo]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, types.CodeType):  # cloudpickle would drop the name of its file
                return marshal.loads, (marshal.dumps(thing),)
            if isinstance(thing, Algo):
                module, name = thing.__module__, getattr(thing, "__qualname__", "")
                if getattr(sys.modules.get(module), name, None) is thing and _is_importable(module):
                    return name
            elif type(thing).__name__ in ("JITFunction", "InterpretedFunction"):
                # Triton's kernels hold locks and compiled code, so each is made again.
                names = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")
                options = {name: getattr(thing, name) for name in names if hasattr(thing, name)}
                return _rebuild_kernel, (thing.fn, options)
            return super().reducer_override(thing)

    names = {each.__module__ for each in algos} & sys.modules.keys()
    by_value = {name for name in names if not _is_importable(name)}
    by_value -= cloudpickle.list_registry_pickle_by_value()
    file = io.BytesIO()
    try:
        for name in by_value:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        Pickler(file).dump(list(algos))
    except (pickle.PicklingError, TypeError) as cause:
        raise TypeError(
            f"cannot send {', '.join(each.contract.name for each in algos)} to a worker: {cause}."
            " Define it in a module or a file of its own, and pass it or that file's path"
        ) from cause
    finally:
        for name in by_value:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])
    return file.getvalue()


def _write_plugin(path: Path, algos: Sequence[Algo]) -> None:
    # A notebook's cells are in no file, and both Triton and tracebacks need their source.
    cells = {
        name: entry
        for name, entry in linecache.cache.items()
        if len(entry) == 4 and entry[1] is None and not os.path.exists(name)
    }
    path.write_text(
        f"# Written by sortbench, for: {', '.join(each.contract.arrays for each in algos)}\n"
        "import linecache, pickle, sys\n"
        f"sys.path[:] = {[os.path.abspath(folder) for folder in sys.path]!a}\n"
        f"linecache.cache.update({cells!a})\n"
        f"pickled = {_pickled(algos)!r}\n"
        f"{DECLARED} = pickle.loads(pickled)\n"
    )


def _words(options: dict[str, Any]) -> Iterable[str]:
    for keyword, value in options.items():
        option = f"--{keyword.replace('_', '-')}"
        if value is True:
            yield option
        elif isinstance(value, Iterable) and not isinstance(value, str):
            yield f"{option}={','.join(map(str, value))}"
        elif value is not False and value is not None:
            yield f"{option}={value}"


def _run(
    command: str, subjects: Sequence[Subject], folder: Path, options: dict[str, Any]
) -> tuple[bool, str, list[Record]]:
    """Returns whether all passed, what the program printed, and its records of cases."""
    if inside_program:
        raise RuntimeError(
            "sortbench.check or sortbench.bench was called while a plug-in was being imported;"
            " put the call under `if __name__ == '__main__':`"
        )
    algos, names, files = [], [], []
    for subject in subjects:
        if isinstance(subject, Algo):
            algos.append(subject)
            names.append(subject.contract.name)
        elif not isinstance(subject, str | os.PathLike):
            raise TypeError(f"{subject!r} needs the decorator @sortbench.algo")
        elif isinstance(subject, str) and not subject.endswith((".py", ".so", ".cu")):
            names.append(subject)
        else:
            files.append(os.fspath(subject))
    if files and (len(names) > len(algos) or command == "run") and "algo" not in options:
        raise ValueError("with a plug-in's file, list all the sorts to run in algo=")
    if algos:
        handle, plugin = tempfile.mkstemp(".py", "functions_", folder)
        os.close(handle)
        _write_plugin(Path(plugin), algos)
    words = [f"--plugin={file}" for file in ([*files, plugin] if algos else files)]
    words += _words({"algo": None if files or not names else names, **options})
    done = subprocess.run(
        [*PROGRAM, command, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    out = Path(options["out"])
    if done.returncode not in (0, _WRONG) or not out.exists():
        raise (ValueError if done.returncode == _USAGE else RuntimeError)(done.stdout.strip())
    records = [json.loads(line) for line in out.read_text().splitlines()]
    return done.returncode == 0, done.stdout, [each for each in records if each["type"] == "case"]


def _section(text: str, heading: str) -> str:
    found = re.search(f"^{heading}((?:    .*\n)*)", text, re.MULTILINE)
    return textwrap.dedent(found[1]) if found else ""


def _finding(record: Record, texts: Iterable[str]) -> Finding:
    told, _, repeat = record["detail"].partition("; repeat: ")
    detail, _, kind = told.partition("; kind: ")
    own = (text for text in texts if text.startswith(f"{record['algo']}: ") and detail in text)
    text = next((text for text in own if repeat in text), record["detail"])
    traceback, python = _section(text, TRACEBACK_HEADING), _section(text, PYTHON_HEADING)
    return Finding(
        record["algo"], record["status"], detail, kind, traceback, python, repeat, record, text
    )


def check(*sorts: Subject, **options: Any) -> Report:
    """Runs the conformance suite on decorated functions, plug-ins' files or named sorts.

    The keywords are the options of `sortbench check`, as in quick=True or key=["f32", "f16"].
    Shrunk inputs are kept in the folder save=, or else in a temporary one.
    """
    if not sorts:
        raise TypeError("check() needs a sort to check")
    kept = Path(options.get("save") or tempfile.mkdtemp(prefix="sortbench-"))
    kept.mkdir(parents=True, exist_ok=True)
    findings = []
    try:
        with tempfile.TemporaryDirectory() as folder:
            files = {"out": f"{folder}/records.jsonl", "junit": f"{folder}/junit.xml"}
            given = {**files, **options, "save": kept}
            ok, text, records = _run("check", sorts, kept, given)
            tests = list(ElementTree.parse(given["junit"]).iter("testcase"))
        texts = [test.findtext("failure", "") for test in tests]
        tried = {test.get("classname") for test in tests if test.find("skipped") is None}
        for sort in sorts:
            if ok and isinstance(sort, Algo) and sort.contract.name not in tried:
                raise ValueError(f"no case could run for {sort.contract.name}:\n{text}")
        findings = [
            _finding(record, texts)
            for record in records
            if record["status"] in _FAILED or options.get("strict")
        ]
    finally:
        if not findings and not options.get("save"):
            shutil.rmtree(kept)
    return Report(ok, findings, text)


def bench(*sorts: Subject, **options: Any) -> list[Record]:
    """Checks and times the sorts, and returns a record of each case, as in docs/records.md.

    The keywords are the options of `sortbench run`, as in n="1..2^20" or out="mine.jsonl". A case
    that failed has its `status` and `detail`, and no time.
    """
    folder = Path(tempfile.mkdtemp(prefix="sortbench-"))
    ok = True
    try:
        algos = [each for each in sorts if isinstance(each, Algo)]
        given = {**_suited_axes(algos), "out": folder / "records.jsonl", **options}
        ok, _, records = _run("run", sorts, folder, given)
    finally:
        if ok:  # else the commands that repeat the failures need its plug-in
            shutil.rmtree(folder)
    return records


def _suited_axes(algos: Sequence[Algo]) -> dict[str, Any]:
    """The operation and buffers of the functions, where the program's defaults would skip them."""
    ops = sorted({each.contract.op for each in algos} & {"sort", "argsort"})
    buffers = sorted({each.contract.buffers for each in algos})
    return {"op": ops or None, "buffers": buffers or None}
