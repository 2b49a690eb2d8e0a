import shutil

import nbformat
import pytest

from fsucrl.classroom.myst import Chapter, resolve_references
from fsucrl.cli import main


@pytest.fixture(scope="module")
def out(book, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handouts")
    assert main(["handout", str(book), "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def prose(out):
    cells = nbformat.read(out / "06_halves.ipynb", 4).cells
    return " ".join(" ".join(c.source for c in cells if c.cell_type == "markdown").split())


def test_solutions_go_and_the_rest_stays(out):
    notebooks = {"06_halves", "07_signs", "notation", "bibliography"}
    assert {path.name for path in out.iterdir()} == {"data", *(f"{x}.ipynb" for x in notebooks)}
    assert (out / "data" / "two.txt").read_text() == "2"
    assert "secret" not in (out / "06_halves.ipynb").read_text(encoding="utf-8")
    notebook = nbformat.read(out / "06_halves.ipynb", 4)
    nbformat.validate(notebook)
    tags = [tag for cell in notebook.cells for tag in cell.metadata.get("tags", [])]
    assert tags == ["exercise", "check"] * 2
    hint = "<details>\n<summary><b>Hint</b></summary>\n\nThink.\n\n</details>"
    assert sum(cell.source.endswith(hint) for cell in notebook.cells) == 2


def test_the_bibliography_lists_the_works(out):
    notebook = nbformat.read(out / "bibliography.ipynb", 4)
    nbformat.validate(notebook)
    assert "A. Wójcik" in notebook.cells[-1].source.replace("\xa0", " ").replace("\\", "")
    assert "{bibliography}" not in notebook.cells[-1].source


@pytest.mark.parametrize(
    "expected",
    [
        "# 6. Halves > **In this chapter** > > See",
        "[chapter 7](07_signs.ipynb), the [notation](notation.ipynb), the [data](data/two.txt),",
        "[a paper](https://example.org/paper) and Theorem 7.1. Write `:::{note}` for $[a](b)$.",
        r"$$ x = 2 y \tag{6.1} $$",
        r"> **Theorem 6.1 (Halving)** > > By (6.1), > > $$ y = x / 2 . \tag{6.2} $$",
        "**Algorithm 6.1** > > Divide.",
        "**Lemma 6.2** > > See Exercise 6.1.",
        "**Proof** > > Clear.",
        "**Exercise 6.2 (Implement)** > > Do. <details> <summary><b>Hint</b></summary> Think.",
    ],
)
def test_markup_becomes_plain(prose, expected):
    assert expected in prose


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1. So\n\n   $$\n   x\n   $$ (a)\n2. By {eq}`a`", "1. So $$ x \\tag{1} $$ 2. By (1)"),
        ("- A\n\n  :::{note}\n  B\n  :::", "- A > **Note** > > B"),
        ("```{tip}\nIf $a\nb$.\n```", "> **Tip** > > If $a b$."),
        ("(top)=\n# A", "# A"),
        ("It costs \\$5, [or](x.md) \\$6.", "It costs \\$5, or \\$6."),
        ("[$[0, 1]$ and `a[0]`](x.md)", "$[0, 1]$ and `a[0]`"),
        ("~~~\n:::{figure}\n{eq}`b`\n:::\n~~~", "~~~ :::{figure} {eq}`b` ::: ~~~"),
        ("``{eq}`b` [a](x.md)``", "``{eq}`b` [a](x.md)``"),
    ],
)
def test_markup_is_read_as_the_books_build_reads_it(source, expected):
    names = {}
    plain = resolve_references(Chapter("", names).rewrite(source), names, [])
    assert plain.split() == expected.split()


def test_an_equation_stays_in_its_list_item():
    plain = Chapter("2.", {}).rewrite("1. So\n\n   $$\n   x\n   $$ (a)\n2. End")
    assert plain == "1. So\n\n   $$\n   x \\tag{2.1}\n   $$\n2. End"


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (":::{solution} ex-half\nThree.\n:::", "tag it solution"),
        (":::{figure} a.png\n:::", "cannot show {figure}"),
        ("{eq}`eq-none`", "cannot resolve {eq}`eq-none`"),
    ],
)
def test_nothing_is_written_from_a_doubtful_book(book, tmp_path, capsys, cell, message):
    copy = shutil.copytree(book, tmp_path / "book")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(cell)])
    nbformat.write(notebook, copy / "08_new.ipynb")
    assert main(["handout", str(copy), "--out", str(tmp_path / "out")]) == 1
    error = capsys.readouterr().err
    assert message in error
    assert "08_new.ipynb" in error
    assert not (tmp_path / "out").exists()


def test_the_sources_are_never_overwritten(book, tmp_path, capsys):
    assert main(["handout", str(book), "--out", str(book / "data" / "..")]) == 1
    assert "secret" in (book / "06_halves.ipynb").read_text()
    assert main(["handout", str(tmp_path / "nowhere"), "--out", str(tmp_path / "out")]) == 1
    assert "holds no notebook" in capsys.readouterr().err
