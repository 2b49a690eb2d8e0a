"""The marks of one submitted notebook.

A kernel runs her cells from top to bottom, with the book's checks in the places of hers. If an
answer fails, a second kernel gives it another chance, in case her notebook is out of order: it
runs the book's chapter, then her own cells, then the checks.

When a cell or a check takes the kernel down, a new kernel does everything again without it.
"""

import contextlib
import shutil
from pathlib import Path, PurePosixPath

from . import kernel
from .book import Json, code
from .marks import Mark
from .names import bound_names, free_names
from .orders import Chapter, Step, books_order, her_order, mentions

_BOOK_SECONDS = 600  # for a cell of the book's own
_MOST_LOST = 10  # cells of one submission that may be endless or take a kernel down
_USUAL_IMPORTS = "import numpy as np\nimport fsucrl as fs"
_SECOND_CHANCE = "It passes only when the book's cells run first, and then yours."


class _GivenUp(Exception):
    """Too many cells were endless or took the kernel down."""


class Marking:
    """One notebook against one chapter, with `seconds` for each cell or check."""

    def __init__(
        self, notebook: Json, beside: dict[PurePosixPath, Path], chapter: Chapter, seconds: float
    ) -> None:
        self.notebook = notebook
        self.beside = beside
        self.chapter = chapter
        self.seconds = seconds
        self.cells = code(notebook)
        self.own_cells = chapter.own_cells(self.cells)
        self.failures: dict[str, str] = {}  # by the source of the cell
        self._passed: dict[str, str] = {}  # the reason, by exercise
        self._failed: dict[str, str] = {}
        self._dropped: set[Step] = set()  # the steps that took a kernel down
        self._lost = 0

    def run(self, book: Path) -> dict[str, Mark]:
        """Return the mark of each coded exercise, and fill in `failures`."""
        coded = self.chapter.tasks.coded
        if self.own_cells and coded:
            try:
                self._run_steps(her_order(self.cells, self.chapter), book, second=False)
                if doubtful := list(filter(self._deserves_second_chance, coded)):
                    steps = books_order(self.cells, self.chapter, doubtful)
                    self._run_steps(steps, book, second=True)
            except _GivenUp:
                why = f"Given up after {_MOST_LOST} cells that were endless or killed the kernel."
                self._failed = dict.fromkeys(coded, why) | self._failed
        return {name: self._mark(name) for name in coded}

    def notes(self) -> list[str]:
        """Return a sentence for each of her cells that failed."""
        numbers = {cell: number for number, cell in enumerate(self.cells, start=1)}
        failed = sorted(
            (cell for cell in self.failures if cell in numbers), key=numbers.__getitem__
        )
        return [f"Code cell {numbers[cell]} {self.failures[cell]}." for cell in failed]

    def _deserves_second_chance(self, name: str) -> bool:
        tried = name in self._failed or any(mentions(cell, name) for cell in self.own_cells)
        return tried and name not in self._passed

    def _run_steps(self, steps: list[Step], book: Path, *, second: bool) -> None:
        while True:  # each lost kernel takes away one step, so this comes to an end
            with kernel.start(book) as python:
                self._prepare_checks(python)
                self._copy_her_files(python.folder)
                with contextlib.suppress(kernel.Lost):
                    return self._run_in(python, steps, second)

    def _prepare_checks(self, python: kernel.Kernel) -> None:
        """Give the checks the names that they need. Mostly those are only np and fs."""
        checks = {task.check: task for task in self.chapter.tasks.coded.values()}
        needed: set[str] = set()
        known = {"np", "fs"}
        for task in checks.values():
            both = f"{task.check}\n{task.hidden}"
            needed |= free_names(both) - known
            known |= bound_names(both)
        cells = self.chapter.cells if needed else list(checks)
        for cell in [_USUAL_IMPORTS, *cells]:
            exercises = self.chapter.checked_by(cell) if cell in checks else []
            try:
                python.ask_examiner("learn", cell, exercises, seconds=_BOOK_SECONDS)
                if exercises and checks[cell].hidden:  # later hidden cases may use its helpers
                    python.ask_examiner("learn", checks[cell].hidden, [], seconds=_BOOK_SECONDS)
            except (kernel.Raised, kernel.Lost) as error:
                raise self._broken_book(cell, error) from None

    def _copy_her_files(self, folder: Path) -> None:
        """Put her files beside the notebook. The book's data stays as it is."""
        for name, path in self.beside.items():
            target = folder.joinpath(*name.parts)
            with contextlib.suppress(OSError, ValueError):  # a name that this system does not allow
                if target.resolve().is_relative_to(folder.resolve()) and not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, target)

    def _run_in(self, python: kernel.Kernel, steps: list[Step], second: bool) -> None:
        waiting: list[Step] = []  # her cells that raised, and may work once the others have run
        for step in steps:
            if step in self._dropped:
                continue
            if not step.exercise:
                if not self._run_cell(python, step):
                    waiting.append(step)
                continue
            while second and waiting:
                still = [cell for cell in waiting if not self._run_cell(python, cell)]
                waiting = still if len(still) < len(waiting) else []
            self._run_check(python, step, second)

    def _run_cell(self, python: kernel.Kernel, step: Step) -> bool:
        """Run a cell, and say if there is no more to gain by running it again."""
        source = step.source
        try:
            python.run(source, _BOOK_SECONDS if step.trusted else self._seconds_for(source))
        except (kernel.Raised, kernel.Lost) as error:
            if step.trusted:
                raise self._broken_book(source, error) from None
            self.failures[source] = str(error)
            self._count_loss(step, error)
            return isinstance(error, kernel.Stopped)
        self.failures.pop(source, None)
        return True

    def _seconds_for(self, source: str) -> float:
        """Allow a given cell more time, since the first use of the package compiles it."""
        return max(self.seconds, 120) if self.chapter.gives(source) else self.seconds

    def _run_check(self, python: kernel.Kernel, step: Step, second: bool) -> None:
        name = step.exercise
        task = self.chapter.tasks.coded[name]
        hidden = "" if name in self._passed else task.hidden
        try:
            outcomes = python.ask_examiner(
                "examine", name, task.check, hidden, step.shares, seconds=self.seconds
            )
        except (kernel.Raised, kernel.Lost) as error:
            self._failed.setdefault(name, f"Trying {name} {error}.")
            self._count_loss(step, error)
            return
        outcome = outcomes[-1] if outcomes else {"status": "wrong", "reason": "No verdict came."}
        if outcome["status"] == "correct":
            self._passed.setdefault(name, _SECOND_CHANCE if second else outcome["reason"])
            return
        attempted = outcome["status"] == "wrong" or f"which {name} needs" in outcome["reason"]
        # She is told what she saw herself: the last outcome in her own order.
        if attempted and not (second and name in self._failed):
            self._failed[name] = outcome["reason"]

    def _count_loss(self, step: Step, error: Exception) -> None:
        """After a step that was endless or took the kernel down, see that it is not repeated."""
        if not isinstance(error, kernel.Stopped | kernel.Lost):
            return
        self._lost += 1
        if self._lost >= _MOST_LOST:
            raise _GivenUp
        if isinstance(error, kernel.Lost):
            self._dropped.add(step)
            raise error

    def _broken_book(self, cell: str, error: Exception) -> ValueError:
        return ValueError(
            f"the book's own cell {cell[:50]!r} in {self.chapter.name} {error}; "
            "install what the chapter needs, as in requirements.txt"
        )

    def _mark(self, name: str) -> Mark:
        points = self.chapter.tasks.coded[name].points
        if name in self._passed:
            return Mark(points, self._passed[name], points)
        return Mark(0, self._failed.get(name) or self._why_no_answer(name), points)

    def _why_no_answer(self, name: str) -> str:
        for cell, why in reversed(self.failures.items()):
            if cell in self.own_cells and mentions(cell, name):
                return f"Its cell {why}."
        for cell in self.notebook["cells"]:
            kind = cell.get("cell_type")
            is_code = f"def {name}(" in cell["source"] or f"class {name}" in cell["source"]
            if kind in ("markdown", "raw") and is_code:
                return f"{name} is in a {kind.capitalize()} cell, which does not run."
        return "Not attempted."
