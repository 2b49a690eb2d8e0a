"""What a chapter asks for: its coded exercises, and its written ones."""

import re
from dataclasses import dataclass, field

from .book import Json, chapter_mark, tags

_CHECK = re.compile(r"""\bcheck\(\s*(?:name\s*=\s*)?["'](\w+)["']""")
_CHECK_POINTS = r"""\bcheck\(\s*["']{name}["'](?:(?!\ndef ).)*?\bpoints\s*=\s*(\d+)"""
_HIDDEN = re.compile(r"@check_(\w+)\.hidden\b")
_TITLE = re.compile(r"^[:`]{3,}\{exercise\}(.*)", re.M)
_PART = re.compile(r"\*\*Part (\([a-z]\))(.*)")
_POINTS = re.compile(r"\b(\d+) points?\]")


@dataclass
class Coded:
    """An exercise, or a part of one, that a check marks."""

    name: str  # which the answer must define
    number: str  # such as "6.2 (a)"; empty if no statement comes before it
    points: int
    check: str  # the source of the check's cell
    hidden: str = ""  # the source of the cell of hidden cases


@dataclass
class Written:
    """An exercise, or a part of one, that the lecturer marks."""

    number: str
    points: int
    cells: list[Json]  # from its statement to the cell for its answer


@dataclass
class Tasks:
    """The tasks of a notebook, in its order."""

    coded: dict[str, Coded] = field(default_factory=dict)  # by name
    written: list[Written] = field(default_factory=list)


def find_tasks(name: str, notebook: Json) -> Tasks:
    """Return the tasks of the notebook called `name`, with the hidden cases that it has."""
    mark = chapter_mark(name)
    tasks = Tasks()
    count = 0
    exercise = number = heading = ""
    since_heading: list[Json] = []
    for cell in notebook["cells"]:
        source = cell["source"]
        is_text = cell.get("cell_type") == "markdown"
        if is_text and (titles := _TITLE.findall(source)):
            count += len(titles)
            exercise = number = f"{mark}.{count}" if mark else str(count)
            heading, since_heading = titles[-1], []
        elif is_text and (part := _PART.match(source)):
            number = f"{exercise} {part[1]}"
            heading, since_heading = part[2], []
        since_heading.append(cell)

        if "answer" in tags(cell):
            points = _POINTS.search(heading)
            tasks.written.append(Written(number, int(points[1]) if points else 0, since_heading))
            since_heading = []
        elif "check" in tags(cell):
            for one in checked_names(source):
                points = re.search(_CHECK_POINTS.format(name=one), source, re.S)
                tasks.coded[one] = Coded(one, number, int(points[1]) if points else 1, source)
        elif "hidden" in tags(cell):
            for one in _HIDDEN.findall(source):
                if one not in tasks.coded:
                    raise ValueError(f"{name} has hidden cases for {one} before any check of it")
                tasks.coded[one].hidden = source
    return tasks


def checked_names(source: str) -> list[str]:
    """Return the exercises that a cell checks."""
    return _CHECK.findall(source)
