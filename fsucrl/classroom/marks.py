"""The table of marks, and its CSV file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._support.spreadsheets import write_csv
from .book import Json
from .students import Student

_LONGEST_TEXT = 500


class Mark(NamedTuple):
    """What one coded exercise earned, and why."""

    points: int
    reason: str
    out_of: int = 1


@dataclass
class Row:
    """The marks of one submission, by exercise."""

    submission: str
    chapter: str = ""
    note: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)
    student: Student = Student()
    written: dict[str, list[Json]] = field(default_factory=dict)  # her cells, by exercise number

    @property
    def total(self) -> int:
        return sum(mark.points for mark in self.marks.values())

    @property
    def out_of(self) -> int:
        return sum(mark.out_of for mark in self.marks.values())


def write_marks(rows: list[Row], path: Path) -> None:
    """Write a CSV that a spreadsheet reads as UTF-8, and in which it finds no formula."""
    by_chapter = sorted(rows, key=lambda row: row.chapter)
    columns = list(dict.fromkeys((row.chapter, name) for row in by_chapter for name in row.marks))
    header = ["submission", "chapter", "total", "out of", "note"]
    for chapter, name in columns:
        header += [f"{chapter}: {name}", f"{chapter}: {name} (reason)"]
    header += ["student", "student id", "late"]  # last, so that no released column moves
    table = []
    for row in rows:
        cells = [row.submission, row.chapter, row.total, row.out_of, row.note]
        for chapter, name in columns:
            mark = row.marks[name] if chapter == row.chapter else None
            cells += [mark.points, mark.reason] if mark else ["", ""]
        cells += [row.student.name, row.student.id, "late" if row.student.late else ""]
        table.append([_one_line(cell) if isinstance(cell, str) else cell for cell in cells])
    write_csv(path, header, table, encoding="utf-8-sig", quote_text=True)


def _one_line(text: str) -> str:
    """Make text one short line, with no control character."""
    line = " ".join(re.sub(r"[\x00-\x1f]", " ", text).split())
    return line if len(line) <= _LONGEST_TEXT else line[:_LONGEST_TEXT] + "…"
