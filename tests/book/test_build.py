"""The build's extensions, on a tiny book with the real configuration."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsucrl._support.jit import NOTICE

ROOT = Path(__file__).parents[2]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SECRETS = ["aardvark", "wombat", "quokka", "numbat"]  # in code, output, metadata and prose
EXERCISE = [
    new_markdown_cell(":::{exercise} Animals\n:label: ex\nName a kingfisher.\n:::"),
    new_code_cell(
        "# Solution\naardvark = print('wom' + 'bat')",
        metadata={"tags": ["solution", "hide-cell"], "wrong": "quokka = 1"},
    ),
    new_markdown_cell(":::{solution} ex\nA numbat.\n:::", metadata={"tags": ["solution"]}),
]


def to_stderr(text):
    """A cell that prints the text, and whose source does not contain it."""
    return new_code_cell(f"import sys; print({text[::-1]!r}[::-1], file=sys.stderr)")


def write_book(folder, **pages):
    shutil.copy(ROOT / "_config.yml", folder)
    for name in "_ext", "_static":
        shutil.copytree(ROOT / "book" / name, folder / "book" / name, dirs_exist_ok=True)
    (folder / "book" / "refs.bib").touch()
    root, *rest = [f"book/{name}" for name in pages]
    toc = {"format": "jb-book", "root": root, "chapters": [{"file": name} for name in rest]}
    (folder / "_toc.yml").write_text(json.dumps(toc))
    for name, cells in pages.items():
        notebook = new_notebook(cells=[new_markdown_cell(f"# {name}"), *cells], metadata=KERNEL)
        nbformat.write(notebook, folder / "book" / f"{name}.ipynb")


def build(folder, solutions):
    env = {**os.environ, "SOLUTIONS": solutions, "GITHUB_REPOSITORY": "owner/book"}
    env.pop("FSUCRL_STRICT", None)  # the build must set it
    script = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", script, "build", folder, "-W", "--keep-going"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def found(folder, words):
    """Which of the words are in some file, other than the theme's own?"""
    paths = [p for p in folder.rglob("*") if p.is_file() and "_static" not in p.parts]
    content = b" ".join(path.read_bytes() for path in paths)
    return [word for word in words if word.encode() in content]


def test_a_site_without_solutions_keeps_nothing_of_one_with_them(tmp_path):
    notice = to_stderr(f"{NOTICE}\n\r 50%|##  | 1/2")
    write_book(tmp_path, welcome=[notice], chapter=EXERCISE)
    site, links = tmp_path / "_build" / "html", ["mybinder.org", "colab.research", "owner/book"]
    status, log = build(tmp_path, "yes")
    assert status == 0, log
    assert found(site, SECRETS + links) == SECRETS + links
    assert found(site, ["compiling"]) == []
    page = (site / "book" / "chapter.html").read_text(encoding="utf-8")
    assert 'href="../notebooks/chapter.ipynb"' in page
    assert "?urlpath=lab/tree/notebooks/chapter.ipynb" in page
    assert "/github/owner/book/blob/colab-notebooks/chapter.ipynb" in page
    assert "owner/book/archive/" in (site / "notebooks/welcome.ipynb").read_text(encoding="utf-8")
    shutil.copy(site / "book" / "chapter.html", site / "book" / "since_renamed.html")

    status, log = build(tmp_path, "no")
    assert status == 0, log
    assert found(tmp_path / "_build", SECRETS) == found(site, links) == []
    notebooks = "_sources/book/chapter.ipynb", "notebooks/chapter.ipynb"
    for path in "book/chapter.html", "searchindex.js", *notebooks:
        assert "kingfish" in (site / path).read_text(encoding="utf-8")
    nbformat.validate(nbformat.read(site / "_sources/book/chapter.ipynb", 4))


def test_search_knows_only_the_open_text_and_folds_are_joined(tmp_path):
    def folded(source, *tags):
        return new_code_cell(source, metadata={"tags": list(tags)})

    cells = [
        *EXERCISE,
        new_markdown_cell(":::{hint}\n:class: dropdown\nA dingo.\n:::\n\nAn emu, $\\varpi$."),
        folded("print('plat' + 'ypus')", "quiz", "remove-input"),
        folded("assert 'echidna'", "guard", "hide-cell"),
        folded("koala = 1", "hide-input"),
        folded("print(koala)", "hide-input"),
    ]
    write_book(tmp_path, welcome=[], chapter=cells)
    status, log = build(tmp_path, "yes")
    assert status == 0, log
    index = (tmp_path / "_build/html/searchindex.js").read_text(encoding="utf-8")
    words = [*SECRETS, "dingo", "emu", "varpi", "platypu", "echidna", "koala"]
    assert [word for word in words if word in index] == ["emu"]
    page = (tmp_path / "_build/html/book/chapter.html").read_text(encoding="utf-8")
    assert re.findall(r">(Show the .*?)<", page) == ["Show the code"]
    assert page.count(">koala<") == 2 and "echidna" not in page
    assert page.count("Animals") == 1
    assert page.index("Solution to") < page.index("aardvark") < page.index("numbat")


def test_each_primer_numbers_its_results_by_its_letter(tmp_path):
    def results(name):
        lemma = f":::{{prf:lemma}} Small\n:label: lem-{name}\nTrue.\n:::"
        return new_markdown_cell(f"{lemma}\n\n$$\nx = 1\n$$ (eq-{name})")

    citing = new_markdown_cell("See {prf:ref}`lem-b`, {eq}`eq-a` and {prf:ref}`lem-c`.")
    pages = {"00a_one": [results("a")], "00b_two": [results("b")], "notes": [results("c")]}
    write_book(tmp_path, welcome=[citing], **pages)
    status, log = build(tmp_path, "yes")
    assert status == 0, log
    page = (tmp_path / "_build/html/book/welcome.html").read_text(encoding="utf-8")
    assert "See Lemma B.1, (A.1) and Lemma 1." in re.sub(r"<[^>]*>", "", page)


def test_a_failed_guard_fails_the_build(tmp_path):
    guarded = "import fsucrl as fs\nwith fs.exercises.guard():\n    assert 1 == 2, 'mis' + 'match'"
    write_book(tmp_path, welcome=[new_code_cell(guarded)], chapter=[])
    status, log = build(tmp_path, "yes")
    assert status != 0
    assert "AssertionError" in log and "mismatch" in log


def test_an_error_and_a_warning_each_fail_the_build(tmp_path):
    write_book(tmp_path, welcome=[to_stderr("overflow")], chapter=[new_code_cell("1 / 0")])
    status, log = build(tmp_path, "yes")
    assert status != 0
    assert "a cell wrote to stderr: overflow" in log
    assert "ZeroDivisionError" in log


@pytest.mark.parametrize(("switch", "message"), [("off", "give yes or no"), ("no", "tag it")])
def test_doubt_about_solutions_stops_the_build(tmp_path, switch, message):
    write_book(tmp_path, welcome=[], chapter=[EXERCISE[0], new_markdown_cell(EXERCISE[2].source)])
    status, log = build(tmp_path, switch)
    assert status != 0
    assert message in log
