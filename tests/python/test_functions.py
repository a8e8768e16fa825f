"""Checking and timing Python functions: right ones pass, and each kind of wrong one is named."""

import ctypes
import importlib.util
import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import numpy
import pytest
from conftest import Command

import sortbench

SHORT = {"part": "lengths", "n": "0,1,2,9,40"}


def only_finding(sort: sortbench.Algo, **options: Any) -> sortbench.Finding:
    report = sortbench.check(sort, **{**SHORT, **options})
    assert not report.ok and not report, report
    (finding,) = report.findings
    return finding


def stable_order(keys: Any, descending: bool) -> Any:
    if not descending:
        return numpy.argsort(keys, kind="stable")
    return (keys.shape[-1] - 1 - numpy.argsort(keys[..., ::-1], kind="stable"))[..., ::-1]


def test_right_functions_of_every_form() -> None:
    both: dict[str, Any] = {"keys": "u16,f32", "layouts": "array,rows", "stable": True}

    @sortbench.algo(row_pitches=True, **both)
    def sort(keys: Any, descending: bool) -> Any:
        return numpy.take_along_axis(keys, stable_order(keys, descending), -1)

    @sortbench.algo(buffers="in-place", **both)
    def in_place(keys: Any) -> None:
        keys.sort(kind="stable")

    @sortbench.algo(op="argsort", **both)
    def indices_alone(keys: Any, descending: bool) -> Any:
        return stable_order(keys, descending).astype("int32")

    @sortbench.algo(op="topk", **both)
    def largest(keys: Any, k: int) -> Any:
        indices = stable_order(keys, True)[..., :k]
        return numpy.take_along_axis(keys, indices, -1), indices

    @sortbench.algo(keys="bf16", stable=True)
    def brain_floats(keys: Any) -> Any:
        return keys[numpy.argsort(keys.astype("float32"), kind="stable")]

    report = sortbench.check(sort, in_place, indices_alone, largest, brain_floats, quick=True)
    assert report.ok and report.findings == [], report
    assert "5 passed, 0 failed\n" in report.text


def test_a_failure_shrinks_and_its_python_repeats_it(tmp_path: Path) -> None:
    threshold = 5  # a local, which has to travel with the function

    @sortbench.algo(keys="i32")
    def drops_one(keys: Any) -> Any:
        ordered = numpy.sort(keys)
        ordered[threshold : threshold + 1] = 77
        return ordered

    finding = only_finding(drops_one, save=tmp_path)
    assert (finding.algo, finding.status, finding.record["n"]) == ("drops_one", "wrong", 6)
    again = subprocess.run([sys.executable, "-c", finding.python], capture_output=True, text=True)
    assert again.stdout.endswith(" 77]\n"), again.stderr
    repeat = f"{sys.executable} -m {finding.repeat} --save {tmp_path}"
    assert subprocess.run(repeat, shell=True, capture_output=True).returncode == 1


def test_an_exception_a_crash_and_a_hang_have_tracebacks() -> None:
    def helper() -> None:
        raise KeyError("no such tile")

    @sortbench.algo(keys="u8")
    def raises(keys: Any) -> Any:
        return helper() if len(keys) > 2 else numpy.sort(keys)

    @sortbench.algo(keys="u8")
    def crashes(keys: Any) -> Any:
        ctypes.string_at(0)

    @sortbench.algo(keys="u8")
    def hangs(keys: Any) -> Any:
        time.sleep(60)

    finding = only_finding(raises)
    assert (finding.status, finding.record["n"]) == ("crashed", 3)
    assert "KeyError: 'no such tile'" in finding.detail and "in helper" in finding.detail
    assert 'raise KeyError("no such tile")' in finding.traceback
    finding = only_finding(crashes, n=1)
    assert "SIGSEGV" in finding.detail and "in crashes" in finding.traceback
    finding = only_finding(hangs, n=1, timeout=0.3, no_shrink=True)
    assert finding.status == "timeout" and "in hangs" in finding.traceback


def test_results_that_cannot_stand_are_named() -> None:
    class Lazy(numpy.ndarray[Any, Any]):
        pass

    def changes_input(keys: Any) -> Any:
        keys.sort()
        return keys.copy()

    def aliases(keys: Any) -> Any:
        return keys if (keys[:-1] <= keys[1:]).all() else numpy.sort(keys)

    kept: dict[bytes, Any] = {}
    mistakes: list[tuple[str, Any, str]] = [
        ("sort", lambda keys: numpy.sort(keys)[None], "shape (1, "),
        ("sort", lambda keys: numpy.sort(keys).astype("f8"), "dtype float64, not int32"),
        ("sort", sorted, "a list as its keys"),
        ("sort", lambda keys: None, "a NoneType"),
        ("sort", lambda keys: numpy.sort(keys).view(Lazy), "a Lazy"),
        ("sort", lambda keys: sys.exit(0), "SystemExit"),
        ("sort", changes_input, "input"),
        ("sort", aliases, "alias its input"),
        ("sort", lambda keys: kept.setdefault(keys.tobytes(), numpy.sort(keys)), "cached"),
        ("argsort", lambda keys: numpy.argsort(keys) * 1.0, "not integers"),
        ("argsort", lambda keys: numpy.argsort(keys) + 2**32, "index"),
        ("topk", lambda keys, k: keys[:k].copy(), "not (keys, indices)"),
    ]
    sorts = [
        sortbench.algo(function, name=f"m{number}", op=op, keys="i32")
        for number, (op, function, _) in enumerate(mistakes)
    ]
    report = sortbench.check(*sorts, n="2,9", part="distributions,repeats", no_shrink=True)
    details = {finding.algo: finding.detail for finding in report.findings}
    for number, (_, _, words) in enumerate(mistakes):
        assert words in details.get(f"m{number}", ""), report


def test_a_buffer_that_is_filled_anew_is_no_cache(tmp_path: Path) -> None:
    out = numpy.empty(4, "uint8")

    @sortbench.algo(keys="u8")
    def reuses(keys: Any) -> Any:
        out[:] = numpy.sort(keys)
        return out

    numpy.save(tmp_path / "keys.npy", numpy.full(4, 0xA5, "uint8"))  # as results are spoiled
    (record,) = sortbench.bench(reuses, input=tmp_path / "keys.npy", value="none")
    assert record["status"] == "ok", record


def test_times_cannot_be_gamed(tmp_path: Path) -> None:
    log = tmp_path / "hits"
    kept: dict[Any, Any] = {}
    calls: list[Any] = []

    def remembered(name: Any, keys: Any) -> Any:
        if name not in kept:
            kept[name] = numpy.sort(keys)
        return kept[name].copy()

    @sortbench.algo
    def by_address(keys: Any) -> Any:
        return remembered(keys.ctypes.data, keys)

    @sortbench.algo
    def by_sample(keys: Any) -> Any:
        return remembered(keys[1:4].tobytes(), keys)

    @sortbench.algo
    def tires(keys: Any) -> Any:
        calls.append(numpy.sort(keys) if len(calls) < 3 else calls[0])
        return calls[-1].copy()

    @sortbench.algo
    def by_content(keys: Any) -> Any:
        with log.open("a") as file:
            file.write("hit " if ("all", keys.tobytes()) in kept else "miss ")
        return remembered(("all", keys.tobytes()), keys)

    case = {"n": 5000, "key": "u32", "value": "none", "dist": "uniform", "samples": 20}
    records = sortbench.bench(by_address, by_sample, tires, by_content, "numpy-sort", **case)
    results = {each["algo"]: (each["status"], "median_ns" in each) for each in records}
    assert results == {
        "by_address": ("wrong", False),
        "by_sample": ("wrong", False),
        "tires": ("wrong", False),
        "by_content": ("ok", True),
        "numpy-sort": ("ok", True),
    }
    # The check, two warm-ups, the samples, and the two calls that are judged after them.
    assert log.read_text().split() == ["miss", "hit", "hit", *["miss"] * 20, "hit", "miss"]


def test_a_plug_in_in_every_command(command: Command) -> None:
    Path("beside.py").write_text("KIND = 'stable'\n")
    Path("mine.py").write_text(
        "import os, numpy, sortbench, beside\n"
        "print('imported')\n"
        "@sortbench.algo(stable=True)\n"
        "def mine(keys):\n"
        "    return numpy.sort(keys, kind=beside.KIND)\n"
    )
    plugin = ("--plugin", "mine.py", "--algo", "mine")
    assert "mine" in command("list", "algos", *plugin).stdout
    numpy.save("keys.npy", numpy.array([3, 1, 2], "int16"))
    command("sort", *plugin, "--input", "keys.npy", "--output", "sorted.npy")
    assert numpy.load("sorted.npy").tolist() == [1, 2, 3]

    def plugin_hash() -> Any:
        lines = command(*plugin, "--input", "keys.npy", "--out", "-").stdout.splitlines()
        return [json.loads(line) for line in lines][1]["plugin_hash"]

    before = plugin_hash()
    Path("beside.py").write_text("KIND = 'mergesort'\n")
    assert plugin_hash() != before


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def f(:", "SyntaxError"),
        ("import os; os.abort()", "killed by SIGABRT"),
        ("def f(keys): pass", "no function that is decorated"),
        ("import sortbench; sortbench.algo(sorted, keys='f33')", "'f33', not one of u8"),
        ("import sortbench; sortbench.algo(sorted, name='auto')", "already named 'auto'"),
        ("import sortbench; sortbench.check(__file__)", "if __name__"),
    ],
)
def test_a_bad_plug_in_is_refused(command: Command, source: str, words: str) -> None:
    Path("bad.py").write_text(source)
    assert words in command("check", "--plugin", "bad.py", expect=2).stderr


def test_a_function_from_a_script_with_no_file() -> None:
    script = (
        "import numpy, sortbench\n"
        "mine = sortbench.algo(lambda keys: numpy.sort(keys)[::-1], keys='u8')\n"
        "print(sortbench.check(mine, n=9, part='lengths').findings[0].record['n'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "2\n", done.stderr


def test_mistakes_in_the_call_raise() -> None:
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot send lambda"):
        sortbench.check(sortbench.algo(lambda keys: lock))
    with pytest.raises(TypeError, match="decorator"):
        sortbench.check(numpy.sort)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="no-such-option"):
        sortbench.check("numpy-sort", no_such_option=1)
    with pytest.raises(ValueError, match="no case could run"):
        sortbench.check("numpy-sort", sortbench.algo(sorted, keys="i8"), key="u8", **SHORT)


@pytest.mark.parametrize("name", ["numpy-sort", "torch-sort", "torch-argsort", "torch-topk"])
def test_references_keep_their_contracts(name: str) -> None:
    pytest.importorskip(name.partition("-")[0])
    report = sortbench.check(name, quick=True)
    print(report)
    assert report.ok, report


@pytest.mark.parametrize(("package", "needs"), [("torch", "PyTorch"), ("cupy", "CuPy")])
def test_a_missing_reference_names_its_package(package: str, needs: str) -> None:
    if importlib.util.find_spec(package):
        pytest.skip(f"{needs} is installed")
    with pytest.raises(ValueError, match=f"for '{package}-sort', sortbench needs {needs}"):
        sortbench.check(f"{package}-sort")


def test_cupy_s_reference_keeps_its_contract(cupy: Any) -> None:
    report = sortbench.check("cupy-sort", quick=True)
    print(report)
    assert report.ok, report


def test_functions_of_cupy_arrays(cupy: Any) -> None:
    @sortbench.algo(op="argsort", arrays="cupy", keys="i32", layouts="array,rows", stable=True)
    def indices_alone(keys: Any) -> Any:
        return keys.argsort()

    @sortbench.algo(arrays="cupy", keys="i32")
    def unsorted(keys: Any) -> Any:
        return keys.copy()

    report = sortbench.check(indices_alone, unsorted, part="lengths,segments,streams", n="9,5000")
    assert [(each.algo, each.record["n"]) for each in report.findings] == [("unsorted", 2)], report
