"""How kernels are compiled, cached and announced."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.types import BaseNamedTuple
from numba.extending import overload_method, register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# numba checks a cached function against its own file only, and would keep the old code of a
# callee edited elsewhere. So the name in the cache carries a digest of every kernel.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]

# Without reference counting, which would cost more than the work of most helpers.
_LEAN = {"_nrt": False, "error_model": "numpy"}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It may allocate arrays."""
    function.__qualname__ += f"_{_DIGEST}"
    try:
        return numba.njit(function, cache=True, error_model="numpy")  # type: ignore[return-value]
    except RuntimeError:  # no folder can be written: compile in every process
        return numba.njit(function, error_model="numpy")  # type: ignore[return-value]


def helper(function: F) -> F:
    """Let kernels call a function that allocates nothing."""
    return register_jitable(**_LEAN)(function)


def inline(function: F) -> F:
    """Like `helper`, for a function so small or so hot that it is copied into its callers."""
    return register_jitable(forceinline=True, **_LEAN)(function)


def summing(function: F) -> F:
    """Like `inline`, with leave to reorder sums, so that they use vector instructions."""
    return register_jitable(forceinline=True, fastmath={"reassoc", "contract"}, **_LEAN)(function)


def method(interface: Callable[..., Any]) -> None:
    """Let kernels call the method of this name and signature on any named tuple that has one.

    `interface` runs at compile time, on the arguments' types, and returns the class's code. So a
    kernel is written once for all confidence sets, and is compiled only for those in use.
    """
    options: dict[str, Any] = {"strict": False, "jit_options": {"forceinline": True, **_LEAN}}
    overload_method(BaseNamedTuple, interface.__name__, **options)(interface)


@inline
def natural(index: int) -> int:
    """Return an index unchanged, in a way that shows the compiler that it is not negative."""
    return index & 0xFFFFFFFFFFFF


class _Announcer(event.Listener):
    """Says once why a first call is slow. Loading from the cache raises no event."""

    done = False

    def on_start(self, event: Any) -> None:
        if not self.done and event.data["dispatcher"].py_func.__qualname__.endswith(_DIGEST):
            self.done = True
            print("fsucrl: compiling for a few seconds; the result is cached", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
