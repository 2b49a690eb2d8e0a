"""Written answers, and the pages that show them."""

import json

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from fsucrl.classroom.feedback import write_feedback
from fsucrl.classroom.handout import write_handouts
from fsucrl.classroom.marks import Mark, Row
from fsucrl.classroom.rendering import cells_html
from fsucrl.classroom.students import Student
from fsucrl.classroom.written import ELSEWHERE, read_questions

ATTACK = '<script>alert(1)</script><img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def essays(tmp_path_factory):
    """Return a book with the written exercises 4.1, 4.2 (a) and 4.2 (b)."""

    def answer():
        return new_markdown_cell("**Your answer.** Write it here.", metadata={"tags": ["answer"]})

    cells = [
        new_markdown_cell(":::{exercise} One [warm-up, 1 point]\nSee [this](notation.md).\n:::"),
        answer(),
        new_markdown_cell("More of the chapter."),
        new_markdown_cell(":::{exercise} Two [hard, 5 points]\nThink.\n:::"),
        new_markdown_cell("**Part (a)** [2 points] First."),
        answer(),
        new_markdown_cell("**Part (b)** [3 points] Second."),
        answer(),
    ]
    folder = tmp_path_factory.mktemp("essays")
    nbformat.write(new_notebook(cells=cells), folder / "04_essays.ipynb")
    (folder / "notation.md").write_text("# Notation")
    return folder


def gathered(essays, notebook):
    answers = read_questions(essays)["04_essays"].answers(notebook)
    return {number: [cell["source"] for cell in cells] for number, cells in answers.items()}


@pytest.mark.parametrize("keeps_ids", [True, False])
@pytest.mark.parametrize("from_handout", [True, False])
def test_answers_are_found_wherever_they_are_typed(essays, tmp_path, keeps_ids, from_handout):
    write_handouts(essays, tmp_path)
    notebook = nbformat.read((tmp_path if from_handout else essays) / "04_essays.ipynb", 4)
    cells = notebook.cells
    for cell in [] if keeps_ids else cells:
        del cell["id"]
    assert gathered(essays, notebook) == {}
    cells[1].source = "In place of the prompt."
    cells[5].source += "\n\nUnder the prompt."
    cells.append({"cell_type": "markdown", "source": "## Exercise 4.1\nAn afterthought."})
    cells.insert(8, {"cell_type": "code", "source": "plot()"})
    cells.insert(3, {"cell_type": "markdown", "source": "A remark."})
    assert gathered(essays, notebook) == {
        "4.1": ["In place of the prompt.", "## Exercise 4.1\nAn afterthought."],
        "4.2 (a)": ["Under the prompt."],
        "4.2 (b)": ["plot()"],
        ELSEWHERE: ["A remark."],
    }


def test_what_students_type_stays_text(essays, tmp_path):
    text = f"{ATTACK} $x {ATTACK}$ ![{ATTACK}](http://localhost/a.png) [a](javascript:alert(1))"
    outputs = [{"text": ATTACK}, {"data": {"text/html": ATTACK, "image/png": f'">{ATTACK}'}}, 3]
    cells = [
        {"cell_type": "markdown", "source": text, "attachments": []},
        {"cell_type": "code", "source": ATTACK, "outputs": outputs},
    ]
    rows = [
        Row(ATTACK, "04_essays", ATTACK, student=Student(name), written={"4.1": cells})
        for name in (ATTACK, "../../ann", "Ann", "\ud800" * 300)
    ]
    write_feedback(rows, essays, tmp_path / "out")
    pages = list(tmp_path.rglob("*.html"))
    assert {page.parent.name for page in pages} == {"students", "written"}
    assert len({page.name.casefold() for page in pages}) == 5
    for page in pages:
        content = page.read_text(encoding="utf-8")
        assert not [x for x in ("<script>", "<img", 'href="javascript') if x in content]
        assert "&lt;script&gt;" in content


def test_pictures_and_formulas_are_shown():
    pasted = {"my plot.png": {"image/png": "QUJD"}}
    cells = [
        {"cell_type": "markdown", "source": "$a<b$ ![](<attachment:my plot.png>)"},
        {"cell_type": "code", "source": "", "outputs": [{"data": {"image/png": ["RE\n", "VG"]}}]},
    ]
    cells[0]["attachments"] = pasted
    page = cells_html(json.loads(json.dumps(cells)))
    assert r"\(a&lt;b\)" in page
    assert 'src="data:image/png;base64,QUJD"' in page
    assert 'src="data:image/png;base64,REVG"' in page


def test_a_student_is_told_her_marks_and_nobody_elses(book, tmp_path):
    rows = [
        Row("a", "06_halves", marks={"half": Mark(0, "Too big.", 2)}, student=Student("Ann", "1")),
        Row("b", "07_signs", marks={"negate": Mark(1, "Good.")}, student=Student("Ann", "1")),
        Row("c", "07_signs", marks={"negate": Mark(0, "Bad.")}, student=Student("Ann", "2")),
    ]
    write_feedback(rows, book, tmp_path)
    page = (tmp_path / "students" / "Ann-1.html").read_text(encoding="utf-8")
    assert "Exercise 6.1, <code>half</code>: 0 of 2" in page
    assert "Too big." in page and "Good." in page and "Bad." not in page
