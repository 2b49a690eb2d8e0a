"""The handouts of the real book."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from conventions import tags
from nbclient import NotebookClient

from fsucrl.classroom.grade import grade
from fsucrl.classroom.handout import write_handouts
from fsucrl.classroom.tasks import find_tasks
from fsucrl.exercises.checking import MIME_TYPE

ROOT = Path(__file__).parents[2]
BOOK = ROOT / "book"
TRIED = "06_chains.ipynb"
every_notebook = pytest.mark.parametrize("name", sorted(p.name for p in BOOK.glob("*.ipynb")))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return write_handouts(BOOK, tmp_path_factory.mktemp("handouts"))[0].parent


def sources(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@every_notebook
def test_no_solution_is_left(out, name):
    """Any line of a solution that the rest of the chapter does not have is searched for."""
    cells = nbformat.read(BOOK / name, 4).cells
    public = "\n".join(cell.source for cell in cells if "solution" not in tags(cell))
    secrets = []
    for cell in cells:
        if "solution" in tags(cell):
            wrong = cell.metadata.get("wrong", [])
            secrets += [cell.source, *([wrong] if isinstance(wrong, str) else wrong)]
    lines = {line.strip() for secret in secrets for line in secret.splitlines()}
    lines = {
        json.dumps(x, ensure_ascii=False)[1:-1] for x in lines if len(x) > 11 and x not in public
    }
    assert lines or not secrets
    book, handout = ((folder / name).read_text(encoding="utf-8") for folder in (BOOK, out))
    assert [line for line in lines if line in handout] == []
    assert not secrets or any(line in book for line in lines)
    assert not re.search(r'\w_solution\b|"solution"|"wrong":|\{solution\}|\.verify\(', handout)


@every_notebook
def test_the_code_is_the_books_without_the_solutions(out, name):
    """nbval runs the book with its stubs blank, so this much runs if it needs no solution."""
    cells = [cell for cell in nbformat.read(BOOK / name, 4).cells if cell.cell_type == "code"]
    assert sources(out / name, "code") == [c.source for c in cells if "solution" not in tags(c)]
    nbformat.validate(nbformat.read(out / name, 4))


def test_no_handout_uses_a_name_that_only_a_solution_defines(out):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", out]
    done = subprocess.run([*command, "--no-cache"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@every_notebook
def test_the_prose_is_plain_and_its_links_work(out, name):
    prose = "\n".join(sources(out / name, "markdown"))
    assert not re.findall(
        r"^[> ]*(?::::|```+\{|:\w+:|\(\S+\)=).*|\{[\w:]+\}`|\$\$ *\([\w-]+\)$", prose, re.M
    )
    links = re.findall(
        r"\]\(([^():\s]+)\)", re.sub(r"\$\$.*?\$\$|\$.*?\$|`.*?`", "", prose, flags=re.S)
    )
    assert [link for link in links if not (out / link).exists()] == []


@pytest.mark.site
@every_notebook
def test_the_numbers_are_the_sites(out, name):
    page = (ROOT / "_build" / "html" / "book" / name).with_suffix(".html")
    if not page.exists():
        pytest.skip("the book is not built: run `make book`")
    if name[0].isdigit():
        text = html.unescape(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8")))
        prose = "\n".join(sources(out / name, "markdown"))
        numbers = re.findall(r"^> \*\*(\w+ \w+\.\d+)", prose, re.M)
        numbers += [f"({tag})" for tag in re.findall(r"\\tag\{(.*?)\}", prose)]
        assert numbers
        assert [number for number in numbers if number not in text] == []


def test_a_blank_handout_runs_from_top_to_bottom(out):
    notebook = nbformat.read(out / TRIED, 4)
    NotebookClient(notebook, timeout=600).execute(cwd=str(out))
    shown = [x.get("data", {}) for cell in notebook.cells for x in cell.get("outputs", [])]
    statuses = [data[MIME_TYPE]["status"] for data in shown if MIME_TYPE in data]
    assert len(statuses) >= 2
    assert statuses == ["not attempted"] * len(find_tasks(TRIED, notebook).coded)


@pytest.mark.parametrize("name", [TRIED, *sorted(path.name for path in BOOK.glob("set*.ipynb"))])
def test_the_model_answers_get_full_marks(out, tmp_path, name):
    book, submission = (nbformat.read(folder / name, 4) for folder in (BOOK, out))
    answers = [cell.source for cell in book.cells if "wrong" in cell.metadata]
    stubs = [cell for cell in submission.cells if "exercise" in tags(cell)]
    for stub, answer in zip(stubs, answers, strict=True):
        stub.source = re.sub(r"_solution\b", "", answer.split("\ncheck_")[0])
    nbformat.write(submission, tmp_path / "answers.ipynb")
    (row,) = grade(tmp_path, BOOK, 300)
    points = re.findall(r"\bpoints=(\d+)", "".join(sources(out / name, "code")))
    assert (row.total, row.note, row.written) == (sum(map(int, points)), "", {})


@pytest.mark.parametrize("name", ["notation", "glossary", "bibliography"])
def test_an_appendix_comes_along(out, name):
    nbformat.validate(nbformat.read(out / f"{name}.ipynb", 4))
    links = [x for x in out.glob("*.ipynb") if f"]({name}.ipynb)" in x.read_text(encoding="utf-8")]
    assert links
