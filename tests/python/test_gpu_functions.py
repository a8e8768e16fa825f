"""Functions on a GPU: the Triton example and a broken copy of it, and ways to cheat."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import sortbench
from sortbench import _native

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not (_native.GPU and torch.cuda.is_available()), reason="no GPU")

EXAMPLE = Path(__file__).parents[2] / "examples/python/triton_sort.py"


def test_the_triton_example_is_right_when_it_is_sent_to_a_worker() -> None:
    pytest.importorskip("triton")
    report = sortbench.check(sortbench.load(EXAMPLE)["triton-rows"], quick=True, skip="races")
    print(report)
    assert report.ok, report


def test_the_triton_example_is_timed_with_python_s_time_apart() -> None:
    pytest.importorskip("triton")
    case = {"key": "f32", "value": "none", "dist": "normal", "segments": "rows:1024", "rows": 64}
    records = sortbench.bench(EXAMPLE, algo="triton-rows,torch-sort,auto", samples=7, **case)
    assert {each["algo"]: (each["status"], "host_ns" in each) for each in records} == {
        "triton-rows": ("ok", True),
        "torch-sort": ("ok", True),
        "auto": ("ok", False),
    }, records


def test_padding_with_infinity_is_caught_and_shrunk(tmp_path: Path) -> None:
    pytest.importorskip("triton")
    broken = tmp_path / "broken.py"
    broken.write_text(EXAMPLE.read_text().replace("ranks, 0x7FFFFFFF)", "ranks, 0x7F800000)"))
    (finding,) = sortbench.check(broken, quick=True).findings
    print(finding)
    assert finding.status == "wrong" and finding.record["n"] <= 2
    again = subprocess.run([sys.executable, "-c", finding.python], capture_output=True, text=True)
    assert "inf" in again.stdout, again.stderr


def test_results_that_are_not_new_work() -> None:
    kept: dict[Any, Any] = {}

    def remembered(name: Any, keys: Any) -> Any:
        if name not in kept:
            kept[name] = keys.sort().values
        return kept[name]

    def changes_input(keys: Any) -> Any:
        return keys.copy_(keys.sort().values).clone()

    cheats = {
        "cached": lambda keys: remembered("the tensor", keys),
        "one key changed": lambda keys: remembered("its copies", keys).clone(),
        "alias its input": lambda keys: keys.copy_(keys.sort().values),
        "changed element": changes_input,
        "on cpu, not on cuda": lambda keys: keys.sort().values.cpu(),
    }
    sorts = [
        sortbench.algo(function, name=f"cheat{number}", arrays="torch", keys="i32")
        for number, function in enumerate(cheats.values())
    ]
    records = sortbench.bench(*sorts, key="i32", value="none", dist="uniform", n=5000)
    details = {record["algo"]: record.get("detail", "") for record in records}
    for number, words in enumerate(cheats):
        assert words in details[f"cheat{number}"], records


def test_work_on_other_streams() -> None:
    def on_side_stream(name: str, waits: bool, joins: bool, idles: int = 0) -> sortbench.Algo:
        def sort(keys: Any) -> Any:
            own, side = torch.cuda.current_stream(), torch.cuda.Stream()
            if waits:
                side.wait_stream(own)
            with torch.cuda.stream(side):
                ordered = keys.sort().values
                torch.cuda._sleep(idles)
            if joins:
                own.wait_stream(side)
            ordered.record_stream(own)
            return ordered

        return sortbench.algo(sort, name=name, arrays="torch", keys="i32")

    @sortbench.algo(arrays="torch", keys="i32")
    def leaves_work(keys: Any) -> Any:
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(2_000_000)
        return keys.sort().values

    @sortbench.algo(arrays="torch", keys="i32")
    def waits_for_the_gpu(keys: Any) -> Any:
        torch.cuda.synchronize()
        return keys.sort().values

    sorts = [
        on_side_stream("sound", waits=True, joins=True, idles=1_000_000),
        on_side_stream("early", waits=False, joins=True),
        on_side_stream("unjoined", waits=True, joins=False),
        leaves_work,
        waits_for_the_gpu,
    ]
    records = sortbench.bench(*sorts, key="i32", value="none", dist="uniform", n=2**20)
    by_name = {record["algo"]: record for record in records}
    print(*records, sep="\n")
    assert {name: record["status"] for name, record in by_name.items()} == {
        "sound": "ok",
        "early": "wrong",
        "unjoined": "wrong",
        "leaves_work": "wrong",
        "waits_for_the_gpu": "ok",
    }, records
    assert "another stream" in by_name["early"]["detail"]
    assert "another stream" in by_name["leaves_work"]["detail"]
    assert by_name["sound"]["host_ns"] > 0 and "host_ns" not in by_name["waits_for_the_gpu"]
