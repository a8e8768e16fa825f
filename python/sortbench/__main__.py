"""The `sortbench` command: the C program, with Python at its call."""

import ctypes
import os
import signal
import sys

from . import _commands, _hooks, _native


def main() -> int:
    # Python's own handlers would wait for the program to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if any(word.endswith((".cu", ".so")) for word in sys.argv):
        ctypes.CDLL(_native.__file__, ctypes.RTLD_GLOBAL)  # such a plug-in may call the emulator
    _commands.inside_program = True
    return _native.run_program([b"sortbench", *map(os.fsencode, sys.argv[1:])], _hooks)


if __name__ == "__main__":
    sys.exit(main())
