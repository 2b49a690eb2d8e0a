"""Remembering what an operator or a helper returns for given types.

numba tries every meaning of ``+`` that it knows, at each ``+`` in the code, and several times over.
Our kernels use the same few operators on the same few types throughout. numba would also compile a
helper again for each kind of caller, although a helper states its own options.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core.errors import TypingError
from numba.core.types.functions import BaseFunction

_work_out = BaseFunction.get_call_type

# Both by the function and the types of its arguments.
_SIGNATURES: dict[Any, Any] = {}
_REFUSALS: dict[Any, str] = {}


@contextmanager
def remembered_signatures() -> Iterator[None]:
    """Use the memory for one of our functions. numba compiles in one thread at a time."""
    before = BaseFunction.get_call_type
    BaseFunction.get_call_type = _look_up  # type: ignore[method-assign]
    try:
        yield
    finally:
        BaseFunction.get_call_type = before  # type: ignore[method-assign]


def _look_up(self: Any, context: Any, args: Any, kws: Any) -> Any:
    """Stand in for the method that gives a call's signature. `self` is the function's type."""
    function = self.typing_key
    package = (getattr(function, "__module__", None) or "").partition(".")[0]
    if kws or package not in ("_operator", "builtins", "fsucrl"):
        return _work_out(self, context, args, kws)

    call = self, tuple(args)
    if call in _SIGNATURES:
        return _SIGNATURES[call]
    if call in _REFUSALS:
        raise TypingError(_REFUSALS[call])
    try:
        signature = _work_out(self, context, args, kws)
    except TypingError as error:
        _REFUSALS[call] = str(error)
        raise
    # numba compiles a few of its own, such as `min`, with the caller's options. Those are not kept.
    if package == "fsucrl" or self.get_impl_key(signature) is function:
        _SIGNATURES[call] = signature
    return signature
