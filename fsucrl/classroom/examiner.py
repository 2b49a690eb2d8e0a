"""The grader's part inside a student's kernel: it tries her answers with the book's checks.

The checks live in a namespace of their own. So they do not see what she has called ``np`` or
``cases``, and her answer is the only thing that they take from her.
"""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any
from unittest import mock

from IPython.core.getipython import get_ipython

from ..exercises import checking
from .names import bound_names

_MOST_MEMORY = 4 << 30
_INSTALLING_MAGICS = ("pip", "conda", "mamba", "micromamba", "uv")

_names: dict[str, Any] = {"__name__": "__main__"}  # what the book's cells have defined so far
_names_at: dict[str, dict[str, Any]] = {}  # what they had defined at each exercise's check


def protect() -> None:
    """Keep a student's cell from ending the kernel, filling the memory or installing anything."""
    shell = _shell()
    shell.ask_exit = lambda: None
    for name in _INSTALLING_MAGICS:
        shell.register_magic_function(lambda line: None, "line", name)
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))


def learn(source: str, exercises: list[str]) -> None:
    """Run a cell of the book for the checks' use. It is the check of the `exercises`, if any."""
    global _names
    for name in exercises:
        _names_at[name] = dict(_names)
    if exercises:  # the helpers of this check must not see what later cells define
        _names = dict(_names)
    with _outcomes():
        _run(source, _names)
    if exercises:
        _names = dict(_names)


def examine(name: str, check: str, hidden: str, share: bool) -> None:
    """Try what the student now calls `name`, and display the outcome.

    With `share`, she gets what the check's cell defines, as if she had run it herself.
    """
    hers = _shell().user_ns
    answer = hers.get(name)
    names = {**_names_at[name], name: answer}
    with _outcomes() as outcomes:
        _run(check, names)
    if share:
        hers.update({key: names[key] for key in bound_names(check) if key in names})
    outcome = [one for one in outcomes if one.exercise == name][-1]
    if hidden and outcome.status == "correct":
        _run(hidden, names)
        outcome = names[f"check_{name}"]._judge_hidden(answer)
    checking.report(outcome)


def _run(source: str, names: dict[str, Any]) -> None:
    shell = _shell()
    names["get_ipython"] = get_ipython
    python = shell.transform_cell(source)
    exec(compile(python, f"<book {hash(source)}>", "exec"), names)


@contextlib.contextmanager
def _outcomes() -> Iterator[list[checking.Outcome]]:
    """Collect the outcomes of the checks that run, in place of displaying them."""
    outcomes: list[checking.Outcome] = []
    with mock.patch.object(checking, "report", outcomes.append):
        yield outcomes


def _shell() -> Any:
    return get_ipython()
