"""The notation, the glossary and the bibliography, as notebooks to go with the handouts."""

import re
from pathlib import Path

import pybtex.database
from pybtex.backends.markdown import Backend
from pybtex.exceptions import PybtexError
from pybtex.style.formatting.plain import Style

from .book import Json

_PAGES = ("notation", "glossary", "bibliography")
_LIST_OF_WORKS = re.compile(r"^```\{bibliography\}.*?^```$", re.M | re.S)


def appendices(book: Path) -> dict[str, Json]:
    """Return a notebook for each of those pages that the book has, with a cell for each section."""
    notebooks = {}
    for name in _PAGES:
        path = book / f"{name}.md"
        if not path.exists():
            continue
        text = _LIST_OF_WORKS.sub(lambda _: _works(book), path.read_text(encoding="utf-8-sig"))
        cells: list[Json] = [
            {"cell_type": "markdown", "id": f"{name}-{number}", "metadata": {}, "source": section}
            for number, section in enumerate(re.split(r"\n(?=## )", text))
        ]
        notebooks[name] = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return notebooks


def _works(book: Path) -> str:
    """Return the entries of the book's BibTeX files as a Markdown list."""
    lines = []
    for path in sorted(book.glob("*.bib")):
        try:
            entries = Style().format_bibliography(pybtex.database.parse_file(path))
        except PybtexError as error:
            raise ValueError(f"{path}: {error}") from None
        lines += [f"- {entry.text.render(Backend())}" for entry in entries]
    return "\n".join(lines)
