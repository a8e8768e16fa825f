"""Keys from the formats that have a Python package: .npz, safetensors and Parquet."""

import importlib
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy

from ._arrays import Array

_NAMES_SHOWN = 12


class Refusal(Exception):
    """The user's mistake, in words for the user."""


def _package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as missing:
        package = name.partition(".")[0]
        raise Refusal(f"reading it needs a package: pip install {package}") from missing


def _choose(what: str, names: Sequence[str], wanted: str | None) -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    if wanted and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    near = [name for name in names if wanted and wanted.lower() in name.lower()] or names
    listed = ", ".join(near[:_NAMES_SHOWN]) + (", ..." if len(near) > _NAMES_SHOWN else "")
    if wanted is None:
        raise Refusal(f"has {len(names)} {what}s; choose one with --column: {listed}")
    raise Refusal(f"has no {what} '{wanted}'; it has {listed}")


def _from_npz(path: str, wanted: str | None) -> Array:
    with open(path, "rb") as file, numpy.lib.npyio.NpzFile(file) as archive:
        return archive[_choose("array", archive.files, wanted)]


def _from_safetensors(path: str, wanted: str | None) -> Array:
    with _package("safetensors").safe_open(path, framework="numpy") as file:
        name = _choose("tensor", file.keys(), wanted)
        stored = file.get_slice(name).get_dtype()
        if stored == "BF16":
            _package("ml_dtypes")
        if stored.startswith(("F4", "F6", "F8")):
            raise Refusal(f"'{name}' holds {stored}, which is no type of key")
        return file.get_tensor(name)


def _from_parquet(path: str, wanted: str | None) -> Array:
    types = _package("pyarrow.types")
    file = _package("pyarrow.parquet").ParquetFile(path)
    name = _choose("column", file.schema_arrow.names, wanted)
    column = file.read([name]).column(0)
    if types.is_temporal(column.type):
        column = column.cast(f"int{column.type.bit_width}")
    is_float = types.is_floating(column.type)
    if not (is_float or types.is_integer(column.type) or types.is_boolean(column.type)):
        raise Refusal(f"column '{name}' holds {column.type}, not numbers")
    if column.null_count and not is_float:
        raise Refusal(f"column '{name}' has {column.null_count} nulls, which no integer stands for")
    if column.null_count:
        print(f"sortbench: {path}: {column.null_count} nulls read as NaN", file=sys.stderr)
    return column.to_numpy()


_READERS = {".npz": _from_npz, ".safetensors": _from_safetensors, ".parquet": _from_parquet}


def as_npy(path: str, wanted: str | None) -> bytes:
    """An array of more than two dimensions becomes rows along its last."""
    keys = _READERS[Path(path).suffix.lower()](path, wanted)
    if keys.ndim > 2 and keys.size:
        keys = keys.reshape(-1, keys.shape[-1])
    file = io.BytesIO()
    numpy.save(file, numpy.atleast_1d(keys), allow_pickle=False)
    return file.getvalue()
