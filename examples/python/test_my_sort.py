"""A test that needs no GPU: pytest examples/python/test_my_sort.py"""

from typing import Any

import numpy

import sortbench


@sortbench.algo(op="argsort", keys=["i32", "f32"], stable=True)
def mine(keys: Any) -> Any:
    return numpy.argsort(keys, kind="stable")


def test_mine() -> None:
    assert sortbench.check(mine, quick=True)
