"""The ``fsucrl`` command.

A subcommand is a function in `_COMMANDS` that adds its parser and sets ``action``: a function
from the parsed arguments to the exit status.
"""

import argparse
import sys
import warnings
from collections.abc import Sequence

from .._support.interrupts import plain_interrupts
from .._support.version import __version__
from .classroom import add_grade, add_handout
from .common import say
from .lab import add_lab
from .reproduce import add_reproduce
from .slides import add_slides

_COMMANDS = [add_reproduce, add_lab, add_handout, add_grade, add_slides]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="fsucrl", description="Exploration in average-reward MDPs with options."
    )
    parser.add_argument("--version", action="version", version=f"fsucrl {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in _COMMANDS:
        add(commands)
    if hasattr(sys.stdout, "reconfigure"):  # a console may have no "κ"
        sys.stdout.reconfigure(errors="replace")
    args = parser.parse_args(argv)
    try:
        with plain_interrupts(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: say(f"warning: {message}")  # type: ignore[assignment]
            return args.action(args)
    except (ValueError, OSError) as error:
        say("\n".join([f"error: {error}", *getattr(error, "__notes__", [])]))
        return 1
    except KeyboardInterrupt as interrupt:
        say("; ".join(["interrupted", *interrupt.args]))
        return 130
