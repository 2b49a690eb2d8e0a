"""A made-up class of sixty untidy submissions gets the marks that each deserves."""

import csv
import re

import made_up_class
import nbformat
import pytest
from made_up_class import CHAPTER, POINTS, as_zip, canvas, moodle

from fsucrl.cli import main


@pytest.mark.parametrize("export", [canvas, moodle])
@pytest.mark.parametrize("third", range(3))
def test_each_gets_what_she_deserves(tmp_path, export, third):
    """The class is marked twenty at a time, so that the work can be shared among processes."""
    book, handouts, out = tmp_path / "book", tmp_path / "handouts", tmp_path / "marks.csv"
    book.mkdir()
    nbformat.write(made_up_class.chapter(), book / f"{CHAPTER}.ipynb")
    assert main(["handout", str(book), "--out", str(handouts)]) == 0
    everyone = list(made_up_class.students((handouts / f"{CHAPTER}.ipynb").read_bytes()))
    assert len(everyone) == 60
    files, deserved = {}, {}
    for number, uploads, marks in everyone[third::3]:
        for file_name, content in uploads.items():
            name, exported = export(number, file_name)
            files[exported] = content
        deserved[name] = marks
    (tmp_path / "in.zip").write_bytes(as_zip(files))

    assert main(["grade", str(tmp_path / "in.zip"), "--book", str(book), "--out", str(out)]) == 0
    with out.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    given = {row["student"]: {x: int(row[f"{CHAPTER}: {x}"]) for x in POINTS} for row in rows}
    assert given == deserved
    assert len(rows) == 20
    for row in rows:
        assert (int(row["total"]), row["out of"]) == (sum(deserved[row["student"]].values()), "6")
        assert bool(row["late"]) == (export is canvas and int(row["student id"]) % 7 == 0)

    pages = tmp_path / "marks-feedback"
    assert len(list((pages / "students").iterdir())) == 20
    page = (pages / "written" / f"{CHAPTER}.html").read_text(encoding="utf-8")
    first_question = page.split("<h2")[1]
    answers = re.findall(r"<h3>\D+(\d+) .*?<p>Reason (\d+)\.</p>", first_question)
    assert sorted(answers) == sorted((row["student id"],) * 2 for row in rows)
