"""--input from .npz, safetensors and Parquet files."""

from pathlib import Path
from typing import Any

import ml_dtypes
import numpy
import pyarrow
import pyarrow.parquet
import safetensors.numpy
from conftest import Command

KEYS = numpy.array([[[3, 1], [0, 2]], [[5, 4], [7, 6]]])
ROWS = [[1, 3], [0, 2], [4, 5], [6, 7]]


def sorted_from(command: Command, path: str, *options: str) -> Any:
    command("sort", "--algo", "cpu-radix", "--input", path, "--output", "out.npy", *options)
    return numpy.load("out.npy")


def refusal(command: Command, path: str, *options: str) -> str:
    return command("sort", "--input", path, "--output", "out.npy", *options, expect=2).stderr


def test_npz(command: Command) -> None:
    numpy.savez_compressed("two.npz", a=KEYS.astype("u2"), b=numpy.array([{}]))
    keys = sorted_from(command, "two.npz", "--column", "a")
    assert (keys.dtype, keys.tolist()) == ("uint16", ROWS)
    assert "choose one with --column: a, b" in refusal(command, "two.npz")
    assert "pickle" in refusal(command, "two.npz", "--column", "b")


def test_safetensors(command: Command) -> None:
    safetensors.numpy.save_file({"layer.weight": KEYS.astype(ml_dtypes.bfloat16)}, "m.safetensors")
    assert sorted_from(command, "m.safetensors").view(ml_dtypes.bfloat16).tolist() == ROWS
    assert "it has layer.weight" in refusal(command, "m.safetensors", "--column", "weight")
    Path("cut.safetensors").write_bytes(Path("m.safetensors").read_bytes()[:-1])
    assert "cut.safetensors: " in refusal(command, "cut.safetensors")


def test_parquet(command: Command) -> None:
    columns = {
        "price": [2.5, None, 1.0],
        "when": pyarrow.array([3, 1, 2], pyarrow.timestamp("us")),
        "count": [1, None, 2],
        "name": ["a", "b", "c"],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "t.parquet", row_group_size=2)
    prices = sorted_from(command, "t.parquet", "--column", "price")
    numpy.testing.assert_array_equal(prices, [1.0, 2.5, numpy.nan])
    assert sorted_from(command, "t.parquet", "--column", "2").tolist() == [1, 2, 3]
    assert "1 nulls" in refusal(command, "t.parquet", "--column", "count")
    assert "holds string" in refusal(command, "t.parquet", "--column", "name")
