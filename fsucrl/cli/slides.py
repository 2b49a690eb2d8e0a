"""The subcommand ``fsucrl slides``."""

import argparse
from pathlib import Path
from typing import Any

from ..classroom.slides.libraries import require_libraries
from .common import say


def add_slides(commands: Any) -> None:
    """Add the subcommand's parser."""
    parser = commands.add_parser(
        "slides",
        help="write a deck of slides for each chapter",
        description="Run the book's chapters and write a deck of slides for each, with "
        "DIR/index.html to list them. The decks need no network. Decks of the same names in DIR "
        "are replaced. A cell whose slide type is Skip is run but not shown.",
    )
    add = parser.add_argument
    add("book", type=Path, metavar="BOOK", help="the folder of the chapters, book/")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for output")
    add("--chapters", nargs="+", metavar="NAME", help="such as 6, A or 06_chains (default: all)")
    add("--jobs", type=int, default=1, metavar="N", help="chapters at a time (default: 1)")
    parser.set_defaults(action=_slides)


def _slides(args: argparse.Namespace) -> int:
    if args.jobs < 1:
        raise ValueError(f"--jobs is {args.jobs}; give a whole number of at least 1")
    require_libraries()
    from ..classroom.slides.decks import write_decks  # it imports Jupyter

    written = 0
    status = 0
    for outcome in write_decks(args.book, args.out, args.chapters, args.jobs):
        if outcome.error:
            say(f"error: {outcome.error}")
            status = 1
        else:
            print(f"wrote {outcome.path}", flush=True)
            written += 1
    if written:
        print(f"open {args.out / 'index.html'} in a browser")
    return status
