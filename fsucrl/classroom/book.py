"""The book's notebooks as plain JSON, and what a student may see of them."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def parse(text: str | bytes) -> Json:
    """Read a notebook, with each cell's source as one string. Its schema is not enforced."""
    try:
        notebook = json.loads(text)
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell.get("source", ""))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a readable notebook ({type(error).__name__}: {error})") from None
    return notebook


def without_solutions(notebook: Json) -> Json:
    """Drop the cells tagged ``solution``, and with them the wrong answers in their metadata."""
    cells = [cell for cell in notebook["cells"] if "solution" not in tags(cell)]
    for cell in cells:
        if re.search(r"^[:`]{3,}\{solution\}|\A# Solution\b", cell["source"], re.M):
            raise ValueError(f"the cell {cell['source'][:50]!r} holds a solution; tag it solution")
    return {**notebook, "cells": cells}


def read(book: Path, *, solutions: bool = False) -> dict[str, Json]:
    """Return the notebooks of a folder by name, by default without their solutions.

    A cell tagged ``source-only`` is for someone who opens the source itself, and is left out.
    """
    notebooks = {}
    for path in sorted(book.glob("*.ipynb")):
        try:
            whole = parse(path.read_bytes())
            whole["cells"] = [cell for cell in whole["cells"] if "source-only" not in tags(cell)]
            for_students = without_solutions(whole)
            notebooks[path.stem] = whole if solutions else for_students
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    if not notebooks:
        raise ValueError(f"{book} holds no notebook; give the folder of the chapters, book/")
    return notebooks


def chapter_mark(name: str) -> str:
    """Return how a notebook's numbers begin: "6" for 06_x, "A" for 00a_x, "S1" for set1_x."""
    if found := re.match(r"set(\d+)_", name):
        return f"S{found[1]}"
    if re.match(r"00[a-z]_", name):
        return name[2].upper()
    return str(int(name[:2])) if name[:2].isdigit() else ""


def tags(cell: Json) -> list[str]:
    """Return a cell's tags."""
    return cell.get("metadata", {}).get("tags", [])


def code(notebook: Json) -> list[str]:
    """Return the source of each code cell."""
    return [cell["source"] for cell in notebook["cells"] if cell.get("cell_type") == "code"]


def copy_data(book: Path, out: Path) -> None:
    """Copy the folders that chapters read, such as ``data``, and no notebook in them.

    A folder that is named after a page, as ``reference`` is, holds more pages and no data.
    """
    ignore = shutil.ignore_patterns(".*", "__pycache__", "*.ipynb")
    for folder in book.iterdir():
        if (book / f"{folder.name}.md").exists():
            continue
        if folder.is_dir() and not folder.name.startswith((".", "_")):
            shutil.copytree(folder, out / folder.name, ignore=ignore, dirs_exist_ok=True)
