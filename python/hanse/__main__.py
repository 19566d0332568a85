"""The `hanse` command."""

import os
import signal
import sys

from hanse import _core


def main() -> None:
    # The command expects the signals as a program finds them, and Python has changed two.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(_core.run_command([b"hanse", *map(os.fsencode, sys.argv[1:])]))


if __name__ == "__main__":
    main()
