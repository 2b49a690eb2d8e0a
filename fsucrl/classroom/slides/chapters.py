"""The book's chapters with their numbers, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..book import Json, chapter_mark, read
from ..myst import Chapter
from .markup import equations_in, split_blocks

_LAST_HEADING = "## Exercises"


@dataclass(frozen=True)
class Book:
    """What the decks need of the notebooks."""

    notebooks: dict[str, Json]  # by name: numbered, and without solutions, hints or final exercises
    names: dict[str, str]  # what each label is called: "Lemma 6.2", "(6.1)"
    equations: dict[str, str]  # the TeX of each labelled equation, by its label


def read_book(folder: Path) -> Book:
    """Read every notebook, since a chapter may cite any other."""
    book = Book(notebooks={}, names={}, equations={})
    for name, notebook in read(folder).items():
        try:
            _number(name, notebook, book)
        except ValueError as error:
            raise ValueError(f"{folder / name}.ipynb: {error}") from None
        book.notebooks[name] = {**notebook, "cells": _before_exercises(notebook["cells"])}
    return book


def choose(book: Book, wanted: Sequence[str] | None) -> list[str]:
    """Return the names of the wanted notebooks, or of all chapters, in the book's order."""
    if wanted:
        chosen = {name for word in wanted for name in _find(book, word)}
        return [name for name in book.notebooks if name in chosen]
    chapters = [name for name in book.notebooks if name[:2].isdigit()]
    if not chapters:
        raise ValueError(
            "no notebook's name begins with a chapter's number, as 06_chains.ipynb does; "
            "name the notebooks with --chapters"
        )
    return chapters


def _find(book: Book, word: str) -> list[str]:
    stem = Path(word).name.removesuffix(".ipynb")
    if stem in book.notebooks:
        return [stem]
    mark = word.lstrip("0").upper()
    found = [name for name in book.notebooks if mark and chapter_mark(name) == mark]
    if not found:
        known = ", ".join(chapter_mark(name) or name for name in book.notebooks)
        raise ValueError(f"there is no chapter {word!r}; give a file's name, or one of {known}")
    return found


def _number(name: str, notebook: Json, book: Book) -> None:
    """Number a notebook's statements and equations in place, and add its labels to `book`."""
    mark = chapter_mark(name)
    names: dict[str, str] = {}
    chapter = Chapter(f"{mark}." if mark else "", names)
    by_number: dict[str, str] = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = chapter.rewrite(cell["source"])
            by_number |= equations_in(cell["source"])
    book.names.update(names)
    for label, number in names.items():
        if number in by_number:
            book.equations[label] = by_number[number]


def _before_exercises(cells: list[Json]) -> list[Json]:
    """Cut off the exercises at a chapter's end, which are neither shown nor run."""
    for index, cell in enumerate(cells):
        if cell["cell_type"] == "markdown" and _LAST_HEADING in cell["source"]:
            sources = [block.source for block in split_blocks(cell["source"])]
            if _LAST_HEADING in sources:
                before = sources[: sources.index(_LAST_HEADING)]
                return [*cells[:index], {**cell, "source": "\n\n".join(before)}]
    return cells
