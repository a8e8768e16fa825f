"""Functions on a GPU: the Triton example and a broken copy of it, and work on other streams."""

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
    assert report.ok, report


def test_padding_with_infinity_is_caught_and_shrunk(tmp_path: Path) -> None:
    pytest.importorskip("triton")
    broken = tmp_path / "broken.py"
    broken.write_text(EXAMPLE.read_text().replace("ranks, 0x7FFFFFFF)", "ranks, 0x7F800000)"))
    (finding,) = sortbench.check(broken, quick=True).findings
    print(finding)
    assert finding.status == "wrong" and finding.record["n"] <= 2
    again = subprocess.run([sys.executable, "-c", finding.python], capture_output=True, text=True)
    assert "inf" in again.stdout, again.stderr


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
