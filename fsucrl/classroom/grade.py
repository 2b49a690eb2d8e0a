"""Marks for a folder or a zip of submitted notebooks."""

import importlib.util
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import joblib

from ..experiments.workers import pool, pool_size
from .archives import Unpacker
from .book import Json, code, parse, read
from .intake import Submission, read_bytes, submissions
from .marks import Mark, Row
from .orders import Chapter
from .written import Questions, read_questions

LARGEST_NOTEBOOK = 100_000_000  # bytes

_INSTALLS = re.compile(r"^\s*[%!].*\b(pip3?|conda|mamba|apt|apt-get)\b.*\b(un)?install\b", re.M)


@dataclass
class _Entry:
    """A submission whose chapter is known, with its row so far."""

    submission: Submission
    row: Row
    is_blank: bool = False
    notes: list[str] = field(default_factory=list)
    is_damaged: bool = False


def grade(source: Path, book: Path, seconds: float, jobs: int = 1) -> Iterator[Row]:
    """Mark each notebook in a folder or a zip, and in the folders and zips within it."""
    if not all(map(importlib.util.find_spec, ["nbclient", "ipykernel", "ipywidgets"])):
        raise ValueError('grading needs Jupyter; in the repository, run pip install ".[classroom]"')
    everything = [Chapter.of(*item) for item in read(book, solutions=True).items()]
    chapters = {one.name: one for one in everything if one.tasks.coded or one.tasks.written}
    if not chapters:
        raise ValueError(f"{book} has no coding exercise; give the folder of the chapters, book/")
    questions = read_questions(book)
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    try:
        given = [path.stem for path in book.iterdir() if path.suffix in (".ipynb", ".md")]
        found = submissions(Unpacker(Path(scratch.name)).files(source), given)
        if not found:
            raise ValueError(f"{source} holds no notebook; give the folder of the submissions")
        entries = _without_strays([_open(one, chapters, questions) for one in found])
    except BaseException:
        scratch.cleanup()
        raise

    def rows() -> Iterator[Row]:
        with scratch:
            yield from pool(pool_size(jobs, len(entries)), return_as="generator")(
                joblib.delayed(_mark)(entry, chapters.get(entry.row.chapter), book, seconds)
                for entry in entries
            )

    return rows()


def _open(
    submission: Submission, chapters: dict[str, Chapter], questions: dict[str, Questions]
) -> _Entry:
    """Do all that needs no kernel: tell the chapter, and gather the written answers."""
    file = submission.file
    content = b"" if file.fault else read_bytes(file.path, LARGEST_NOTEBOOK + 1)
    text = content.decode(errors="replace")
    chapter = _identify(str(file.name), text, chapters)
    row = Row(str(file.name), chapter.name if chapter else "", student=submission.student)
    try:
        if len(content) > LARGEST_NOTEBOOK:
            raise ValueError(f"larger than {LARGEST_NOTEBOOK // 10**6} MB")
        notebook = parse(content)
    except ValueError as error:
        row.marks = _zeros(chapter, "The file is damaged.")
        return _Entry(
            submission, row, is_damaged=True, notes=[file.fault or f"The file is {error}."]
        )
    if not chapter:
        note = "The notebook has none of the book's exercises."
        return _Entry(submission, row, is_blank=True, notes=[note])
    if chapter.name in questions:
        row.written = questions[chapter.name].answers(notebook)
    is_blank = not chapter.own_cells(code(notebook)) and not row.written
    return _Entry(submission, row, is_blank, _remarks(notebook, chapter, chapters))


def _identify(name: str, text: str, chapters: dict[str, Chapter]) -> Chapter | None:
    """Tell the chapter from its checks, the metadata, the functions, or else the file's name."""
    functions = set(re.findall(r"(?:def|class) (\w+)", text))
    in_metadata = re.findall(r'"chapter":\s*"([^"]*)"', text)

    def evidence(chapter: Chapter) -> tuple[int, bool, float, bool]:
        exercises = chapter.tasks.coded
        checked = sum(f"check_{one}" in functions for one in exercises)
        defined = sum(one in functions for one in exercises) / max(1, len(exercises))
        return checked, chapter.name in in_metadata, defined, chapter.name in name

    best = max(chapters.values(), key=evidence)
    return best if any(evidence(best)) else None


def _remarks(notebook: Json, chapter: Chapter, chapters: dict[str, Chapter]) -> list[str]:
    """Return what the lecturer should know of a notebook, whatever its marks."""
    cells = code(notebook)
    notes = []
    if any(map(chapter.is_solution, cells)):
        notes.append("It holds cells of the book's solutions, which were not run.")
    if any(map(_INSTALLS.search, cells)):
        notes.append("Its commands to install packages were not carried out.")
    for other in chapters.values():
        names = {name for cell in cells for name in other.checked_by(cell)}
        if names and names.isdisjoint(chapter.tasks.coded) and names == set(other.tasks.coded):
            notes.append(f"It also holds the exercises of {other.name}, which were not marked.")
    return notes


def _without_strays(entries: list[_Entry]) -> list[_Entry]:
    """Leave out a student's untouched handouts and scratch notebooks, if she also has real work."""
    bundles = defaultdict(list)
    for entry in entries:
        bundles[entry.submission.bundle].append(entry)
    kept = []
    for bundle in bundles.values():
        work = [entry for entry in bundle if not entry.is_blank]
        work = work or [entry for entry in bundle if entry.row.chapter] or bundle
        versions = Counter(entry.row.chapter for entry in work)
        for entry in work:
            if entry.row.chapter and (count := versions[entry.row.chapter]) > 1:
                entry.notes.append(f"The student handed in {count} notebooks for this chapter.")
        kept += work
    return kept


def _mark(entry: _Entry, chapter: Chapter | None, book: Path, seconds: float) -> Row:
    from .submission import Marking  # it needs Jupyter, which the other commands do not

    row, notes = entry.row, list(entry.notes)
    if chapter and not entry.is_damaged:
        notebook = parse(read_bytes(entry.submission.file.path))
        marking = Marking(notebook, entry.submission.beside, chapter, seconds)
        row.marks = marking.run(book)
        notes += marking.notes()
    row.note = " ".join(notes)
    return row


def _zeros(chapter: Chapter | None, reason: str) -> dict[str, Mark]:
    coded = chapter.tasks.coded.values() if chapter else []
    return {task.name: Mark(0, reason, task.points) for task in coded}
