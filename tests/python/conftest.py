import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from hypothesis import settings

from sortbench import _native

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

Command = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def command(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Command:
    """Runs `sortbench` in a folder of the test's own, and requires the exit code `expect`."""
    monkeypatch.chdir(tmp_path)

    def run(*words: str | os.PathLike[str], expect: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [sys.executable, "-m", "sortbench", *words], capture_output=True, text=True, check=False
        )
        assert done.returncode == expect, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def cupy() -> Any:
    """CuPy, where both it and this build can use a GPU."""
    module = pytest.importorskip("cupy")
    try:
        if _native.GPU and module.cuda.runtime.getDeviceCount():
            return module
    except module.cuda.runtime.CUDARuntimeError:
        pass
    pytest.skip("no GPU")
