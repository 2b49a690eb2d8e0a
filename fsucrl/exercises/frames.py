"""Whose code is running: a library's, the check's or the reader's."""

import inspect
import os
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

CHECK_CELLS: set[str] = set()  # the file names of the cells in which a test has been defined

_LIBRARIES = (
    "<frozen",
    "<string>",  # the methods that dataclasses write
    f"{Path(__file__).parents[1]}{os.sep}",
    *(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")),
)


def in_library(frame: FrameType) -> bool:
    """Say whether a frame runs this package, Python's library or an installed one."""
    filename = frame.f_code.co_filename
    if frame.f_globals.get("__name__") == "__main__" or filename in CHECK_CELLS:
        return filename.startswith("<string>") and frame.f_code.co_name == "__init__"
    is_compiled = not filename.endswith((".py", ">"))  # as NumPy's Cython is
    return is_compiled or filename.startswith(_LIBRARIES)


def in_check(frame: FrameType, test: Callable[..., Any], answer: Any) -> bool:
    """Say whether a frame runs `test`, or a helper from the cell of any check."""
    cell = frame.f_code.co_filename
    if inspect.isfunction(answer) and answer.__code__.co_filename == cell:
        return frame.f_code in _code_of_check(test, answer)
    return cell in CHECK_CELLS


def readers_line(
    error: BaseException, test: Callable[..., Any], answer: Any
) -> traceback.FrameSummary | None:
    """Return the last of the reader's own lines on the way to an error, if there is one."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    lines = traceback.extract_tb(error.__traceback__, limit=len(frames))
    for frame, line in reversed(list(zip(frames, lines, strict=True))):
        if not in_library(frame) and not in_check(frame, test, answer):
            return line
    return None


def raised_by_check(error: BaseException, test: Callable[..., Any], answer: Any) -> bool:
    """Say whether an error began in the check, perhaps in a function that it lent to the answer."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = [frame for frame in frames if not in_library(frame)]
    return bool(own) and in_check(own[-1], test, answer)


def _code_of_check(test: Callable[..., Any], answer: Any) -> set[CodeType]:
    """Return the code of a test and of the functions that it names, apart from the answer."""
    found: set[CodeType] = set()
    waiting = [test.__code__]
    while waiting:
        for code in set(_nested(waiting.pop())) - found:
            found.add(code)
            named = [test.__globals__.get(name) for name in code.co_names]
            waiting += [x.__code__ for x in named if inspect.isfunction(x) and x is not answer]
    return found


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
