"""Sorting what was handed in: the notebooks, whose they are, and the files beside each."""

import codecs
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from .archives import File
from .students import Student, before_renaming, owner

_NEVER_NEEDED = (".pdf", ".html", ".docx", ".pyc", ".mp4")


@dataclass
class Submission:
    """One notebook, or a zip that could not be unpacked."""

    file: File
    student: Student
    bundle: str  # the same for all that one student is known to have handed in
    beside: dict[PurePosixPath, Path] = field(default_factory=dict)  # by the names that she used


def submissions(files: list[File], book_names: Collection[str]) -> list[Submission]:
    """Return a submission for each notebook, and warn of the files that belong to none."""
    by_student: dict[Student | None, dict[File, PurePosixPath]] = defaultdict(dict)
    for file in files:
        student, own_name = owner(file.name)
        if own_name.parts and not _is_hidden(own_name):
            by_student[student][file] = own_name
    found = list(_of_nobody_known(list(by_student.pop(None, {})), book_names))
    for student, own_names in by_student.items():
        assert student is not None
        found += _of_student(student, own_names)
    return sorted(found, key=lambda submission: submission.file.name)


def read_bytes(path: Path, size: int = -1) -> bytes:
    """Return a file's first bytes, by default all. A file that cannot be read counts as empty."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def _of_student(student: Student, own_names: dict[File, PurePosixPath]) -> list[Submission]:
    """Sort out the files of a student whom Canvas or Moodle names."""
    found = []
    for notebook in filter(_is_work, own_names):
        folder = own_names[notebook].parent
        beside = {name.relative_to(folder): file.path for file, name in _under(folder, own_names)}
        for file, name in own_names.items():  # she may have zipped only some of her files
            if len([part for part in name.parts if not part.lower().endswith(".zip")]) == 1:
                beside.setdefault(PurePosixPath(name.name), file.path)
        for name in sorted(beside, reverse=True):
            beside.setdefault(before_renaming(name), beside[name])
        found.append(Submission(notebook, student, f"{student.name} {student.id}", _useful(beside)))
    if not found:
        names = ", ".join(map(str, own_names.values()))
        warnings.warn(f"{student.name} handed in no notebook, only {names}", stacklevel=1)
    return found


def _of_nobody_known(files: list[File], book_names: Collection[str]) -> Iterator[Submission]:
    """Sort out an ordinary folder, in which several students' notebooks may lie side by side."""
    notebooks = list(filter(_is_work, files))
    notebooks_under = Counter(folder for file in notebooks for folder in file.name.parents)
    by_folder: dict[PurePosixPath, dict[PurePosixPath, Path]] = defaultdict(dict)
    for file in set(files) - set(notebooks):
        # A file goes with the nearest notebooks above it, and not into another student's folder.
        folder = next((up for up in file.name.parents if notebooks_under[up]), PurePosixPath())
        by_folder[folder][file.name.relative_to(folder)] = file.path
    for file in files:
        if file not in notebooks and file.name.suffix != ".py" and "data" not in file.name.parts:
            warnings.warn(f"{file.name} is not a notebook, and gets no row", stacklevel=1)
    for file in notebooks:
        name = _guess_name(file.name, notebooks_under, book_names)
        zips = [folder for folder in file.name.parents if folder.suffix.lower() == ".zip"]
        # Handouts that kept their names in one folder are one student's.
        alone = file.name.parent if file.name.stem in book_names else file.name
        bundle = str(zips[0] if zips else alone)
        yield Submission(file, Student(name), bundle, _useful(by_folder[file.name.parent]))


def _guess_name(
    name: PurePosixPath, notebooks_under: Counter[PurePosixPath], book_names: Collection[str]
) -> str:
    """Return the name of a folder that is hers alone, or else of her file."""
    own_folders = [folder for folder in name.parents[:-1] if notebooks_under[folder] == 1]
    kept_its_name = name.stem in book_names
    if own_folders:
        name = own_folders[-1]
    elif kept_its_name:
        name = name.parent
    return name.name.partition(".ipynb")[0].removesuffix(".zip")


def _under(
    folder: PurePosixPath, own_names: dict[File, PurePosixPath]
) -> list[tuple[File, PurePosixPath]]:
    return [(file, name) for file, name in own_names.items() if folder in name.parents]


def _useful(beside: dict[PurePosixPath, Path]) -> dict[PurePosixPath, Path]:
    return {name: path for name, path in beside.items() if name.suffix.lower() not in _NEVER_NEEDED}


def _is_hidden(name: PurePosixPath) -> bool:
    hidden = (".", "__MACOSX", "__pycache__", "site-packages")
    return any(part.startswith(hidden) for part in name.parts)


def _is_work(file: File) -> bool:
    """Say whether a file gets a row. A notebook is known by its name or by its first bytes."""
    if file.fault or file.name.suffix.lower() == ".ipynb":
        return True
    start = read_bytes(file.path, 2000).removeprefix(codecs.BOM_UTF8).lstrip()
    is_json = start.startswith(b"{")
    has_cells = b'"cell_type"' in start or b'"nbformat"' in start
    return is_json and (has_cells or ".ipynb" in file.name.name.lower())
