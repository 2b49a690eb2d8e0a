"""Reading copies: handouts with the solutions folded away as text, which never runs."""

import hashlib
import itertools
import json
import re
import tempfile
from collections.abc import Collection
from pathlib import Path

from .._support.files import atomic
from .additions import SOLUTION_TITLE
from .book import Json, copy_data, tags
from .handout import as_bytes, bare_notebook, folded, make_plain, read_with_appendices
from .myst import Elsewhere

_RECORD = ".written.json"  # the digest of each file, as it was when we wrote it
_HOW_TO_RUN = "*To run the code of this solution, copy it into a new cell.*"


def reading_copies(
    book: Path,
    *,
    solutions: bool = True,
    files: Collection[str] | None = None,
    elsewhere: Elsewhere | None = None,
) -> dict[str, Json]:
    """Return a copy of each notebook by name. `files` and `elsewhere` are as for `make_plain`."""
    notebooks = read_with_appendices(book, solutions=solutions)
    make_plain(notebooks, book, files, elsewhere)
    return {
        name: bare_notebook({**notebook, "cells": _fold_solutions(notebook["cells"])}, name)
        for name, notebook in notebooks.items()
    }


def write_reading_copies(book: Path, out: Path, elsewhere: Elsewhere | None = None) -> list[Path]:
    """Bring the copies and data in `out` up to date, but leave every file that has been changed.

    Return those of the changed files of which the book has a newer version.
    """
    contents = _data(book)
    for name, notebook in reading_copies(book, elsewhere=elsewhere).items():
        contents[f"{name}.ipynb"] = as_bytes(notebook)
    written = _read_record(out / _RECORD)
    behind = []
    for name, content in contents.items():
        path = out / name
        wanted = _digest(content)
        found = _digest(path.read_bytes()) if path.exists() else None
        if found == wanted:
            written[name] = wanted
        elif found is None or found == written.get(name):
            with atomic(path) as file:
                file.write(content)
            written[name] = wanted
        elif wanted != written.get(name):
            behind.append(path)
    with atomic(out / _RECORD) as file:
        file.write(json.dumps(written, indent=1).encode())
    return behind


def _fold_solutions(cells: list[Json]) -> list[Json]:
    """Put one folded Markdown cell in place of each run of solutions, and drop hidden cases."""
    result: list[Json] = []
    for is_solution, group in itertools.groupby(cells, lambda cell: "solution" in tags(cell)):
        if not is_solution:
            result += group
        elif shown := [cell for cell in group if not {"hidden", "remove-cell"} & set(tags(cell))]:
            text = "\n\n---\n\n".join(map(_as_markdown, shown))
            if any(cell["cell_type"] == "code" for cell in shown):
                text = f"{_HOW_TO_RUN}\n\n{text}"
            source = folded(SOLUTION_TITLE, text)
            identity = {"id": shown[0]["id"]} if "id" in shown[0] else {}
            metadata = {"tags": ["solution"]}
            result.append(
                {"cell_type": "markdown", **identity, "metadata": metadata, "source": source}
            )
    return result


def _as_markdown(cell: Json) -> str:
    if cell["cell_type"] != "code":
        return cell["source"]
    code = cell["source"].removeprefix("# Solution\n").strip("\n")
    fence = "`" + max(["``", *re.findall("`+", code)], key=len)
    return f"{fence}python\n{code}\n{fence}"


def _data(book: Path) -> dict[str, bytes]:
    """Return the content of each file that goes with the handouts, by its relative path."""
    with tempfile.TemporaryDirectory() as folder:
        copy_data(book, Path(folder))
        paths = [path for path in Path(folder).rglob("*") if path.is_file()]
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _read_record(path: Path) -> dict[str, str]:
    """Without a record, every file that differs from the book's counts as the reader's work."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
