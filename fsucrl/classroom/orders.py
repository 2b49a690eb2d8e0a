"""The two orders in which the grader may run a submission's cells and the book's checks."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .book import Json, code, tags, without_solutions
from .names import bound_names
from .tasks import Tasks, checked_names, find_tasks


class Step(NamedTuple):
    """A cell to run, or an exercise to check."""

    source: str = ""
    exercise: str = ""
    trusted: bool = False  # a cell that only the book's cells precede, so that it must work
    shares: bool = False  # a check that stands for her own copy of it


@dataclass
class Chapter:
    """A notebook of the book, as the grader needs it."""

    name: str
    tasks: Tasks
    cells: list[str]  # the code that a student is given, with the stubs and the checks
    solutions: set[str]

    @cached_property
    def _given(self) -> set[str]:
        return set(map(tidy, self.cells))

    @classmethod
    def of(cls, name: str, notebook: Json) -> "Chapter":
        secret = [cell for cell in notebook["cells"] if "solution" in tags(cell)]
        solutions = set(map(tidy, code({"cells": secret})))
        cells = code(without_solutions(notebook))
        return cls(name, find_tasks(name, notebook), cells, solutions)

    def checked_by(self, source: str) -> list[str]:
        """Return the exercises of this chapter that a cell checks."""
        return [name for name in checked_names(source) if name in self.tasks.coded]

    def gives(self, source: str) -> bool:
        """Say whether a cell is one that the student was given, unchanged."""
        return tidy(source) in self._given

    def is_solution(self, source: str) -> bool:
        """Say whether a cell is one of the book's solutions, which earn a student nothing."""
        return tidy(source) in self.solutions

    def own_cells(self, cells: list[str]) -> list[str]:
        """Return the cells that the student added or changed."""
        new = [cell for cell in cells if cell.strip() and not self.gives(cell)]
        return [cell for cell in new if not self.is_solution(cell)]


def her_order(cells: list[str], chapter: Chapter) -> list[Step]:
    """Her cells from top to bottom, with each of the book's checks where she has that check."""
    cells = [cell for cell in cells if cell.strip() and not chapter.is_solution(cell)]
    checked = {name for cell in cells for name in chapter.checked_by(cell)}
    # A check that she deleted comes after her last definition, or else at the end.
    place = {name: len(cells) - 1 for name in chapter.tasks.coded if name not in checked}
    for index, cell in enumerate(cells):
        if not chapter.gives(cell):
            place |= dict.fromkeys(bound_names(cell) & set(place), index)

    steps = []
    trusted = True
    for index, cell in enumerate(cells):
        trusted = trusted and [tidy(cell)] == list(map(tidy, chapter.cells[index : index + 1]))
        names = chapter.checked_by(cell)
        is_books_check = bool(names) and chapter.gives(cell)
        if not is_books_check:
            steps.append(Step(cell, trusted=trusted))
        steps += [Step(exercise=name, shares=is_books_check) for name in names]
        steps += [Step(exercise=name) for name in place if place[name] == index]
    return steps


def books_order(cells: list[str], chapter: Chapter, exercises: Collection[str]) -> list[Step]:
    """The book's whole chapter, then her own cells, then the checks of some exercises."""
    steps = [Step(cell, trusted=True) for cell in chapter.cells]
    steps += [Step(cell) for cell in chapter.own_cells(cells)]
    return steps + [Step(exercise=name) for name in exercises]


def mentions(source: str, name: str) -> bool:
    """Say whether a cell may be meant to define `name`, even if it cannot be parsed."""
    defines = rf"\b(def|class|import)\b[^\n]*\b{name}\b|^\s*{name}\s*=|\bimport\s+\*|^\s*%run\b"
    return name in bound_names(source) or bool(re.search(defines, source, re.M))


def tidy(source: str) -> str:
    """Return a cell's source without the white space that an editor may add or remove."""
    return "\n".join(line.rstrip() for line in source.strip().splitlines())
