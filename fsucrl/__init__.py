"""Exploration in average-reward MDPs with options."""

import importlib
from types import ModuleType

from ._models import MDP, SMDP, Option, primitive_options
from ._version import __version__

__all__ = [
    "MDP",
    "SMDP",
    "Option",
    "__version__",
    "primitive_options",
]

# Loaded on first use, since some of them bring in matplotlib or IPython.
_SUBMODULES = ("confidence", "domains", "exercises", "paper", "planning", "plots", "widgets")


def __getattr__(name: str) -> ModuleType:
    if name in _SUBMODULES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
