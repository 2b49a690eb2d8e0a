"""From the book's folder to a folder of decks."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ..._support.files import atomic
from .chapters import Book, choose, read_book
from .execution import Runner
from .libraries import FOLDER, copy_libraries
from .pages import deck_page, index_page


class Outcome(NamedTuple):
    """A deck's file, and the reason if it could not be written."""

    path: Path
    error: str = ""


def write_decks(
    folder: Path, out: Path, chapters: Sequence[str] | None, jobs: int
) -> Iterator[Outcome]:
    """Run chapters and write their decks. A chapter that fails does not stop the others."""
    if (out / FOLDER).resolve().is_relative_to(folder.resolve()):
        raise ValueError(
            f"--out is {out}, within the book's sources; give a folder outside {folder}"
        )
    if out.is_file():
        raise ValueError(f"--out is the file {out}; give a folder")
    book = read_book(folder)
    names = choose(book, chapters)
    copy_libraries(out)
    if min(jobs, len(names)) > 1:
        # Kernels would each compile the same code, and write to one cache at once.
        subprocess.run([sys.executable, "-m", "fsucrl._support.warm"], check=False)
    runner = Runner(folder)
    pool = ThreadPoolExecutor(jobs)
    try:
        runs = {name: pool.submit(runner.run, book.notebooks[name]) for name in names}
        for name, run in runs.items():
            path = out / f"{name}.html"
            try:
                _write(path, deck_page(name, run.result(), book))
            except ValueError as error:
                yield Outcome(path, f"{folder / name}.ipynb: {error}")
            else:
                _write_index(book, out)
                yield Outcome(path)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        runner.stop()
        pool.shutdown()


def _write_index(book: Book, out: Path) -> None:
    """List the decks in `out`, with those that an earlier command wrote."""
    names = [name for name in book.notebooks if (out / f"{name}.html").exists()]
    _write(out / "index.html", index_page(names, book))


def _write(path: Path, page: str) -> None:
    with atomic(path) as file:
        file.write(page.encode())
