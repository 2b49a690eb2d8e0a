"""Trying an answer, and reporting the outcome to a reader and to the grader."""

import html
import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from .._support.display import publish
from . import forbidding
from .frames import CHECK_CELLS, raised_by_check, readers_line
from .watching import Calls, describe

Test = Callable[[Any], object]

# A check also displays its outcome as JSON of this type, for programs to read.
MIME_TYPE = "application/vnd.fsucrl.check+json"
HIDDEN_FAILURE = "It passes the visible cases, but not a hidden one."


class _Look(NamedTuple):
    sign: str
    colour: str


_LOOKS = {
    "correct": _Look("✓", "#009e73"),
    "wrong": _Look("✗", "#d55e00"),
    "not attempted": _Look("○", "#8c959f"),
}


@dataclass(frozen=True)
class Outcome:
    """What a check found: the exercise's name, a status, and the reason for it."""

    exercise: str
    status: Literal["correct", "wrong", "not attempted"]
    reason: str


class Check:
    """An exercise's name, its points and its tests, as made by :func:`check`."""

    def __init__(self, name: str, test: Test, points: int | None, forbid: Sequence[Any]) -> None:
        self._exercise = name
        self._test = test
        self._points = points
        self._forbidden = forbidding.expand(forbid)
        self._hidden: Test | None = None
        self.passed = False
        _remember_cell(test)

    def hidden(self, test: Test) -> Test:
        """Decorate a second test, which only :meth:`verify` and the grader run."""
        self._hidden = test
        _remember_cell(test)
        return test

    def verify(self, solution: Any) -> None:
        """Raise unless the model solution passes. It is silent, so no one takes it for a mark."""
        self._try(self._test, solution, Calls())
        if self._hidden:
            self._try(self._hidden, solution, Calls())

    def _judge(self, answer: Any) -> Outcome:
        """Try an answer on all the cases, silently. None stands for no answer."""
        outcome = self._judge_by(self._test, answer)
        return self._judge_hidden(answer) if outcome.status == "correct" else outcome

    def _judge_hidden(self, answer: Any) -> Outcome:
        """Try an answer that has passed the visible cases on the hidden ones, if there are any."""
        if self._hidden is None:
            return Outcome(self._exercise, "correct", f"{self._exercise} passes the check.")
        outcome = self._judge_by(self._hidden, answer)
        if outcome.status == "correct":
            return outcome
        reason = f"{HIDDEN_FAILURE} {outcome.reason}"
        return Outcome(self._exercise, "wrong", reason)

    def _judge_by(self, test: Test, answer: Any) -> Outcome:
        name = self._exercise
        if answer is None:
            return Outcome(name, "not attempted", f"Nothing is called {name} yet.")
        calls = Calls()
        try:
            self._try(test, answer, calls)
        except NotImplementedError as error:
            line = readers_line(error, test, answer)
            what = name
            if line and inspect.isfunction(answer) and line.name != answer.__name__:
                what = f"{line.name}, which {name} needs"
            return Outcome(name, "not attempted", f"Complete {what}.")
        except (Exception, SystemExit) as error:
            return Outcome(name, "wrong", self._explain(error, test, answer, calls))
        return Outcome(name, "correct", f"{name} passes the check.")

    def _try(self, test: Test, answer: Any, calls: Calls) -> None:
        """Run a test. A broken rule is reported first, since it may be why the test fails."""
        name = self._exercise
        with forbidding.watch(self._forbidden, test, answer) as used:
            try:
                test(answer if self._points is None else calls.wrap(answer))
            finally:
                if used:
                    raise AssertionError(
                        f"{name} uses the library's {used[0].__name__}, directly or through "
                        "another function. The task is to write that part yourself."
                    )
                if calls.overwritten:
                    raise AssertionError(
                        f"{name} overwrites its argument {calls.overwritten}, which the caller "
                        "still needs. Work on a copy."
                    )

    def _explain(self, error: BaseException, test: Test, answer: Any, calls: Calls) -> str:
        """Say why a test failed: on which of the reader's lines, or with what result."""
        name = self._exercise
        raised = f"Trying {name} raised {type(error).__name__}: {error}".rstrip(": ")
        is_verdict = isinstance(error, AssertionError) and raised_by_check(error, test, answer)
        if not is_verdict and (line := readers_line(error, test, answer)):
            place = f"{raised}\nThe error came on line {line.lineno}, in {line.name}"
            return f"{place}: {line.line}" if line.line else f"{place}."
        if isinstance(error, AssertionError):
            return str(error).strip() or "An assertion failed."
        if not calls.returned:
            return raised
        result = f"{name} returned {describe(calls.returned[0])}, which the check could not use."
        task = f"Compare it with the task: {answer.__doc__}" if answer.__doc__ else ""
        return f"{raised}\n{result} {task}".strip()


def check(
    name: str, *, points: int | None = None, forbid: Sequence[Any] = ()
) -> Callable[[Test], Check]:
    """Decorate a test, and run it at once on the reader's answer.

    Parameters
    ----------
    name
        The name that the stub defines. It identifies the exercise within its notebook.
    points
        What a right answer earns in ``fsucrl grade``. A check with points also watches the
        answer's arguments: a function that returns a result must not change an array, a list or
        a dictionary that it was given. A check without them is worth one point.
    forbid
        Functions and classes that the answer may not use, under any name. A module stands for
        all its public functions. The test itself may use them.

    Returns
    -------
    decorator
        For a test that takes the answer, and raises ``AssertionError`` with a message that says
        what is wrong. What it returns has three members. ``passed`` says whether the reader's
        answer passed. ``hidden`` decorates a second test, for the grader. ``verify(solution)`` is
        silent if the solution passes both tests, and raises otherwise.

    Examples
    --------
    >>> def span(u):
    ...     return max(u)
    >>> @fs.exercises.check("span", points=2)
    ... def check_span(span):
    ...     assert span([1, 3]) == 2, "Adding a constant to u should not change its span."
    ✗ Wrong. Adding a constant to u should not change its span.
    >>> check_span.passed
    False
    >>> @check_span.hidden
    ... def hidden_span(span):
    ...     assert span([4, -1, 2]) == 5, "The entries need not be in order."
    >>> check_span.verify(np.ptp)
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"name is {name!r}; give the stub's name, as in @check('span')")
    if points is not None and (type(points) is not int or points < 1):
        raise ValueError(f"points is {points!r}; give a whole number of at least 1")

    def run(test: Test) -> Check:
        made = Check(name, test, points, forbid)
        outcome = made._judge(test.__globals__.get(name))
        made.passed = outcome.status == "correct"
        report(outcome)
        return made

    return run


def _remember_cell(test: Test) -> None:
    CHECK_CELLS.add(test.__code__.co_filename)


def report(outcome: Outcome) -> None:
    """Show the outcome to the reader, and attach it as JSON for the grader."""
    look = _LOOKS[outcome.status]
    title = f"{look.sign} {outcome.status.capitalize()}."
    publish(
        f"{title} {outcome.reason}",
        f'<div class="fs-check" style="border-left:4px solid {look.colour};padding:.3em .8em;'
        f'white-space:pre-wrap"><b>{title}</b> {html.escape(outcome.reason)}</div>',
        {MIME_TYPE: asdict(outcome)},
    )
