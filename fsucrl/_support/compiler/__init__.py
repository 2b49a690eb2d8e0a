"""Ways to spare numba work that our kernels do not need. They halve the wait at first use.

=============  =================================================================
`passes`       skips the passes for features that kernels do not use
`signatures`   works out the type of ``a + b`` or ``a[i]`` once, and not each time
`indexing`     writes short code for ``a[i]``
`references`   passes a named tuple of arrays as one address
`linking`      optimises a helper only as part of the kernel that runs it
=============  =================================================================

None of them changes what a kernel computes. They lean on numba's private parts, so they are used
only with the versions that they were tried on. With any other, or with ``FSUCRL_PLAIN_NUMBA=1`` in
the environment, numba compiles in its usual way.
"""

import os
from typing import Any, TypeVar

import numba

T = TypeVar("T", bound=type)

TRIED = [(0, 68)]
IS_USED = numba.version_info.short in TRIED and os.environ.get("FSUCRL_PLAIN_NUMBA") != "1"

# Options for `numba.njit`.
FOR_KERNELS: dict[str, Any] = {}
FOR_HELPERS: dict[str, Any] = {}

if IS_USED:
    from . import passes, references

    FOR_KERNELS["pipeline_class"] = passes.KernelCompiler
    FOR_HELPERS["pipeline_class"] = passes.HelperCompiler


def by_reference(cls: T) -> T:
    """Mark a named tuple that many helpers are given. They may read its fields by name only."""
    if IS_USED:
        references.register(cls)
    return cls
