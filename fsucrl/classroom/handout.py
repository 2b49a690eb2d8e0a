"""Student notebooks: no solutions, and Markdown that plain JupyterLab can show."""

import json
from collections.abc import Collection
from pathlib import Path

from .._support.files import atomic
from .appendices import appendices
from .book import Json, chapter_mark, copy_data, read, tags
from .myst import Chapter, Elsewhere, resolve_references
from .tasks import find_tasks


def write_handouts(book: Path, out: Path) -> list[Path]:
    """Write a handout for each notebook in the folder `book`, with the pages and data they need."""
    if out.resolve().is_relative_to(book.resolve()):
        raise ValueError(f"--out is {out}, within the book's sources; give a folder outside {book}")
    notebooks = read_with_appendices(book)
    make_plain(notebooks, book)
    for name, notebook in notebooks.items():
        with atomic(out / f"{name}.ipynb") as file:
            file.write(as_bytes(bare_notebook(notebook, name)))
    copy_data(book, out)
    return [out / f"{name}.ipynb" for name in notebooks]


def read_with_appendices(book: Path, *, solutions: bool = False) -> dict[str, Json]:
    """Return all that a student is given, as it is in the book."""
    notebooks = read(book, solutions=solutions)
    for name, page in appendices(book).items():
        notebooks.setdefault(name, page)
    return notebooks


def make_plain(
    notebooks: dict[str, Json],
    book: Path,
    files: Collection[str] | None = None,
    elsewhere: Elsewhere | None = None,
) -> None:
    """Rewrite the text of the notebooks, in place, as their handouts have it.

    `files` are those that will lie beside a notebook: by default the others, and the data.
    """
    if files is None:
        data = {path.relative_to(book).as_posix() for path in book.glob("[!_.]*/**/*")}
        files = data | {f"{name}.ipynb" for name in notebooks}
    names: dict[str, str] = {}
    try:
        for name, notebook in notebooks.items():
            _label_answer_cells(name, notebook)
            mark = chapter_mark(name)
            _rewrite_directives(notebook["cells"], Chapter(f"{mark}." if mark else "", names))
        for name in notebooks:  # only now is every label known
            for cell in notebooks[name]["cells"]:
                if cell["cell_type"] == "markdown":
                    cell["source"] = resolve_references(cell["source"], names, files, elsewhere)
    except ValueError as error:
        raise ValueError(f"{book / name}.ipynb: {error}") from None


def folded(title: str, text: str) -> str:
    """Return Markdown that shows `text` only once its title is clicked. Run All leaves it shut."""
    return f"<details>\n<summary><b>{title}</b></summary>\n\n{text}\n\n</details>"


def as_bytes(notebook: Json) -> bytes:
    """Return the content of a notebook's file."""
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _label_answer_cells(name: str, notebook: Json) -> None:
    """Say in each answer's cell what it answers, since an editor may drop its tag."""
    for task in find_tasks(name, notebook).written:
        cell = task.cells[-1]
        label = f"**Your answer to Exercise {task.number}.**"
        cell["source"] = cell["source"].replace("**Your answer.**", label, 1)


def _rewrite_directives(cells: list[Json], chapter: Chapter) -> None:
    """Take the directives out of each cell, and put its hints, folded, at its end."""
    for cell in cells:
        if cell["cell_type"] != "markdown":
            continue
        source = chapter.rewrite(cell["source"]).strip("\n")
        is_numbered = chapter.prefix[:1].isdigit()  # a primer has its letter in its title
        if is_numbered and cell is cells[0] and source.startswith("# "):
            source = f"# {chapter.prefix} {source.removeprefix('# ')}"
        hints = [folded("Hint", hint) for hint in chapter.hints]
        chapter.hints.clear()
        cell["source"] = "\n\n".join([source, *hints])


def bare_notebook(notebook: Json, name: str) -> Json:
    """Keep of a notebook's metadata only its kernel and language, and name its chapter."""
    metadata = {
        key: value
        for key, value in notebook["metadata"].items()
        if key in ("kernelspec", "language_info")
    }
    metadata["fsucrl"] = {"chapter": name}
    return {**notebook, "metadata": metadata, "cells": list(map(_bare_cell, notebook["cells"]))}


def _bare_cell(cell: Json) -> Json:
    """Keep of a cell its source, its tags and whether it starts folded."""
    metadata: Json = {"tags": tags(cell)} if tags(cell) else {}
    if "jupyter" in cell["metadata"]:
        metadata["jupyter"] = cell["metadata"]["jupyter"]
    bare = {**cell, "metadata": metadata, "source": cell["source"].splitlines(keepends=True)}
    if cell["cell_type"] == "code":
        bare |= {"outputs": [], "execution_count": None}
    return bare
