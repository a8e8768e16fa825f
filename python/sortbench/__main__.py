"""The `sortbench` command: the C program, with Python at its call."""

import ctypes
import os
import signal
import sys

from . import _commands, _hooks, _program


def main() -> int:
    # Python's own handlers would wait for the program to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # A compiled plug-in finds the emulator among the global symbols. It is loaded already.
    ctypes.CDLL("libsortbench_emulator.so", ctypes.RTLD_GLOBAL)
    _commands.inside_program = True
    return _program.run_program([b"sortbench", *map(os.fsencode, sys.argv[1:])], _hooks)


if __name__ == "__main__":
    sys.exit(main())
