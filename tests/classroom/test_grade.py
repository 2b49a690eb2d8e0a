import codecs
import csv
import importlib.util
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from fsucrl.classroom import grade, submission
from fsucrl.classroom.handout import write_handouts
from fsucrl.classroom.marks import Mark, Row, write_marks
from fsucrl.cli import main

HALF, DOUBLE = "def half(x):\n    return x / TWO", "def double(x):\n    return 2 * x"
ENDLESS = "while True: print('again')"
KILL = "import os; os._exit(1)"


@pytest.fixture(scope="module")
def handouts(book, tmp_path_factory):
    return write_handouts(book, tmp_path_factory.mktemp("handouts"))


def cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}}


def answer(handout, *answers, edit=list):
    """Fill the stubs in order, edit the list of cells, and return the notebook's text."""
    notebook = json.loads(handout.read_bytes())
    stubs = [c for c in notebook["cells"] if "exercise" in c["metadata"].get("tags", [])]
    for stub, source in zip(stubs, answers, strict=False):
        stub["source"] = source
    return json.dumps({**notebook, "cells": edit(notebook["cells"])})


@pytest.fixture
def mark(book, tmp_path):
    def run(files, *options):
        for name, text in files.items():
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        out = tmp_path / "marks.csv"
        command = ["grade", str(tmp_path / "in"), "--book", str(book), "--out", str(out)]
        assert main([*command, *options]) == 0
        with out.open(encoding="utf-8-sig", newline="") as file:
            return {row["submission"]: row for row in csv.DictReader(file)}

    return run


def marks(row):
    return row["06_halves: half"], row["06_halves: double"], row["total"], row["out of"]


def test_a_mixed_folder(handouts, mark, capsys):
    halves, signs, *_ = handouts
    right = answer(halves, HALF, DOUBLE)
    rows = mark(
        {
            "right.ipynb": right,
            "blank.ipynb": answer(halves),
            "cut.ipynb": right[:-200],
            "empty.ipynb": "",
            "list.ipynb": "[1]",
            "other.ipynb": json.dumps({"cells": [cell("1")]}),
            "Zoë/06_halves.txt": answer(signs, "def negate(x): return -x"),
            ".ipynb_checkpoints/right.ipynb": right,
            "essay.pdf": "%PDF",
        },
        "--jobs=2",
    )
    assert len(rows) == 7
    assert marks(rows["right.ipynb"]) == ("1", "1", "2", "2")
    assert marks(rows["blank.ipynb"]) == marks(rows["cut.ipynb"]) == ("0", "0", "0", "2")
    assert rows["blank.ipynb"]["06_halves: half (reason)"] == "Not attempted."
    for name in "cut", "empty", "list":
        assert "not a readable notebook" in rows[f"{name}.ipynb"]["note"]
    assert "none of the book's exercises" in rows["other.ipynb"]["note"]
    renamed = rows["Zoë/06_halves.txt"]
    assert (renamed["chapter"], renamed["07_signs: negate"]) == ("07_signs", "1")
    assert marks(renamed) == ("", "", "1", "1")
    said = capsys.readouterr().err
    assert "no sandbox" in said
    assert "essay.pdf is not a notebook" in said


def test_a_whole_folder_of_handouts_gets_one_row(handouts, mark):
    files = {f"Ann/{path.name}": path.read_text(encoding="utf-8") for path in handouts}
    files["Ann/07_signs.ipynb"] = answer(handouts[1], "def negate(x): return -x")
    (row,) = mark(files).values()
    assert (row["student"], row["chapter"], row["total"]) == ("Ann", "07_signs", "1")


def test_order_tags_and_names_do_not_matter(handouts, mark):
    def muddle(cells):
        more = ["two = TWO", "factor = two", "np = fs = None", "exit()", "input()"]
        cells = [cell(c["source"]) for c in cells if c["cell_type"] == "code"][1:]
        return [*cells, *map(cell, more)][::-1]

    text = answer(handouts[0], HALF, "def double(x, k=factor): return k * x", edit=muddle)
    row = mark({"a.ipynb": json.dumps({"cells": json.loads(text)["cells"]})})["a.ipynb"]
    assert marks(row) == ("1", "1", "2", "2")
    assert "StdinNotImplementedError" in row["note"]
    assert "NameError" not in row["note"]


def test_a_check_sees_the_books_names_and_not_hers(book, tmp_path):
    """A course's own check may use a variable of its chapter, which a student may change."""
    check = '@fs.exercises.check("f")\ndef check_f(f):\n    assert f(1) == wanted, "No."'

    def notebook(wanted, answer):
        cells = [cell(f"import fsucrl as fs\nwanted = {wanted}"), cell(answer), cell(check)]
        cells[-1]["metadata"]["tags"] = ["check"]
        return json.dumps({"cells": [*cells, cell("wanted = 0")]})

    for folder in "book", "in":
        (tmp_path / folder).mkdir()
    (tmp_path / "book" / "one.ipynb").write_text(notebook(2, "def f(x): raise NotImplementedError"))
    (tmp_path / "in" / "a.ipynb").write_text(notebook(3, "def f(x): return 2"))
    (tmp_path / "in" / "b.ipynb").write_text(notebook(3, "def f(x): return 3"))
    rows = grade.grade(tmp_path / "in", tmp_path / "book", 60)
    assert [(row.total, row.out_of) for row in rows] == [(1, 1), (0, 1)]


def test_nothing_is_installed(handouts, mark, tmp_path):
    """Each command would put a local wheel in a folder, if it were carried out."""
    wheel, target = tmp_path / "tiny-1-py3-none-any.whl", tmp_path / "target"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr(
            "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1"
        )
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    install = f"install --no-index --target {target} {wheel}"
    commands = [
        f"%pip {install}",
        f"!pip {install}",
        f"!{sys.executable} -m pip {install}",
        f"!{sys.executable} -I -m pip {install}",
        f"!{Path(sys.executable).with_name('pip')} {install}",
        "import subprocess, sys",
        f"subprocess.check_call([sys.executable, '-m', 'pip', *{install.split()}])",
    ]
    row = mark({"a.ipynb": answer(handouts[0], "\n".join([*commands, HALF]), DOUBLE)})["a.ipynb"]
    assert marks(row) == ("1", "1", "2", "2")
    assert "were not carried out" in row["note"]
    assert not target.exists()
    subprocess.run([sys.executable, "-m", "pip", *install.split()], check=True, capture_output=True)
    assert (target / "tiny.py").exists()


def test_the_books_checks_are_used(handouts, mark):
    def soften(cells):
        sources = ["".join(c["source"]) for c in cells if c["cell_type"] == "code"]
        return [cell(source.replace("float64(3)", "float64(6)")) for source in sources]

    text = answer(handouts[0], "def half(x): return x", DOUBLE, edit=soften)
    assert "float64(6)" in text
    row = mark({"a.ipynb": text})["a.ipynb"]
    assert marks(row) == ("0", "1", "1", "2")
    assert row["06_halves: half (reason)"] == "half(6): expected 3, got 6."


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def half(x): return x / 0", "Trying half raised ZeroDivisionError"),
        ("def half(x) return", "Its cell raised SyntaxError"),
        (f"def half(x):\n    {ENDLESS}", "Trying half ran for more than 4 seconds"),
        (f"def half(x):\n    {ENDLESS}\nhalf(1)", "Trying half ran for more than 4 seconds"),
        (f"{ENDLESS}\ndef half(x): return x / 2", "Its cell ran for more than 4 seconds"),
        (f"def half(x): {KILL}", "Trying half killed the kernel"),
        (f"def half(x): {KILL}\nhalf(1)", "Its cell killed the kernel"),
        pytest.param(
            "def half(x): return np.empty(5 << 30, np.uint8).size\nhalf(1)",
            "MemoryError",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux"),
        ),
    ],
)
def test_a_failure_costs_one_mark(handouts, mark, source, reason):
    options = ["--timeout=4"] if ENDLESS in source else []
    row = mark({"a.ipynb": answer(handouts[0], source, DOUBLE)}, *options)["a.ipynb"]
    assert marks(row) == ("0", "1", "1", "2")
    assert reason in row["06_halves: half (reason)"]


def test_restarts_are_limited(handouts, mark, monkeypatch):
    monkeypatch.setattr(submission, "_MOST_LOST", 1)
    row = mark({"a.ipynb": answer(handouts[0], KILL, DOUBLE)})["a.ipynb"]
    assert row["06_halves: double (reason)"].startswith("Given up")


def test_a_book_that_cannot_run_is_not_blamed_on_students(book, handouts, tmp_path):
    copy = shutil.copytree(book, tmp_path / "book", ignore=shutil.ignore_patterns("data"))
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.ipynb").write_text(answer(handouts[0], HALF))
    with pytest.raises(ValueError, match="the book's own cell .* raised FileNotFoundError"):
        list(grade.grade(tmp_path / "in", copy, 60))


def test_marks_that_are_open_in_a_spreadsheet(book, handouts, tmp_path, monkeypatch, capsys):
    out = tmp_path / "marks.csv"
    move = Path.replace

    def move_as_windows_does(draft, target):
        if target == out and out.exists():  # she opens it as soon as it is there
            raise PermissionError(13, "Access is denied")
        return move(draft, target)

    (tmp_path / "in").mkdir()
    for name in "abc":
        (tmp_path / "in" / f"{name}.ipynb").write_text(answer(handouts[0]))
    (tmp_path / "marks-2.csv").write_text("last year's")
    monkeypatch.setattr(Path, "replace", move_as_windows_does)
    assert main(["grade", str(tmp_path / "in"), "--book", str(book), "--out", str(out)]) == 0
    assert len((tmp_path / "marks-3.csv").read_bytes().splitlines()) == 4
    assert (tmp_path / "marks-2.csv").read_text() == "last year's"
    said = capsys.readouterr()
    assert said.err.count("marks.csv is open in another program") == 1
    assert said.out.endswith("marks-3.csv\n")
    with pytest.raises(PermissionError, match="close it"):
        write_marks([], out)


def test_what_is_missing_is_named(book, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="give the folder of the submissions"):
        grade.grade(tmp_path, book, 60)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"pip install \"\.\[classroom\]\""):
        grade.grade(tmp_path, book, 60)


def test_a_spreadsheet_sees_accents_and_no_formula(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r\n=1", "a;=1", 'a",=1', "\ud800" * 900]
    rows = [Row(text, "06", text, {"half": Mark(0, text)}) for text in texts]
    write_marks([Row("Zoë Müller, 李"), *rows], tmp_path / "marks.csv")
    content = (tmp_path / "marks.csv").read_bytes()
    assert content.startswith(codecs.BOM_UTF8)
    lines = content.decode("utf-8-sig")
    table = list(csv.reader(io.StringIO(lines)))
    assert [row[0] for row in table[1:3]] == ["Zoë Müller, 李", "'=1+1"]
    assert [len(row) for row in table] == [10] * 11
    for delimiter in ",;":
        fields = [x for row in csv.reader(io.StringIO(lines), delimiter=delimiter) for x in row]
        assert not [x for x in fields if x.lstrip().startswith(tuple("=+-@"))]
    assert max(len(x) for row in table for x in row) < 600
