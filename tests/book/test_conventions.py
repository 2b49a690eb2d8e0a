"""Every notebook keeps the conventions, and the machinery that says so can fail."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import conventions
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

BOOK = Path(__file__).parents[2] / "book"
CHECK = """import fsucrl as fs
@fs.exercises.check("half")
def check_half(half):
    assert half(4) == 2, "Half of 4 is 2."
"""
GUARD = "with fs.exercises.guard():\n    assert 1 == 2"
FOLDED = {"tags": ["guard", "hide-cell"]}


def breaches(notebook, rules=conventions.RULES):
    return [breach for rule in rules for breach in rule(notebook)]


def exercise(wrong="def half(x): return x - 1", name="half_solution"):
    solution = {
        "tags": ["solution", "hide-cell"],
        "jupyter": {"source_hidden": True, "outputs_hidden": True},
        "wrong": wrong,
    }
    source = f"# Solution\ndef {name}(x): return x / 2\ncheck_half.verify({name})"
    return [
        new_markdown_cell("::::{exercise}\n:label: ex\n:::{hint}\nDivide.\n:::\n::::"),
        new_code_cell("def half(x): raise NotImplementedError", metadata={"tags": ["exercise"]}),
        new_code_cell(CHECK, metadata={"tags": ["check"]}),
        new_code_cell(source, metadata=solution),
    ]


@pytest.mark.parametrize("path", sorted(BOOK.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook_keeps_the_conventions(path):
    rules = conventions.RULES + conventions.MARKING_RULES
    if path.name[0].isdigit():
        rules.append(conventions.enough_practice)
    assert breaches(nbformat.read(path, 4), rules) == []


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([new_code_cell("1", execution_count=1)], "stored output"),
        ([new_code_cell("from fsucrl._support import checks")], "private"),
        ([new_code_cell("mdp._rows")], "private"),
        ([new_code_cell("plt.show()")], "fs.plots.show"),
        ([new_markdown_cell("{cite}`fruit2017`")], "plain links"),
        ([new_markdown_cell("The black curve rises.")], "name a hue"),
        ([new_markdown_cell(":::{solution} ex\n:class: dropdown\n2\n:::")], "tagged solution"),
        ([new_code_cell("assert gain == 0.5")], "around its asserts"),
        ([new_code_cell("assert 1, 'why'", metadata=FOLDED)], "around its asserts"),
        ([new_code_cell(GUARD)], "shows a guard"),
        (exercise(wrong=""), "`wrong`"),
        (exercise()[:3], "no solution"),
        (exercise() + exercise(), "unique"),
    ],
)
def test_breaches_are_found(cells, message):
    assert breaches(new_notebook(cells=exercise())) == []
    assert any(message in breach for breach in breaches(new_notebook(cells=cells)))


def test_nbval_audits_the_checks(tmp_path):
    shutil.copy(BOOK / "conftest.py", tmp_path)
    cells = exercise() + exercise(wrong="def half(x): return x - 2") + exercise(name="half")
    nbformat.write(new_notebook(cells=cells), tmp_path / "chapter.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "2 failed, 7 passed" in report
    assert "the check accepts a wrong answer:\ndef half(x): return x - 2" in report
    assert "the solution replaces half" in report


def test_nbval_fails_on_a_guard_that_a_reader_would_pass(tmp_path, monkeypatch, capsys):
    cell = new_code_cell(f"import fsucrl as fs\n{GUARD}", metadata=FOLDED)
    assert breaches(new_notebook(cells=[cell])) == []
    monkeypatch.delenv("FSUCRL_STRICT", raising=False)
    exec(cell.source, {})
    assert "differ from those that the text describes" in capsys.readouterr().out

    shutil.copy(BOOK / "conftest.py", tmp_path)
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "chapter.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed" in report


@pytest.mark.parametrize(
    ("remote", "action", "expected"),
    [
        (None, None, None),
        ("/srv/book.git", None, None),
        ("git@github.com:owner/book.git", None, ("https://github.com/owner/book", "trunk")),
        ("https://github.com/owner/book", None, ("https://github.com/owner/book", "trunk")),
        (None, "owner/book", ("https://github.com/owner/book", "main")),
    ],
)
def test_buttons_need_a_known_repository(tmp_path, monkeypatch, remote, action, expected):
    for name in ("GITHUB_REPOSITORY", "GITHUB_BASE_REF", "GITHUB_REF_NAME"):
        monkeypatch.delenv(name, raising=False)
    subprocess.run(["git", "init", "-qb", "trunk"], cwd=tmp_path, check=True)
    if remote:
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=tmp_path, check=True)
    if action:
        monkeypatch.setenv("GITHUB_REPOSITORY", action)
    extension = runpy.run_path(str(BOOK / "_ext" / "bookenv.py"))
    assert extension["github_repository"](tmp_path) == expected
