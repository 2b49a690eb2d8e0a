"""Zips and folders: what gets a row, whose it is, and what lies beside it."""

import io
import zipfile
from pathlib import PurePosixPath

import pytest

from fsucrl.classroom import archives
from fsucrl.classroom.archives import Unpacker
from fsucrl.classroom.intake import submissions
from fsucrl.classroom.students import Student, owner

NOTEBOOK = '{"cells": [{"cell_type": "code", "source": ""}]}'
pytestmark = pytest.mark.filterwarnings("ignore:.*not a notebook")


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def take(tmp_path):
    def run(files):
        (tmp_path / "deep" / "scratch").mkdir(parents=True)
        (tmp_path / "in.zip").write_bytes(zipped(files))
        found = Unpacker(tmp_path / "deep" / "scratch").files(tmp_path / "in.zip")
        return submissions(found, ["06_halves"])

    return run


@pytest.mark.parametrize(
    ("name", "student", "own_name"),
    [
        ("doejane_41_8821_06_halves.ipynb", ("doejane", "41"), "06_halves.ipynb"),
        ("doejane_LATE_41_8821_a.zip/b/c.py", ("doejane", "41", True), "a.zip/b/c.py"),
        ("export/doe--jane_late_41_8821_1_200_a.py", ("doe--jane", "41", True), "1_200_a.py"),
        ("李明_41_8821_a.ipynb", ("李明", "41"), "a.ipynb"),
        ("Zoë O'Neil_7_assignsubmission_file_/a.ipynb", ("Zoë O'Neil", "7"), "a.ipynb"),
        ("Zoë O'Neil_7_assignsubmission_file/a.ipynb", ("Zoë O'Neil", "7"), "a.ipynb"),
        ("Zoë O'Neil_7_assignsubmission_file_a.ipynb", ("Zoë O'Neil", "7"), "a.ipynb"),
        (". Singh_7_assignsubmission_file_/a.ipynb", (". Singh", "7"), "a.ipynb"),
        ("homework_2026_12_jane.ipynb", None, "homework_2026_12_jane.ipynb"),
        ("__MACOSX/._doe_41_8821_a.ipynb", None, "__MACOSX/._doe_41_8821_a.ipynb"),
    ],
)
def test_a_name_shows_its_student(name, student, own_name):
    assert owner(PurePosixPath(name)) == (student and Student(*student), PurePosixPath(own_name))


def test_each_student_has_her_own_files(take):
    ann, bob = take(
        {
            "ann_1_100_a.ipynb": NOTEBOOK,
            "ann_1_101_mine-2.py": "ann",
            "ann_1_102_a.ipynb - Colab.pdf": "%PDF",
            "bob_2_103_a.ipynb.zip": zipped({"work\\a.ipynb": NOTEBOOK, "work\\lib\\x.py": "x"}),
            "bob_2_104_mine.py": "bob",
        }
    )
    assert ann.beside[PurePosixPath("mine.py")].read_text() == "ann"
    assert bob.beside[PurePosixPath("mine.py")].read_text() == "bob"
    assert PurePosixPath("lib/x.py") in bob.beside
    assert str(bob.file.name) == "bob_2_103_a.ipynb.zip/work/a.ipynb"


def test_an_ordinary_folder(take):
    found = take(
        {
            "all/ann.ipynb": NOTEBOOK,
            "all/Bob/draft 2.ipynb": NOTEBOOK,
            "all/Bob/mine.py": "",
            "all/Cy/06_halves.ipynb": NOTEBOOK,
            "all/Cy/07.ipynb.txt": NOTEBOOK,
            "all/Di.ipynb.zip": zipped({"06_halves.ipynb": NOTEBOOK, "__MACOSX/._a.ipynb": "x"}),
            "all/ann.ipynb - Colab.pdf": "%PDF",
            "all/ann.ipynb.html": "<html>",
            "all/essay.docx": zipped({"a.ipynb": NOTEBOOK}),
        }
    )
    assert [one.student.name for one in found] == ["Bob", "Cy", "07", "Di", "ann"]
    assert [len(one.beside) for one in found] == [1, 0, 0, 0, 0]


def test_a_student_with_no_notebook_is_named(take):
    with pytest.warns(UserWarning, match="Ann Lee handed in no notebook, only a.pdf"):
        assert take({"Ann Lee_1_assignsubmission_file_/a.pdf": "%PDF"}) == []


def test_a_zip_writes_only_in_its_folder(take, tmp_path):
    names = ["../a.ipynb", "..\\..\\b.ipynb", f"{tmp_path}/c.ipynb", "d/../../../e.ipynb"]
    found = take(dict.fromkeys(names, NOTEBOOK))
    assert len(found) == 4
    assert not [one for one in found if ".." in one.file.name.parts or one.file.name.is_absolute()]
    written = {path.parent for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {tmp_path, tmp_path / "deep" / "scratch"}
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["in.zip"]


def test_one_bad_zip_stops_nobody_else(take, monkeypatch):
    monkeypatch.setattr(archives, "MOST_BYTES_EACH", 10_000)
    nested = NOTEBOOK
    for name in "a.ipynb", "b.zip", "c.zip", "d.zip":
        nested = zipped({name: nested})
    found = take(
        {
            "a.zip": zipped({"big.ipynb": " " * 10_001}),
            "b.zip": zipped({"b.ipynb": NOTEBOOK})[:-30],
            "c.zip": nested,
            "d.zip": zipped({"d.ipynb": NOTEBOOK}),
        }
    )
    faults = [one.file.fault for one in found]
    assert "more than 0.01 MB" in faults[0]
    assert "cannot be unpacked" in faults[1]
    assert "more than 3 deep" in faults[2]
    assert faults[3] == ""


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_FILES"])
def test_a_huge_zip_is_refused_before_it_is_unpacked(take, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 2)
    with pytest.raises(ValueError, match="mark fewer at a time"):
        take(dict.fromkeys(["a.ipynb", "b.ipynb", "c.ipynb"], NOTEBOOK))
    assert list((tmp_path / "deep" / "scratch").iterdir()) == []


def test_what_is_no_zip_is_named(tmp_path):
    (tmp_path / "a.rar").write_text("Rar!")
    with pytest.raises(ValueError, match="a.rar cannot be unpacked .* a folder or a zip"):
        Unpacker(tmp_path).files(tmp_path / "a.rar")
    with pytest.raises(ValueError, match="does not exist"):
        Unpacker(tmp_path).files(tmp_path / "b.zip")
