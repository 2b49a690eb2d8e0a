"""What the subcommands share: messages, numbers as they are typed, and locked files."""

import argparse
import itertools
import sys
from collections.abc import Callable
from pathlib import Path


def say(message: str) -> None:
    """Write a message that is not part of the command's results."""
    print(f"fsucrl: {message}", file=sys.stderr)


def write_or_beside(path: Path, write: Callable[[Path], object]) -> Path:
    """Call ``write(path)``, or write beside a file that is locked. Return the path written.

    Windows locks a file while a spreadsheet or a viewer has it open.
    """
    try:
        write(path)
        return path
    except PermissionError:
        if not path.is_file():
            raise
    spares = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    spare = next(spare for spare in spares if not spare.exists())
    write(spare)
    say(f"{path} is open in another program and stays out of date; writing {spare} instead")
    return spare


def whole_number(text: str) -> int:
    """Read a positive whole number, written as 20, 1e7 or 10,000,000."""
    try:
        value = float(text.replace(",", ""))
    except ValueError:
        value = 0.0
    if value < 1 or not value.is_integer():
        raise argparse.ArgumentTypeError(f"got {text!r}; give a whole number of at least 1")
    return int(value)
