"""Checks for coding exercises.

An exercise is three cells. The *stub* defines a function that raises ``NotImplementedError``.
The *check* tries whatever now has the stub's name, and reports without stopping the notebook.
The *solution* defines its function under another name, so that it never replaces an attempt.

Each report is also displayed as JSON of type :data:`MIME_TYPE`, with the fields of
:class:`Outcome`, for a program that grades notebooks.
"""

import html
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._notebook import publish

__all__ = ["MIME_TYPE", "Check", "Outcome", "check", "expect_close"]

#: The MIME type under which a check displays its outcome as JSON.
MIME_TYPE = "application/vnd.fsucrl.check+json"

_LOOKS = {
    "correct": ("✓", "#009e73"),
    "wrong": ("✗", "#d55e00"),
    "not attempted": ("○", "#8c959f"),
}


@dataclass(frozen=True)
class Outcome:
    """What a check found: the exercise's name, a status, and the reason for it.

    Examples
    --------
    >>> fs.exercises.Check("double", lambda f: f(1)).judge(None).status
    'not attempted'
    """

    exercise: str
    status: Literal["correct", "wrong", "not attempted"]
    reason: str


@dataclass(frozen=True)
class Check:
    """An exercise's name and its test, as made by :func:`check`.

    Examples
    --------
    >>> def test(double):
    ...     fs.exercises.expect_close(double(2), 4, "double(2)")
    >>> doubling = fs.exercises.Check("double", test)
    >>> doubling.judge(lambda x: x + 1).reason
    'double(2): expected 4, got 3.'
    >>> doubling.verify(lambda x: 2 * x)
    """

    exercise: str
    test: Callable[[Any], object]

    def judge(self, answer: Any) -> Outcome:
        """Try an answer, silently. None stands for no answer."""
        name = self.exercise
        if answer is None:
            return Outcome(name, "not attempted", f"Define {name}, then run this cell again.")
        try:
            self.test(answer)
        except NotImplementedError:
            return Outcome(name, "not attempted", f"Complete {name}, then run this cell again.")
        except AssertionError as error:
            return Outcome(name, "wrong", str(error).strip() or "An assertion failed.")
        except (Exception, SystemExit) as error:
            return Outcome(name, "wrong", f"Trying {name} raised {type(error).__name__}: {error}")
        return Outcome(name, "correct", f"{name} passes the check.")

    def verify(self, solution: Any) -> None:
        """Raise unless the model solution passes. It is silent, so no one takes it for a mark."""
        self.test(solution)


def check(name: str) -> Callable[[Callable[[Any], object]], Check]:
    """Decorate a test, and run it at once on the reader's answer.

    Parameters
    ----------
    name
        The name that the stub defines. It identifies the exercise within its notebook.

    Returns
    -------
    decorator
        Turns a test into a :class:`Check`. The test takes the answer, and raises
        ``AssertionError`` with a message that says what is wrong.

    Examples
    --------
    >>> def span(u):
    ...     return max(u)
    >>> @fs.exercises.check("span")
    ... def check_span(span):
    ...     assert span([1, 3]) == 2, "Adding a constant to u should not change its span."
    ✗ Wrong. Adding a constant to u should not change its span.
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"name is {name!r}; give the stub's name, as in @check('span')")

    def run(test: Callable[[Any], object]) -> Check:
        made = Check(name, test)
        outcome = made.judge(test.__globals__.get(name))
        _report(outcome)
        return made

    return run


def expect_close(
    got: Any, expected: ArrayLike, what: str, *, tolerance: float = 1e-6, hint: str = ""
) -> None:
    """Raise a readable ``AssertionError`` unless two numbers or arrays agree.

    Parameters
    ----------
    got, expected
        The reader's value and the right one. Their shapes must be equal.
    what
        The case being tried, such as ``"The gain of the 2-cycle"``.
    tolerance
        Both the absolute and the relative tolerance.
    hint
        A sentence to add when the values differ.

    Examples
    --------
    >>> fs.exercises.expect_close([1, 2], 1.5, "The gain")
    Traceback (most recent call last):
    AssertionError: The gain: expected shape (), got shape (2,).
    """
    if got is None:
        raise AssertionError(f"{what}: got None. Is a return missing?")
    got, expected = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    if got.shape != expected.shape:
        raise AssertionError(f"{what}: expected shape {expected.shape}, got shape {got.shape}.")
    if not np.allclose(got, expected, rtol=tolerance, atol=tolerance):
        right, given = (
            np.array2string(x, threshold=20, formatter={"all": "{:.7g}".format})
            for x in (expected, got)
        )
        raise AssertionError(f"{what}: expected {right}, got {given}. {hint}".strip())


def _report(outcome: Outcome) -> None:
    status, reason = outcome.status, outcome.reason
    mark, colour = _LOOKS[status]
    title = f"{mark} {status.capitalize()}."
    publish(
        f"{title} {reason}",
        f'<div class="fs-check" style="border-left:4px solid {colour};padding:.3em .8em;'
        f'white-space:pre-wrap"><b>{title}</b> {html.escape(reason)}</div>',
        {MIME_TYPE: asdict(outcome)},
    )
