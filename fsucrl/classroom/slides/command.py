"""The subcommand ``fsucrl slides``."""

from typing import Any


def add_slides(commands: Any) -> None:
    """Add the subcommand's parser."""
