"""The decorator that declares what a Python sort promises, and the loading of a file of them."""

import dataclasses
import functools
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, Literal, overload

from . import _native
from ._arrays import LIBRARIES

Function = Callable[..., Any]
Names = str | Iterable[str]

LAYOUTS = ("array", "rows")  # as sb_layout begins
DECLARED = "__sortbench_algos__"  # the global in which a module's decorators list their functions

_NUMPY_KEYS = tuple(key for key in _native.KEYS if key != "bf16")
_TORCH_KEYS = tuple(key for key in _native.KEYS if key not in ("u16", "u32", "u64"))


@dataclasses.dataclass(frozen=True)
class Contract:
    """All that the program knows of a function. docs/python-plugins.md has each field."""

    name: str
    keys: tuple[str, ...]
    op: str = "sort"
    arrays: str = "numpy"
    device: str | None = None
    float_order: str = "nan-largest"
    layouts: tuple[str, ...] = ("array",)
    buffers: str = "keep"
    stable: bool = False
    any_nan: bool = False
    row_pitches: bool = False
    synchronises: bool = False
    max_length: int = 0
    max_count: int = 0
    max_k: int = 0
    slow_above: int = 0
    alignment: int = 0
    path_limits: tuple[int, ...] = ()
    summary: str = ""
    takes_descending: bool = False
    takes_sorted: bool = False

    def __post_init__(self) -> None:
        devices = {"numpy": ["cpu"], "cupy": ["cuda"]}.get(self.arrays, ["cpu", "cuda"])
        choices: dict[str, tuple[Sequence[str], Sequence[str]]] = {
            "op": ([self.op], _native.OPS),
            "arrays": ([self.arrays], list(LIBRARIES)),
            "device": ([self.device or devices[0]], devices),
            "keys": (self.keys, _native.KEYS),
            "float_order": ([self.float_order], _native.FLOAT_ORDERS),
            "layouts": (self.layouts, LAYOUTS),
            "buffers": ([self.buffers], ["keep", "in-place"] if self.op == "sort" else ["keep"]),
        }
        for keyword, (given, known) in choices.items():
            for value in given or [""]:
                if value not in known:
                    raise ValueError(f"{keyword} has {value!r}, not one of {', '.join(known)}")
        for keyword in ("max_length", "max_count", "max_k", "slow_above", "alignment"):
            _check_count(keyword, getattr(self, keyword), 0)
        for limit in self.path_limits:
            _check_count("path_limits", limit, 1)


def _check_count(keyword: str, value: object, least: int) -> None:
    most = 256 if keyword == "alignment" else 2**63
    if not isinstance(value, int) or not least <= value <= most:
        raise ValueError(f"{keyword} has {value!r}, not a whole number from {least} to {most}")


class Algo:
    """A function and its contract. Calling it calls the function."""

    def __init__(self, function: Function, contract: Contract) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.contract = contract

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<sortbench.Algo {self.contract.name}>"


def _as_tuple(names: Names) -> tuple[str, ...]:
    return tuple(names.split(",") if isinstance(names, str) else names)


def _parameters(function: Function) -> Iterable[str]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # an extension's function may not say
        return ()


@overload
def algo(function: Function, /, **keywords: Any) -> Algo: ...


@overload
def algo(
    *,
    op: Literal["sort", "argsort", "topk", "topk-unordered"] = "sort",
    arrays: Literal["numpy", "torch", "cupy"] = "numpy",
    device: Literal["cpu", "cuda"] | None = None,
    keys: Names = ...,
    float_order: Literal["total", "zeros-equal", "nan-largest", "less"] = "nan-largest",
    layouts: Names = "array",
    buffers: Literal["keep", "in-place"] = "keep",
    stable: bool = False,
    any_nan: bool = False,
    row_pitches: bool = False,
    synchronises: bool = False,
    max_length: int = 0,
    max_count: int = 0,
    max_k: int = 0,
    slow_above: int = 0,
    alignment: int = 0,
    path_limits: Iterable[int] = (),
    name: str = ...,
    summary: str = ...,
) -> Callable[[Function], Algo]: ...


def algo(function: Function | None = None, /, **keywords: Any) -> Any:
    """Declares a function to be a sort, for `--plugin`, sortbench.check and sortbench.bench."""
    declared = sys._getframe(1).f_globals.setdefault(DECLARED, [])

    def declare(function: Function) -> Algo:
        declared.append(make_algo(function, **keywords))
        result: Algo = declared[-1]
        return result

    return declare if function is None else declare(function)


def make_algo(function: Function, **keywords: Any) -> Algo:
    if isinstance(function, Algo):  # one function under a second contract
        function = function.function
    parameters = _parameters(function)
    fields = {
        "name": getattr(function, "__name__", "function").strip("<>_"),
        "summary": (inspect.getdoc(function) or "").partition("\n")[0],
        "keys": _TORCH_KEYS if keywords.get("arrays") == "torch" else _NUMPY_KEYS,
        "layouts": "array",
        "path_limits": (),
        **keywords,
        "takes_descending": "descending" in parameters,
        "takes_sorted": "sorted" in parameters,
    }
    for keyword in ("keys", "layouts", "path_limits"):
        fields[keyword] = _as_tuple(fields[keyword])
    return Algo(function, Contract(**fields))


def load(path: str | os.PathLike[str]) -> dict[str, Algo]:
    """Imports a file, as `--plugin` does, and returns its decorated functions by name."""
    file = Path(path).absolute()
    name = f"sortbench_plugin_{file.stem.replace('.', '_')}"
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))
    # From the source: cached bytecode can miss an edit that is made within the same second.
    exec(loader.source_to_code(file.read_bytes(), str(file)), vars(module))
    algos: dict[str, Algo] = {}
    for each in getattr(module, DECLARED, []):
        if algos.setdefault(each.contract.name, each) is not each:
            raise ValueError(f"two functions are named {each.contract.name!r}; give one a name=")
    return algos
