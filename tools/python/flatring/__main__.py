# SPDX-License-Identifier: MIT
"""The programs `flatring`, which is also `python -m flatring`, and `flatring-config`."""

import argparse
import os
import signal
import sys

from . import get_include


def run_command() -> None:
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "bin", "flatring-command")
    os.execv(program, ["flatring", *sys.argv[1:]])


def print_configuration() -> None:
    parser = argparse.ArgumentParser(description="Tells a build where flatring's headers are.")
    parser.add_argument(
        "--include-dir", action="store_true", required=True, help="print the folder to give to -I"
    )
    parser.parse_args()
    print(get_include())


if __name__ == "__main__":
    run_command()
