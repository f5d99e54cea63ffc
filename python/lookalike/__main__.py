"""The `lookalike` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the program, and give its exit status."""
    # Python's handler only sets a flag, which nothing would read until the program had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
