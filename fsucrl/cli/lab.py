"""The subcommand ``fsucrl lab``."""

import argparse
import importlib.util
import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from .._support.files import atomic
from ..classroom.reading import write_reading_copies
from .common import say

FOLDER = "notebooks"


def add_lab(commands: Any) -> None:
    parser = commands.add_parser(
        "lab",
        help="open your own copies of the chapters in JupyterLab",
        description=f"Write copies of the chapters to the folder {FOLDER}, beside BOOK, and open "
        "them in JupyterLab. Their solutions are folded, and never run. A file that you have "
        "changed is never replaced: delete or rename it to get a new one.",
    )
    add = parser.add_argument
    add("book", type=Path, metavar="BOOK", help="the folder of the chapters, book/")
    add("--write-only", action="store_true", help="do not start JupyterLab")
    add("options", nargs="*", metavar="OPTION", help="options for JupyterLab, after --")
    parser.set_defaults(action=_lab)


def _lab(args: argparse.Namespace) -> int:
    book = args.book.resolve()
    out = book.parent / FOLDER
    if out.resolve().is_relative_to(book):
        raise ValueError(f"BOOK is {args.book}, where the copies go; give the sources, book/")

    def in_sources(target: str) -> str | None:
        """Lead to a page that is no notebook. JupyterLab shows its Markdown."""
        file = target.partition("#")[0]
        is_page = file.endswith(".md") and (book / unquote(file)).is_file()
        return f"../{quote(book.name)}/{file}" if is_page else None

    for path in write_reading_copies(book, out, in_sources):
        say(f"kept your {path}; the book has a newer version, which you get if you rename yours")
    print(f"your copies of the chapters are in {out}", flush=True)
    if not args.write_only:
        _start_jupyterlab(out, args.options)
    return 0


def _start_jupyterlab(out: Path, options: list[str]) -> None:
    if not importlib.util.find_spec("jupyterlab"):
        raise ValueError("JupyterLab is not installed; run pip install jupyterlab ipywidgets")
    # jupyterlab-myst is for the book's sources. It shows a folded formula as raw TeX.
    settings = out / ".jupyter"
    with atomic(settings / "labconfig" / "page_config.json") as file:
        file.write(json.dumps({"disabledExtensions": {"jupyterlab-myst": True}}).encode())
    folders = [str(settings), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))

    from jupyterlab.labapp import LabApp

    welcome = out / "welcome.ipynb"
    first = welcome if welcome.exists() else min(out.glob("*.ipynb"))
    LabApp.launch_instance([str(first), f"--ServerApp.root_dir={out.parent}", *options])
