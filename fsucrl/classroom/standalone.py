"""Reading copies that run alone, as downloads or on Colab. Each carries the data that it reads."""

import base64
import re
from pathlib import Path, PurePosixPath

from .additions import QUIZ_TITLE, SET_UP_END, SET_UP_NOTE, SET_UP_TITLE
from .book import Json, tags
from .reading import reading_copies

_DATA_PATH = re.compile(r"""["'](data/[^"'\n]+)["']""")

_WITHOUT_ARCHIVE = (
    'you need the package `fsucrl`. Run `pip install ".[gymnasium]" ipywidgets` in a copy of the '
    "book's repository, or install the wheel that your lecturer gave you, and then restart the "
    "kernel."
)
_WITH_ARCHIVE = (
    "you need the package `fsucrl` and Python 3.11 or later. If the package is missing, the next "
    "cell installs it by `pip install {arguments}`. Restart the kernel if pip asks you to. The "
    "first run then pauses to compile."
)
_DATA_NOTE = "The next cell holds the stored results that we use, and writes them to `data/`."

_INSTALL = """\
import importlib.util

if importlib.util.find_spec("fsucrl") is None:
    %pip install --quiet {arguments}
    importlib.invalidate_caches()
"""
_UNPACK = """\
import base64
import pathlib


def _unpack(name, content):
    path = pathlib.Path(name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))

"""


def standalone_copies(
    book: Path, *, solutions: bool, archive: str | None = None, site: str | None = None
) -> dict[str, Json]:
    """Return a copy of each notebook by name.

    `archive` is an address from which pip can install the package, and `site` is that of the
    folder of the built pages. Without it, links to other pages become plain words.
    """

    def on_site(target: str) -> str | None:
        page = re.fullmatch(r"([^#]+)\.(?:md|ipynb)(#.*)?", target)
        return f"{site}/{page[1]}.html{page[2] or ''}" if site and page else None

    notebooks = reading_copies(book, solutions=solutions, files=(), elsewhere=on_site)
    for notebook in notebooks.values():
        cells = notebook["cells"]
        for cell in cells:
            if "quiz" in tags(cell):  # its code holds the answers
                cell["source"].insert(0, f"{QUIZ_TITLE}\n")
            if cell["metadata"].get("jupyter", {}).get("source_hidden"):
                cell["metadata"]["cellView"] = "form"  # Colab's word for the same
        kinds = [cell["cell_type"] for cell in cells]
        if "code" in kinds:
            text = "\n".join("".join(cell["source"]) for cell in cells)
            place = 1 if kinds[0] == "markdown" else 0  # after the title
            cells[place:place] = _set_up_cells(archive, _data_read_by(text, book), book)
            for cell in cells if notebook["nbformat_minor"] < 5 else []:
                cell.pop("id", None)  # those versions of the format have none
    return notebooks


def _data_read_by(text: str, book: Path) -> list[PurePosixPath]:
    """Return the files that code names, as in f"data/norm_{name}.npz", and those a script names."""
    patterns = {re.sub(r"\{[^{}]*\}", "*", name) for name in _DATA_PATH.findall(text)}
    paths = {path for pattern in patterns for path in book.glob(pattern) if path.is_file()}
    for script in [path for path in paths if path.suffix == ".py"]:
        source = script.read_text(encoding="utf-8")
        paths |= {path for path in script.parent.glob("*.*") if f'"{path.name}"' in source}
    return sorted(PurePosixPath(path.relative_to(book).as_posix()) for path in paths)


def _set_up_cells(archive: str | None, data: list[PurePosixPath], book: Path) -> list[Json]:
    """Return a note on what the notebook needs, and a folded cell that provides what it can."""
    note = [SET_UP_NOTE, _WITHOUT_ARCHIVE]
    steps = []
    if archive:
        # The extra "classroom" would replace Colab's own kernel.
        arguments = f'"fsucrl[gymnasium] @ {archive}" ipywidgets'
        note = [SET_UP_NOTE, _WITH_ARCHIVE.format(arguments=arguments)]
        steps.append(_INSTALL.format(arguments=arguments))
    if data:
        note.append(_DATA_NOTE)
        steps.append(_UNPACK)
    for name in data:
        content = base64.b64encode((book / name).read_bytes()).decode()
        steps.append(f"_unpack({str(name)!r}, {content!r})")

    cells: list[Json] = [
        {"cell_type": "markdown", "id": "set-up-note", "metadata": {}, "source": [" ".join(note)]}
    ]
    if steps:
        cells.append(
            {
                "cell_type": "code",
                "id": "set-up",
                "metadata": {"jupyter": {"source_hidden": True}, "cellView": "form"},
                "source": "\n".join([SET_UP_TITLE, *steps, SET_UP_END]).splitlines(keepends=True),
                "outputs": [],
                "execution_count": None,
            }
        )
    return cells
