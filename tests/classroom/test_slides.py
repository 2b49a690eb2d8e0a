"""``fsucrl slides`` on a tiny book. tests/book/test_decks.py opens decks in a browser."""

import importlib.util
import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fsucrl.classroom.slides.chapters import choose, read_book
from fsucrl.classroom.slides.content import content
from fsucrl.classroom.slides.markup import split_sentences
from fsucrl.classroom.slides.outline import outline
from fsucrl.cli import main

SKIP = {"slideshow": {"slide_type": "skip"}}
PRIMER = r"""# Means

The mean of a list of numbers is given by

$$
m = S / n
$$ (eq-mean)
"""
OPENING = r"""# Halves

A cake is cut again and again. How much is left? We shall see.

:::{admonition} In this chapter
You will learn to

- halve a cake.

**Before you start:** [the primer](00a_means.ipynb).
:::

## Cutting

Cakes have a long history. After $n$ cuts, the share of the cake that is left is

$$
x_n = 2^{-n} ,
$$ (eq-left)

where $n < 9$. Nobody cuts more often.
"""
SKIPPED = ":::{prf:lemma} Unwanted\nThe lecturer leaves this out.\n:::"
THEOREM = r""":::{prf:theorem} Crumbs
The mean {eq}`eq-mean` of the shares tends to 0.
:::

:::{prf:proof}
Sum the series.
:::

::::{exercise} Derive: thirds [warm-up, 1 point]
Cut the cake in three.

:::{hint}
:class: dropdown
SECRET folded hint
:::
::::"""
PART = "**Part (a)** [1 point] Say what is left.\n\n:::{hint}\nSECRET open hint\n:::"
FIGURES = """import pathlib
import fsucrl as fs

def draw(p):
    return fs.plots.diagram([[1 - p, p], [p, 1 - p]])

pathlib.Path("data/scratch.txt").write_text("written by the chapter")
fs.plots.show(draw(0.5), pathlib.Path("data/caption.txt").read_text())
fs.widgets.explore(draw, "A chain.", p=fs.widgets.linear("p", 0.1, 0.9, 2))
fs.plots.table([(cuts, 2**-cuts)], ["cuts", "share"])
"""
QUIZ = """answers = {"right": ("Half", "One cut."), "wrong": [("All", "It was cut.")]}
fs.widgets.quiz({"question": "First?", **answers}, {"question": "Second?", **answers})
"""
ENDING = """## What to take away

Halves shrink fast. They never vanish.

## Notes on the literature

Zeno thought of it.

## Exercises

:::{exercise} Derive: quarters [hard, 5 points]
This is homework.
:::"""


def write(folder, name, *cells):
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), folder / f"{name}.ipynb")


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def slides_of(folder, *cells):
    write(folder, "01_x", *cells)
    return outline(content(read_book(folder).notebooks["01_x"]), "01_x")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    (folder / "data").mkdir()
    (folder / "data" / "caption.txt").write_text("Two states & <four> arrows.")
    write(folder, "00a_means", PRIMER)
    write(folder, "appendix", "# Not a chapter")
    write(
        folder,
        "06_halves",
        OPENING,
        new_markdown_cell(SKIPPED, metadata=SKIP),
        THEOREM,
        PART,
        new_markdown_cell("SECRET answer", metadata={"tags": ["answer"]}),
        new_markdown_cell(":::{solution} x\nSECRET\n:::", metadata={"tags": ["solution"]}),
        new_code_cell("raise ValueError('SECRET')", metadata={"tags": ["solution", "hidden"]}),
        new_code_cell(
            "import fsucrl as fs\ncuts = 3\nfs.plots.table([], ['Unwanted'])", metadata=SKIP
        ),
        new_code_cell(FIGURES),
        "## Check your understanding\n\nChoose an answer.",
        new_code_cell(QUIZ),
        ENDING,
        new_code_cell("raise ValueError('the exercises are not run')"),
    )
    return folder


@pytest.fixture(scope="module")
def out(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    before = files(sources)
    assert main(["slides", str(sources), "--out", str(folder), "--jobs", "2"]) == 0
    assert files(sources) == before
    return folder


@pytest.fixture(scope="module")
def deck(out):
    return (out / "06_halves.html").read_text(encoding="utf-8")


def sheet(deck, kind):
    """Return the HTML of the last slide of a kind, without its notes."""
    return re.findall(f'<div class="sheet {kind}">(.*?)<footer>', deck, re.S)[-1]


def test_the_slides_follow_the_chapter(deck):
    assert re.findall(r'class="sheet (\w+)".*?<h\d>(.*?)</h\d>', deck) == [
        ("title", "Halves"),
        ("opening", "The question"),
        ("text", "In this chapter"),
        ("section", "Cutting"),
        ("text", "Cutting"),
        ("statement", "Theorem 6.2 (Crumbs)"),  # the skipped lemma keeps its number
        ("exercise", "Exercise 6.1 (Derive: thirds)"),
        ("figure", "Cutting"),
        ("widget", "Cutting"),
        ("table", "Cutting"),
        ("question", "Check your understanding"),
        ("question", "Check your understanding"),
        ("text", "What to take away"),
    ]


@pytest.mark.parametrize("words", ["SECRET", "Unwanted", "homework", "Zeno", ".ipynb"])
def test_what_is_left_out_is_not_even_in_the_notes(deck, words):
    assert words not in deck


def test_prose_and_proofs_are_only_in_the_notes(deck):
    shown = re.sub(r"<aside.*?</aside>", "", deck, flags=re.S)
    for words in "long history", "Nobody cuts", "Sum the series", "Before you start":
        assert words in deck and words not in shown
    for words in "the share of the cake", "(6.1)", r"\(n &lt; 9\)":
        assert words in shown


def test_a_statement_has_the_equation_that_it_cites_from_another_chapter(deck):
    statement, recalled = sheet(deck, "statement").split('class="recalled"')
    assert "(A.1)" in statement and "m = S / n" in recalled


def test_the_outputs_are_shown(deck):
    assert "<p>Two states &amp; &lt;four&gt; arrows.</p>" in sheet(deck, "figure")
    assert 'type="range"' in sheet(deck, "widget")
    assert "0.125" in sheet(deck, "table")  # so the skipped cell has run
    assert "Say what is left" in sheet(deck, "exercise")
    assert "Second?" in sheet(deck, "question") and "First?" not in sheet(deck, "question")


def test_pages_need_only_files_beside_them(out):
    pages = sorted(out.glob("*.html"))
    assert [page.stem for page in pages] == ["00a_means", "06_halves", "index"]
    for page in pages:
        for address in re.findall(r'(?:src|href)="(?!data:)(.*?)"', page.read_text("utf-8")):
            assert (out / address).is_file()


def test_the_index_keeps_the_decks_of_an_earlier_command(sources, out):
    assert main(["slides", str(sources), "--out", str(out), "--chapters", "a"]) == 0
    index = (out / "index.html").read_text(encoding="utf-8")
    assert re.findall(r'<th>([\w ]+)</th><td><a href="(\w+).html">(\w+)', index) == [
        ("Primer A", "00a_means", "Means"),
        ("Chapter 6", "06_halves", "Halves"),
    ]


@pytest.mark.parametrize("word", ["6", "06", "06_halves", "book/06_halves.ipynb"])
def test_a_chapter_has_several_names(sources, word):
    assert choose(read_book(sources), [word, "A", "00a", "6"]) == ["00a_means", "06_halves"]
    assert choose(read_book(sources), [word]) == ["06_halves"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("BOOK --out OUT --chapters 7", "no chapter '7'; give a file's name, or one of A, 6"),
        ("BOOK --out OUT --chapters 0", "no chapter '0'"),
        ("BOOK --out OUT --jobs 0", "at least 1"),
        ("BOOK --out BOOK", "within the book's sources"),
        ("BOOK --out BOOK/slides", "within the book's sources"),
        ("BOOK/data --out BOOK/appendix.ipynb", "give a folder"),
        ("BOOK/data --out OUT", "holds no notebook"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(
    sources, tmp_path, capsys, arguments, message
):
    before = files(sources)
    words = [word.replace("OUT", str(tmp_path)) for word in arguments.split()]
    assert main(["slides", *(re.sub("^BOOK", lambda _: str(sources), w) for w in words)]) == 1
    assert message in capsys.readouterr().err
    assert files(sources) == before and not files(tmp_path)


def test_a_failing_chapter_is_named_and_the_others_are_written(tmp_path, capsys):
    book = tmp_path / "book"
    book.mkdir()
    write(book, "01_error", new_code_cell("1 / 0"))
    write(book, "02_label", ":::{prf:lemma}\nSee {eq}`eq-none`.\n:::")
    write(book, "03_sound", "# Sound")
    assert main(["slides", str(book), "--out", str(tmp_path / "out")]) == 1
    errors = capsys.readouterr().err
    assert re.search(r"01_error.ipynb.*ZeroDivisionError.*02_label.ipynb.*eq-none", errors, re.S)
    assert "\x1b" not in errors
    assert {page.stem for page in tmp_path.glob("out/*.html")} == {"03_sound", "index"}


def test_a_missing_package_is_named(sources, tmp_path, capsys, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if "reveal" in name else find(name)
    )
    assert main(["slides", str(sources), "--out", str(tmp_path)]) == 1
    assert 'sphinx_revealjs; run pip install ".[slides]"' in capsys.readouterr().err


def test_the_parser_needs_no_jupyter():
    script = "import sys, fsucrl.cli.slides; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"nbclient", "nbformat", "jupyter_client", "sphinx"} & set(loaded)


def test_a_section_of_plain_prose_shows_how_its_paragraphs_begin(tmp_path):
    first = "This sentence is long enough to stand on a slide."
    *_, slide = slides_of(tmp_path, f"# T\n\n## Plain\n\n{first} The rest is not shown.")
    assert slide.text == [f"- {first}"]


def test_words_between_two_equations_are_shown_once(tmp_path):
    *_, slide = slides_of(tmp_path, "# T\n\n## S\n\nLet\n\n$$a$$\n\nand let\n\n$$b$$")
    assert slide.text == ["Let", "$$a$$", "and let", "$$b$$"]


def test_a_skipped_heading_still_heads_the_next_slides(tmp_path):
    skipped = new_markdown_cell("## Second\n\nUnwanted.", metadata=SKIP)
    slides = slides_of(tmp_path, "# T\n\n## First", skipped, "$$a$$")
    assert [(slide.kind, slide.heading) for slide in slides[1:]] == [
        ("section", "First"),
        ("text", "Second"),
    ]


def test_no_sentence_ends_inside_a_formula_or_a_citation():
    sentences = [
        "**Step 1. Cut.**",
        "Fruit et al. (2017) take $a. B$ and `c. D`.",
        "Is it 0.5?",
        "$x$ is [so. Yes](a.md).",
    ]
    assert split_sentences(" ".join(sentences)) == sentences
