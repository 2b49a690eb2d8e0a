"""Reading copies: for `fsucrl lab`, and standing alone as downloads."""

import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from fsucrl.classroom.grade import grade
from fsucrl.classroom.handout import as_bytes
from fsucrl.classroom.standalone import standalone_copies
from fsucrl.cli import main

NAME = "06_halves.ipynb"
ADDRESSES = {"archive": "https://example.org/main.zip", "site": "https://example.org/book"}
SOURCE_ONLY = "**This is the source of a page.** Run `make lab`."


@pytest.fixture
def book(book, tmp_path):
    """The short book, with hidden cases, a quiz, and a written exercise that has a link."""
    copy = shutil.copytree(book, tmp_path / "book")
    (copy / "guide.md").write_text("# Guide")
    notebook = nbformat.read(copy / NAME, 4)
    notebook.cells.insert(1, new_markdown_cell(SOURCE_ONLY, metadata={"tags": ["source-only"]}))
    notebook.cells += [
        new_code_cell("# Solution\nunseen = 1", metadata={"tags": ["solution", "hidden"]}),
        new_code_cell("question = 1", metadata={"tags": ["quiz"]}),
        new_markdown_cell(":::{exercise} Why\n:label: ex-why\nSee the [guide](guide.md#a).\n:::"),
        new_markdown_cell("**Your answer.** Write it here.", metadata={"tags": ["answer"]}),
        new_markdown_cell(
            ":::{solution} ex-why\n:class: dropdown\n\nBy {eq}`eq-06`.\n:::",
            metadata={"tags": ["solution"]},
        ),
    ]
    nbformat.write(notebook, copy / NAME)
    return copy


def write_copies(book):
    assert main(["lab", str(book), "--write-only"]) == 0
    return book.parent / "notebooks"


def download(book, **options):
    return nbformat.reads(as_bytes(standalone_copies(book, **options)["06_halves"]), 4)


def text(notebook, kind="markdown"):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)


def replace_in(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_solutions_are_folded_text(book):
    notebook = nbformat.read(write_copies(book) / NAME, 4)
    nbformat.validate(notebook)
    assert "secret" not in text(notebook, "code")
    coded, _, written = [cell.source for cell in notebook.cells if "<b>Solution" in cell.source]
    assert "```python\nsecret = 1\n```\n\n---\n\nA secret." in coded
    assert written == "<details>\n<summary><b>Solution</b></summary>\n\nBy (6.1).\n\n</details>"
    assert [x for x in ("unseen", "secret = 2", "make lab") if x in json.dumps(notebook)] == []
    assert "[guide](../book/guide.md)" in text(notebook)


def test_a_readers_work_is_kept_and_the_rest_is_brought_up_to_date(book, capsys):
    out = write_copies(book)
    replace_in(out / NAME, "raise NotImplementedError", "return 'mine'")
    (out / "data" / "two.txt").write_text("3")
    (out / "notation.ipynb").unlink()
    mine = (out / NAME).read_bytes()
    write_copies(book)
    assert capsys.readouterr().err == ""

    replace_in(book / NAME, "Divide.", "Split.")
    replace_in(book / "07_signs.ipynb", "True.", "Very true.")
    for _ in range(2):
        write_copies(book)
        assert f"{NAME}; the book has a newer version" in capsys.readouterr().err
    assert "Very true." in (out / "07_signs.ipynb").read_text()
    assert (out / "notation.ipynb").exists()

    (out / ".written.json").write_text("damaged")
    write_copies(book)
    assert (out / NAME).read_bytes() == mine
    assert (out / "data" / "two.txt").read_text() == "3"


def test_the_copies_are_not_taken_for_the_book(book, capsys):
    assert main(["lab", str(write_copies(book)), "--write-only"]) == 1
    assert "give the sources" in capsys.readouterr().err


def test_a_download_says_how_to_get_the_package(book):
    known, unknown = download(book, solutions=True, **ADDRESSES), download(book, solutions=False)
    for notebook in known, unknown:
        nbformat.validate(notebook)
        assert "pip install" in notebook.cells[1].source
    assert '%pip install --quiet "fsucrl[gymnasium] @ https://example' in known.cells[2].source
    assert "[guide](https://example.org/book/guide.html#a)" in text(known)
    assert "[chapter 7](https://example.org/book/07_signs.html#top)" in text(known)
    assert "See the guide." in text(unknown)
    assert "secret" in json.dumps(known) and "secret" not in json.dumps(unknown)


def test_a_download_carries_its_data_and_replaces_no_file(book, tmp_path, monkeypatch):
    files = {"runs.py": 'FILE = "stored.json"', "stored.json": "1", "x_a.txt": "", "unused.txt": ""}
    for name, content in files.items():
        (book / "data" / name).write_text(content)
    replace_in(book / NAME, "question = 1", "'data/runs.py', f'data/x_{name}.txt'")
    set_up = download(book, solutions=True).cells[2].source
    monkeypatch.chdir(tmp_path)
    exec(set_up, {})
    found = {path.name: path.read_text() for path in (tmp_path / "data").iterdir()}
    del files["unused.txt"]
    assert found == files | {"two.txt": "2"}
    (tmp_path / "data" / "two.txt").write_text("3")
    exec(set_up, {})
    assert (tmp_path / "data" / "two.txt").read_text() == "3"


def test_only_her_own_work_is_marked_in_any_kind_of_copy(book, tmp_path):
    copies = {
        "lab": nbformat.read(write_copies(book) / NAME, 4),
        "download": download(book, solutions=True, **ADDRESSES),
        "source": nbformat.read(book / NAME, 4),
    }
    folder = tmp_path / "handed in"
    folder.mkdir()
    for name, notebook in copies.items():
        nbformat.write(notebook, folder / f"blank {name}.ipynb")
        for cell in notebook.cells:
            cell.source = cell.source.replace("Write it here.", "Because.")
            if name == "download" and cell.source.startswith("def half"):
                cell.source = "def half(x): return x / TWO"
        nbformat.write(notebook, folder / f"{name}.ipynb")
    rows = {row.submission.removesuffix(".ipynb"): row for row in grade(folder, book, 60)}
    for name in copies:
        assert (rows[f"blank {name}"].total, rows[f"blank {name}"].written) == (0, {})
        written = {k: [cell["source"] for cell in v] for k, v in rows[name].written.items()}
        assert written == {"6.3": ["Because."]}
    assert rows["download"].total == 1
    assert rows["download"].note == "It is a copy that shows the book's solutions."
