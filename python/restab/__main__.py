"""The `restab` command."""

import os
import signal
import sys

from restab import _native


def main() -> None:
    _undo_python()
    # The interpreter with whatever it was given before the command's own arguments.
    launcher = [sys.executable, *sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]]
    sys.exit(_native.command(["restab", *sys.argv[1:]], launcher))


def _undo_python() -> None:
    """Leave the process as a Rust program finds it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        # Or the next file to be opened would take the place of a closed stream, and get its output.
        while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
            os.set_inheritable(descriptor, True)
        os.close(descriptor)


if __name__ == "__main__":
    main()
