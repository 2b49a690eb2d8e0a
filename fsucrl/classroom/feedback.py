"""Pages to read after marking: one for each student, and the written answers by exercise."""

import re
from collections import Counter, defaultdict
from html import escape
from pathlib import Path

from .book import read
from .marks import Row
from .rendering import cells_html, copy_mathjax, markdown_html, write_page
from .tasks import Tasks, find_tasks
from .written import ELSEWHERE, Questions, read_questions

_LONGEST_REASON = 2_000
_LONGEST_FILE_NAME = 60  # characters, each of which may take four bytes


def write_feedback(rows: list[Row], book: Path, out: Path) -> None:
    """Write ``students/NAME.html`` for each student, and ``written/CHAPTER.html`` for marking."""
    tasks = {name: find_tasks(name, notebook) for name, notebook in read(book).items()}
    for file_name, own_rows in _by_student(rows).items():
        body = [_report(row, tasks.get(row.chapter, Tasks())) for row in own_rows]
        title = f"Feedback for {_who(own_rows[0])}"
        write_page(out / "students" / f"{file_name}.html", title, body)
    for chapter, questions in read_questions(book).items():
        own_rows = [row for row in rows if row.chapter == chapter]
        if own_rows and questions.tasks:
            has_mathjax = copy_mathjax(out / "written")
            body = _written_answers(own_rows, questions)
            title = f"Written answers: {chapter}"
            write_page(out / "written" / f"{chapter}.html", title, body, mathjax=has_mathjax)


def _who(row: Row) -> str:
    return row.student.name or row.submission


def _by_student(rows: list[Row]) -> dict[str, list[Row]]:
    """Group the rows under file names that differ, even where capitals count for nothing.

    Only Canvas and Moodle say for certain that two notebooks are by the same student.
    """
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        groups[(row.student.name, row.student.id) if row.student.id else index].append(row)
    named = {}
    uses: Counter[str] = Counter()
    for group in groups.values():
        words = re.findall(r"\w+", _who(group[0])[:_LONGEST_FILE_NAME]) or ["student"]
        name = "-".join(filter(None, [*words, group[0].student.id[:20]]))
        uses[name.casefold()] += 1
        count = uses[name.casefold()]
        named[name if count == 1 else f"{name} ({count})"] = group
    return named


def _report(row: Row, tasks: Tasks) -> str:
    """Return what a student is told of one notebook."""
    parts = [
        f"<h2>{escape(row.chapter or row.submission)}</h2>",
        f'<p class="quiet">{escape(row.submission)}</p>',
    ]
    if row.marks:
        parts.append(f"<p><b>Coded exercises: {row.total} of {row.out_of} points.</b></p>")
    for name, mark in row.marks.items():
        number = tasks.coded[name].number
        label = f"Exercise {escape(number)}, " if number else ""
        kind, sign = ("right", "✓") if mark.points else ("wrong", "✗")
        parts.append(
            f'<section class="{kind}"><h3>{sign} {label}<code>{escape(name)}</code>: '
            f"{mark.points} of {mark.out_of}</h3>"
            f'<p class="typed">{escape(mark.reason[:_LONGEST_REASON])}</p></section>'
        )
    if tasks.written:
        points = sum(task.points for task in tasks.written)
        found = [task.number for task in tasks.written if task.number in row.written]
        missing = [task.number for task in tasks.written if task.number not in row.written]
        parts.append(f"<p><b>Written exercises: {points} points, marked separately.</b></p>")
        for words, numbers in ("Answers were found for", found), ("None was found for", missing):
            if numbers:
                parts.append(f"<p>{words} {escape(', '.join(numbers))}.</p>")
    if row.note:
        parts.append(f'<h3>Notes</h3><p class="typed">{escape(row.note[:_LONGEST_REASON])}</p>')
    return "\n".join(parts)


def _written_answers(rows: list[Row], questions: Questions) -> list[str]:
    """Return a section for each written exercise: its statement, then every student's answer."""
    links = [
        f'<a href="#q{index}">{escape(number)}</a>' for index, number in enumerate(questions.tasks)
    ]
    parts = [f"<nav>Exercises: {' · '.join(links)}</nav>"]
    for index, (number, task) in enumerate(questions.tasks.items()):
        statement = task.cells[0]["source"].partition("<details>")[0]
        parts.append(f'<h2 id="q{index}">Exercise {escape(number)}, out of {task.points}</h2>')
        parts.append(f'<div class="statement">{markdown_html(statement)}</div>')
        parts += _answers_to(number, rows)
        if silent := [_who(row) for row in rows if number not in row.written]:
            parts.append(f'<p class="quiet">No answer from: {escape(", ".join(silent))}.</p>')
    if others := _answers_to(ELSEWHERE, rows):
        parts += ["<h2>Text that comes under no written exercise</h2>", *others]
    return parts


def _answers_to(number: str, rows: list[Row]) -> list[str]:
    return [
        f'<section><h3>{escape(_who(row))} <span class="quiet">{escape(row.submission)}</span></h3>'
        f"{cells_html(row.written[number])}</section>"
        for row in rows
        if number in row.written
    ]
