"""The PDF of a tiny book with the real configuration, read back as text."""

import json
import os
import re
import shutil
import subprocess
import sys
import unicodedata

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from test_build import build, write_book

pytestmark = pytest.mark.site

OUTPUTS = r"""
import matplotlib.pyplot as plt
import fsucrl as fs

open("runs.txt", "a").write("run ")  # folded
def draw(p):
    return plt.subplots()[1]
fs.widgets.explore(draw, "Empty axes.", p=fs.widgets.discrete("Stay αₚ", [0.25, 0.5], value=0.5))
fs.plots.table([("50% of μ̂ & κ¹", 1234.5)], ["share", "value"])
print("ρ → √2")
fs.widgets.quiz(
    {"question": "Is $x^2$ odd?", "right": ("Never", "Puffins say so."),
     "wrong": [("Always", "Gannets deny it.")]}
)
"""
CHECK = """
@fs.exercises.check("double", points=1)
def check_double(double):
    assert double(2) == 4, "ocelot"
"""
SOLUTION = """# Solution
def aardvark(x):
    return 2 * x
check_double.verify(aardvark)
with fs.exercises.guard():
    assert "tapir"
"""
EXERCISE = """
::::{exercise} Doubling [warm-up, 1 point]
:label: ex
Double it, as in {prf:ref}`lem-a`.

:::{hint}
:class: dropdown
Ask a kingfisher.
:::
::::
"""


def code(source, *tags):
    return new_code_cell(source.strip(), metadata={"tags": list(tags)})


def results(name):
    lemma = f":::{{prf:lemma}} Small\n:label: lem-{name}\nTrue.\n:::"
    return new_markdown_cell(f"{lemma}\n\n$$\nx = 1\n$$ (eq-{name})")


def write_tiny_book(folder):
    citing = (
        "See {prf:ref}`lem-a`, {eq}`eq-a`, {prf:ref}`lem-c`, {eq}`eq-c`, {eq}`eq-s`, "
        "{numref}`ex` and the [reference](reference.ipynb)."
    )
    chapter = [
        results("c"),
        code(OUTPUTS, "hide-input"),
        code("with fs.exercises.guard():\n    assert 'lemur'", "guard", "hide-cell"),
        new_markdown_cell(EXERCISE),
        code("def double(x):\n    raise NotImplementedError", "exercise"),
        code(CHECK, "check", "hide-input"),
        code("quokka = 1", "solution", "hidden", "hide-cell", "remove-cell"),
        code(SOLUTION, "solution", "hide-cell"),
        new_markdown_cell(
            ":::{solution} ex\nA numbat, by {eq}`eq-c`.\n:::", metadata={"tags": ["solution"]}
        ),
    ]
    pages = {"00a_primer": [results("a")], "01_chapter": chapter, "set1_set": [results("s")]}
    write_book(folder, welcome=[new_markdown_cell(citing)], reference=[], **pages)
    parts = [
        {"caption": "First", "chapters": [{"file": "book/00a_primer"}]},
        {"caption": "Second", "numbered": 1, "chapters": [{"file": "book/01_chapter"}]},
        {"caption": "Third", "chapters": [{"file": "book/set1_set"}, {"file": "book/reference"}]},
    ]
    toc = {"format": "jb-book", "root": "book/welcome", "parts": parts}
    (folder / "_toc.yml").write_text(json.dumps(toc))


def build_pdf(folder, solutions="yes"):
    script = "from jupyter_book.cli.main import main; main()"
    options = ["-W", "--keep-going", "--builder", "custom", "--custom-builder", "pdf"]
    env = {**os.environ, "SOLUTIONS": solutions, "GITHUB_REPOSITORY": "owner/book"}
    command = [sys.executable, "-c", script, "build", folder, *options]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def read(folder):
    """Return each page's text on one line, from the page that is numbered 1."""
    assert shutil.which("pdftotext"), "install poppler-utils"
    command = ["pdftotext", "-layout", folder / "_build/pdf/book.pdf", "-"]
    text = subprocess.check_output(command, encoding="utf-8")
    text = unicodedata.normalize("NFKC", text)  # plain letters for ligatures and italics
    pages = [" ".join(page.split()) for page in text.split("\f")]
    return pages[page_of("See Lemma", pages) - 1 :]


def page_of(words, pages):
    (number,) = [number for number, page in enumerate(pages, start=1) if words in page]
    return number


def links(folder):
    page = (folder / "_build/html/book/welcome.html").read_text(encoding="utf-8")
    return re.findall(r'href="([^"]*\.pdf)"', page)


def runs(folder):
    return len((folder / "book/runs.txt").read_text().split())


def test_the_pdf_with_solutions_and_without(tmp_path):
    write_tiny_book(tmp_path)
    status, log = build(tmp_path, "no")
    assert status == 0, log
    assert links(tmp_path) == []

    status, log = build_pdf(tmp_path, "no")
    assert status == 0, log
    assert runs(tmp_path) == 1
    assert links(tmp_path) == ["../book.pdf"]
    published = (tmp_path / "_build/html/book.pdf").read_bytes()
    assert published == (tmp_path / "_build/pdf/book.pdf").read_bytes()
    text = " ".join(read(tmp_path))
    assert "kingfisher" in text
    assert re.findall("aardvark|numbat|quokka|Solution", text) == []

    status, log = build_pdf(tmp_path, "yes")
    assert status == 0, log
    assert (tmp_path / "_build/html/book.pdf").read_bytes() == published  # still without
    pages = read(tmp_path)
    check_the_chapters(pages)
    check_the_back(pages)


def check_the_chapters(pages):
    text = " ".join(pages)
    assert "See Lemma A.1, (A.1), Lemma 1.1, (1.1), (S1.1), Exercise 1.1 and the reference." in text
    for mark in "A", "1", "S1":
        assert re.search(rf"Lemma {mark}\.1 \(Small\) True\. x ?= ?1 \({mark}\.1\)", text)
    assert page_of("Part II Second", pages) < page_of("Chapter 1 01_chapter", pages)
    assert "Sliders: Stay αp = 0.5" in text
    for printed in "50% of", "1,234", "ρ → √2", "odd?", "Never", "Always", "def double(x)":
        assert printed in text
    assert re.findall("folded|lemur|ocelot|quokka|tapir|verify|Not attempted|Passed", text) == []


def check_the_back(pages):
    exercise, quiz = page_of("Double it", pages), page_of("odd?", pages)
    hint, answer, solution = (page_of(word, pages) for word in ["kingfisher", "Puffins", "numbat"])
    assert page_of("Lemma S1.1", pages) < hint < answer < solution
    assert f"Hint on page {hint} Solution on page {solution}" in pages[exercise - 1]
    assert f"The answers are on page {answer}." in pages[quiz - 1]
    for page in hint, solution:
        assert f"Exercise 1.1 Doubling page {exercise}" in pages[page - 1]
    right = re.search(r"([AB])\. Never", pages[quiz - 1])[1]
    assert f"{right} is right. Puffins say so." in pages[answer - 1]
    assert "def aardvark(x)" in pages[solution - 1]
    assert "A numbat, by (1.1)." in pages[solution - 1]


def test_new_data_runs_a_notebook_again_and_faults_fail_the_build(tmp_path):
    faults = new_markdown_cell("A 龍.\n\n```{raw} latex\n\\ref{nowhere}\n```")
    write_book(tmp_path, welcome=[code("open('runs.txt', 'a').write('run ');"), faults])
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/welcome")
    status, log = build(tmp_path, "yes")
    assert status == 0, log
    assert "not to copies" in log and "cannot show {raw}" in log
    (tmp_path / "book/data").mkdir()
    (tmp_path / "book/data/new.json").write_text("{}")

    status, log = build_pdf(tmp_path)
    assert runs(tmp_path) == 2
    assert status != 0
    assert "Missing character: There is no 龍" in log
    assert re.search("Reference `nowhere' .* undefined", log)
    assert list(tmp_path.rglob("book.pdf")) == links(tmp_path) == []
