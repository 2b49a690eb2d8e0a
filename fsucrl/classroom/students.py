"""Whose file is this? Canvas and Moodle say so in the names that they export."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

# As in "doejane_LATE_4021_88213_answers.ipynb": the student's number, then the upload's.
_CANVAS = re.compile(
    r"(?P<name>[^A-Z\s]+?)_(?P<late>(?:LATE|late)_)?(?P<id>[1-9]\d*)_[1-9]\d{2,}_(?P<rest>.+)"
)
# As in "Jane Doe_4021_assignsubmission_file_", which is a folder or the start of a file's name.
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)")


class Student(NamedTuple):
    """A student, as far as the names of her files tell."""

    name: str = ""
    id: str = ""  # empty unless Canvas or Moodle gave one
    late: bool = False


def owner(name: PurePosixPath) -> tuple[Student | None, PurePosixPath]:
    """Return the student that an exported name shows, if any, and the name that she gave."""
    for index, part in enumerate(name.parts):
        if part == "__MACOSX" or part.startswith("._"):
            break
        if found := _MOODLE.fullmatch(part) or _CANVAS.fullmatch(part):
            student = Student(found["name"], found["id"], bool(found.groupdict().get("late")))
            return student, PurePosixPath(found["rest"], *name.parts[index + 1 :])
    return None, name


def before_renaming(name: PurePosixPath) -> PurePosixPath:
    """Return ``mine.py`` for ``mine-2.py``, which is what Canvas calls a file handed in again."""
    return name.with_name(re.sub(r"(?<=.)-\d+(?=\.\w+$)", "", name.name))
