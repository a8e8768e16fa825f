"""Sorts NumPy, PyTorch and CuPy arrays, and checks and times sorts that are written in Python."""

# First, so that under conda the C++ runtime is the environment's, which its PyTorch needs.
import numpy  # noqa: F401

from ._algo import Algo, algo, load
from ._commands import Finding, Report, bench, check
from ._native import VERSION as __version__
from ._sorting import argsort, sort, topk

__all__ = [
    "Algo",
    "Finding",
    "Report",
    "__version__",
    "algo",
    "argsort",
    "bench",
    "check",
    "load",
    "sort",
    "topk",
]
