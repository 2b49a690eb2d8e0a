"""How loops are compiled by numba, and how the compiled code is cached.

A **kernel** is a compiled function that Python calls. A **helper** is one that kernels call. A
helper is also an ordinary Python function, so a kernel can run without being compiled. With
``NUMBA_DISABLE_JIT=1`` they all do, and a debugger can step through them.

Kernels return a number or nothing, and fill arrays that they are given. Returning an array runs
Python code inside numba, where Ctrl-C would become a `SystemError`.
"""

import gc
import hashlib
import inspect
import sys
import threading
import time
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from .compiler import FOR_HELPERS, FOR_KERNELS, IS_USED
from .compiler import by_reference as by_reference

F = TypeVar("F", bound=Callable[..., Any])

NOTICE = "fsucrl: compiling, which can take half a minute; the result is cached"

# Without reference counting, which would cost more than the work of most functions.
_LEAN = {"_nrt": False, "error_model": "numpy"}
# A helper would take any option that is left out here from its caller.
_HELPER: Any = {
    **_LEAN,
    **FOR_HELPERS,
    "no_cfunc_wrapper": True,
    "forceinline": False,
    "fastmath": False,
}
_INLINE: Any = {**_HELPER, "forceinline": True}
_SUMMING = {**_INLINE, "fastmath": {"reassoc", "contract"}}

# The other folders whose compiled code a folder's kernels can call. A planner calls every kind of
# confidence set, and also the models that a learner draws.
# One file of the simulator runs compiled learners.
_CALLS = {"planning": ("confidence", "learners"), "compiled_steps.py": ("learners",)}


@cache
def _digest(file: Path) -> str:
    """Return a digest of all the compiled code that a kernel in `file` can call.

    numba checks a cached function against its own file only, and would keep the old code of a
    helper that was edited elsewhere. So the digest is made part of the kernel's name in the cache.
    """
    here = Path(__file__)
    digest = hashlib.sha256(str(IS_USED).encode())
    for path in here, here.with_name("bits.py"), *sorted(here.parent.glob("compiler/*.py")):
        digest.update(path.read_bytes())
    folder = file.parent
    for name in (folder.name, *_CALLS.get(folder.name, ()), *_CALLS.get(file.name, ())):
        for path in sorted(folder.with_name(name).glob("*.py")):
            source = path.read_bytes()
            if any(sign in source for sign in (b"jit import", b"NamedTuple", b"numba.ext")):
                digest.update(source)
    return digest.hexdigest()[:12]


def _compile(function: Any, **options: Any) -> Any:
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return _uncompiled(function)
    function.__qualname__ += "_" + _digest(Path(inspect.getfile(function)))
    options["no_cfunc_wrapper"] = True  # nothing calls it from C
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return numba.njit(function, **options)


def _uncompiled(function: F) -> F:
    """Run a kernel as Python. The random generator overflows by design, so NumPy must not warn."""

    @wraps(function)
    def quiet(*args: Any) -> Any:
        with np.errstate(over="ignore"):
            return function(*args)

    return quiet  # type: ignore[return-value]


def kernel(function: F) -> F:
    """Compile a function that Python calls, and that makes no arrays."""
    return _compile(function, **_LEAN, **FOR_KERNELS)


def allocating(function: F) -> F:
    """Like `kernel`, for a function that makes arrays for its own use."""
    return _compile(function, error_model="numpy")


def as_python(kernel: F) -> F:
    """Return a kernel as it was written, to be run without compiling it."""
    return getattr(kernel, "py_func", kernel)


def specialised(kernel: F, *args: Any) -> F:
    """Return a kernel's code for the types of `args`, which it then takes on trust.

    Working out the types of several named tuples at each call costs more than a short episode.
    """
    if not hasattr(kernel, "compile"):  # compilation is switched off
        return kernel
    return kernel.compile(tuple(map(numba.typeof, args)))


def helper(function: F) -> F:
    """Let kernels call a function that makes no arrays."""
    return register_jitable(**_HELPER)(function)


def inline(function: F) -> F:
    """Like `helper`, for a function so small or so busy that it is copied into its callers."""
    return register_jitable(**_INLINE)(function)


def summing(function: F) -> F:
    """Like `inline`, with leave to reorder sums, so that they use vector instructions."""
    return register_jitable(**_SUMMING)(function)


def by_class(function: F) -> F:
    """Let kernels call ``f(x, ...)``, where that stands for the method ``x.f(...)``.

    numba cannot call a named tuple's methods. This looks the method up when the kernel is
    compiled, so a kernel is written once for all classes, and compiled only for those in use.
    """

    @wraps(function)
    def method_of(owner_type: Any, *other_types: Any) -> Any:
        return getattr(owner_type.instance_class, function.__name__)

    overload(function, strict=False, jit_options=_INLINE)(method_of)
    return function


@inline
def nonnegative(index: int) -> int:
    """Return an index unchanged, in a way that shows the compiler that it is not negative."""
    return index & 0xFFFFFFFFFFFF


class _Stopwatch(threading.local):
    """The time that one thread has spent compiling."""

    depth = 0  # compiling a function compiles those that it calls
    began = 0.0
    seconds = 0.0
    holds_collector = False


class _Compilation(event.Listener):
    """Says once why a first call is slow, and times it. Loading from the cache raises no event.

    It also holds off Python's garbage collector, which would take a sixth of the time.
    """

    announced = False
    watch = _Stopwatch()

    def on_start(self, event: Any) -> None:
        is_ours = (event.data["dispatcher"].py_func.__module__ or "").startswith("fsucrl.")
        if self.watch.depth == 0:
            self.watch.began = time.thread_time()
            self.watch.holds_collector = is_ours and gc.isenabled()
            if self.watch.holds_collector:
                gc.disable()
        self.watch.depth += 1
        if is_ours and not self.announced:
            self.announced = True
            print(NOTICE, file=sys.stderr)

    def on_end(self, event: Any) -> None:
        self.watch.depth -= 1
        if self.watch.depth == 0:
            self.watch.seconds += time.thread_time() - self.watch.began
            if self.watch.holds_collector:
                gc.enable()


compilation = _Compilation()
event.register("numba:compile", compilation)


def working_seconds() -> float:
    """Return this thread's CPU time, less what it has spent compiling."""
    return time.thread_time() - compilation.watch.seconds
